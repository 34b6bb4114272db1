"""Private: the `gistbench` command. Commands import the library late, so that help is instant."""

import errno
import io
import os
import sys

import typer

from core import InputError, StoppedError
from core.cli import reviews, toc
from core.cli.destinations import checking_out
from core.cli.output import show_logged_warnings, tell
from core.cli.workbench import open_workbench
from core.workspace.frontend import interrupted

_BAD_INPUT, _INTERRUPTED = 2, 130
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(open_workbench)
app.add_typer(reviews.app, name="reviews")
app.add_typer(toc.app, name="toc")
for _command in (*reviews.app.registered_commands, *toc.app.registered_commands):
    _command.callback = _command.callback and checking_out(_command.callback)


def main(arguments: list[str] | None = None) -> None:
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
