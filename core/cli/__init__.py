"""Private: the `gistbench` command. Commands import the library late, so that help is instant."""

import io
import sys

import typer

from core import InputError, StoppedError
from core.cli import reviews, toc
from core.cli.output import show_logged_warnings, tell
from core.cli.workbench import open_workbench

_BAD_INPUT, _INTERRUPTED = 2, 130

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(open_workbench)
app.add_typer(reviews.app, name="reviews")
app.add_typer(toc.app, name="toc")


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows is not UTF-8 by default
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with show_logged_warnings():
            app(arguments, prog_name="gistbench")
    except InputError as error:
        tell(f"Error: {error}")
        sys.exit(_BAD_INPUT)
    except StoppedError:
        sys.exit(_INTERRUPTED)
