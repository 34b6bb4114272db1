"""Where a command may write. No input is overwritten, and no whole result by a partial one."""

import os
import shutil
from collections.abc import Callable, Iterable
from functools import wraps
from itertools import count
from pathlib import Path
from typing import Any

from core import InputError
from core.cli.output import tell
from core.workspace.frontend import check_writable, documents_in, interrupted

# The input that a command's `--out` may be: see `keep_earlier`
_REPLACED = {"update": "model_file", "answer": "model_file"}


def checking_out(command: Callable[..., None]) -> Callable[..., None]:
    """Check `--out` against every other path that `command` is given, before any work is done."""

    @wraps(command)
    def checked(**arguments: Any) -> None:
        if out := arguments.get("out"):
            spared = ("out", _REPLACED.get(command.__name__))
            given = (value for name, value in arguments.items() if name not in spared)
            _check(out, (path for value in given for path in _paths(value)))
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


def _check(out: Path, sources: Iterable[Path]) -> None:
    # These functions of os.path answer False where those of Path raise, as on a very long name.
    exists, is_folder = os.path.exists, os.path.isdir
    for source in filter(exists, sources) if exists(out) else ():
        if any(map(out.samefile, documents_in(source) if is_folder(source) else [source])):
            what = f"read as part of {source}" if is_folder(source) else "an input"
            raise InputError(f"{out} is {what}, and would be lost. Name another file (--out).")
    check_writable(out)
