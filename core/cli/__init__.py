"""Private: the `gistbench` command. Commands import the library late, so that help is instant."""

import atexit
import errno
import gc
import io
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

import typer

from core import InputError, LanguageModel, StoppedError, __version__
from core.cli import review_corrections, review_models, review_summaries, toc
from core.cli.options import EndpointOption, LanguageModelOption
from core.cli.output import checking_out, show_logged_warnings, tell, warn
from core.workspace.access import exposure_warning
from core.workspace.frontend import WORKBENCH, interrupted

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # imports make many, and drop few
_BAD_INPUT, _INTERRUPTED = 2, 130
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_REVIEW_COMMANDS = (
    review_models.inspect,
    review_models.fit,
    review_models.update,
    review_models.clusters,
    review_corrections.revise,
    review_corrections.label,
    review_corrections.questions,
    review_corrections.answer,
    review_summaries.predict,
    review_summaries.summarize,
    review_summaries.drivers,
    review_summaries.trends,
    review_models.evaluate,
)
_TOC_COMMANDS = (toc.outline, toc.segment, toc.generate, toc.train, toc.evaluate)


def _group(name: str, help: str, commands: Iterable[Callable[..., None]]) -> typer.Typer:
    group = typer.Typer(name=name, help=help, no_args_is_help=True)
    for command in commands:
        group.command()(checking_out(command))
    return group


app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.add_typer(_group("reviews", "Summarize reviews into properties.", _REVIEW_COMMANDS))
app.add_typer(_group("toc", "Turn a long text into a table of contents.", _TOC_COMMANDS))


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python spends half a second collecting what it is about to drop
    raw = getattr(sys.stdout, "buffer", None)
    if isinstance(raw, io.FileIO) and sys.stdout is sys.__stdout__:
        # Unbuffered, as in many containers, Python would drop the rest of a short write.
        sys.stdout = os.fdopen(raw.fileno(), "w", buffering=1, closefd=False)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows is not UTF-8 by default
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    interrupted.clear()
    try:
        _run(arguments)
    except InputError as error:
        tell(f"Error: {error}")
        sys.exit(_BAD_INPUT)
    except StoppedError:
        sys.exit(_INTERRUPTED)
    except OSError as error:
        if error.errno not in (*_NO_ROOM, errno.EPIPE):
            raise
        # Or Python would try the same write again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno == errno.EPIPE:  # the reader has had enough, as `head` has
            sys.exit(1)
        place = error.filename or "The output"
        tell(f"Error: {place} cannot be written: {error.strerror}. Free some space.")
        sys.exit(_BAD_INPUT)


def _run(arguments: list[str] | None) -> None:
    try:
        with show_logged_warnings():
            app(arguments, prog_name="gistbench")
    except SystemExit as ending:
        sys.stdout.flush()
        if interrupted.is_set() and not ending.code:
            raise StoppedError from None
        raise


@app.callback(invoke_without_command=True)
def open_workbench(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Port to serve on.")] = None,
    workspace: Annotated[
        Path | None, typer.Option(file_okay=False, help="Folder that keeps your work.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Folder whose files the pages may open."),
    ] = None,
    language_model: LanguageModelOption = None,
    endpoint: EndpointOption = None,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Summarize reviews into properties, and long texts into tables of contents.

    With no command, open the workbench in a browser.
    """
    if version:
        print(__version__)
        raise typer.Exit
    if context.invoked_subcommand:
        return
    for variable, folder in (("GISTBENCH_WORKSPACE", workspace), ("GISTBENCH_DATA", data)):
        if folder is not None:
            os.environ[variable] = str(folder.resolve())

    # Only this setting overrides the address in the workbench's own configuration.
    if warning := exposure_warning(os.environ.get("STREAMLIT_SERVER_ADDRESS", "127.0.0.1")):
        warn([warning])
    if asked := LanguageModel.configured(language_model, endpoint):
        os.environ.update(GISTBENCH_LANGUAGE_MODEL=asked.name, GISTBENCH_ENDPOINT=asked.endpoint)

    options = [] if port is None else [f"--server.port={port}"]
    # -P keeps the user's current folder, which may hold its own `core`, off the import path.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(WORKBENCH / "app.py"), *options]
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that a signal reaches the server itself
    sys.exit(subprocess.call(command))
