"""What the commands print and write.

Results go to standard output, and all else to standard error. No input is overwritten, and no
whole result by a partial one.
"""

import json
import logging
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from core import InputError, Progress, Remedy
from core.workspace.frontend import check_writable, documents_in, interrupted, records, reword

if TYPE_CHECKING:
    import pandas as pd

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_warned: set[str] = set()

# The commands whose `--out` may replace an input, after `keep_earlier` has copied it
_REPLACED = {"update": "model_file", "answer": "model_file"}


def plain(value: object) -> Text:
    """Users' text, with no power over the terminal."""
    return Text(_CONTROL_CHARACTERS.sub("\ufffd", str(value)))


def _with_flags(message: str) -> str:
    return reword(message, Remedy.as_flag)


def tell(message: str) -> None:
    print(plain(_with_flags(message)).plain, file=sys.stderr)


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
        value = value | {"warnings": [_with_flags(warning) for warning in value["warnings"]]}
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


def checking_out(command: Callable[..., None]) -> Callable[..., None]:
    """Check `--out` against every other path that `command` is given, before any work is done."""

    @wraps(command)
    def checked(**arguments: Any) -> None:
        if out := arguments.get("out"):
            spared = ("out", _REPLACED.get(command.__name__))
            given = (value for name, value in arguments.items() if name not in spared)
            _check_out(out, (path for value in given for path in _paths(value)))
        command(**arguments)

    return checked


def place_for(out: Path) -> Path:
    """`out` or, once Ctrl-C has cut the work short, a free name beside it."""
    if not interrupted.is_set():
        return out
    place = _beside(out, "partial")
    if out.is_file():  # so that the new file is as private as the old
        place.touch(out.stat().st_mode & 0o777)
    fate = "stays as it was" if out.exists() else "is not written"
    tell(f"Interrupted: {out} {fate}. What was done so far goes to {place}.")
    return place


def keep_earlier(source: Path, out: Path) -> None:
    """Where `out` is about to replace `source`, copy that to a free name beside it."""
    if out.exists() and out.samefile(source):
        shutil.copy2(source, place := _beside(out, "before"))
        tell(f"To undo this, go back to {place}.")


def _beside(out: Path, mark: str) -> Path:
    marks = (mark if number == 1 else f"{mark}-{number}" for number in count(1))
    names = (out.with_name(f"{out.stem}.{each}{out.suffix}") for each in marks)
    return next(name for name in names if not os.path.lexists(name))


def _paths(value: object) -> list[Path]:
    values = value if isinstance(value, list | tuple) else [value]
    return [path for path in values if isinstance(path, Path)]


def _check_out(out: Path, sources: Iterable[Path]) -> None:
    # These functions of os.path answer False where those of Path raise, as on a very long name.
    exists, is_folder = os.path.exists, os.path.isdir
    for source in filter(exists, sources) if exists(out) else ():
        if any(map(out.samefile, documents_in(source) if is_folder(source) else [source])):
            what = f"read as part of {source}" if is_folder(source) else "an input"
            raise InputError(f"{out} is {what}, and would be lost. Name another file (--out).")
    check_writable(out)


def with_ids(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """In JSON, a cluster's key is `id`."""
    return records(table.rename(columns={"cluster": "id"}))


def name_of(row: Any) -> str:
    """The property of a row of any of a summary's tables, with its sign."""
    sign = row.polarity if isinstance(row.polarity, str) else "·"
    return f"{sign} {row.label}{' (request)' * (row.kind == 'request')}"
