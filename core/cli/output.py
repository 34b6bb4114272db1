"""What every command prints: results on standard output, all else on standard error."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from core import Progress, Remedy
from core.workspace.frontend import reword

if TYPE_CHECKING:
    import pandas as pd

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
NoEmbeddingsFlag = Annotated[
    bool, typer.Option("--no-embeddings", help="Work on words alone, with no download.")
]
EncodingOption = Annotated[
    str | None, typer.Option(help="The file's encoding, such as cp1251, if it is misread.")
]

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_warned: set[str] = set()


def plain(value: object) -> Text:
    """Users' text, with no power over the terminal."""
    return Text(_CONTROL_CHARACTERS.sub("\ufffd", str(value)))


def with_flags(message: str) -> str:
    return reword(message, Remedy.as_flag)


def tell(message: str) -> None:
    print(plain(with_flags(message)).plain, file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    """Print each warning once, although the library both logs some and keeps them in results."""
    for warning in warnings:
        if warning not in _warned:
            _warned.add(warning)
            tell(f"Warning: {warning}")


class _WarningHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn([record.getMessage()])


@contextmanager
def show_logged_warnings() -> Iterator[None]:
    logger, handler = logging.getLogger("core"), _WarningHandler(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        _warned.clear()


def print_json(value: Any) -> None:
    if isinstance(value, dict) and "warnings" in value:
        value = value | {"warnings": [with_flags(warning) for warning in value["warnings"]]}
    print(json.dumps(value, ensure_ascii=False, allow_nan=False))


def print_line(*sentences: str) -> None:
    Console().print(plain(" ".join(sentences)))


def print_table(title: str, headers: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(title=plain(title), title_justify="left", box=box.SIMPLE_HEAD)
    for header in headers:
        table.add_column(plain(header), overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    Console().print(table)


def print_frame(title: str, frame: "pd.DataFrame") -> None:
    headers = [str(column).replace("_", " ") for column in frame.columns]
    print_table(title, headers, frame.itertuples(index=False))


def _cell(value: object) -> Text:
    if value is None or value != value:  # NaN is how pandas says None
        return Text()
    return plain(f"{value:.3f}" if isinstance(value, float) else value)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A live bar on a terminal; in a log, one line as each task starts."""
    console = Console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    live = console.is_terminal
    tasks: dict[str, bars.TaskID] = {}
    with bars.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not live
    ) as display:

        def report(task: str, done: int, total: int | None) -> None:
            if task not in tasks:
                tasks[task] = display.add_task(task, total=total)
                if not live:
                    tell(f"{task}...")
            for name, task_id in tasks.items():
                display.update(task_id, visible=name == task)
            display.update(tasks[task], completed=done, total=total)

        yield report
