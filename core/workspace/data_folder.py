"""The one folder of the server whose files the pages may open. The host names it."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from core._errors import InputError
from core._files import read_source

MOST_FILES_LISTED = 2000


def data_folder() -> Path | None:
    chosen = os.environ.get("GISTBENCH_DATA")
    return Path(chosen).expanduser().resolve() if chosen else None


def list_data_files(folder: Path) -> list[str]:
    """Relative names, without hidden files and without links that lead out of the folder."""
    names = (name for name in _walk(folder) if _may_open(folder, name))
    return list(islice(names, MOST_FILES_LISTED))


def read_data_file(folder: Path, name: str) -> bytes:
    if not _may_open(folder, name):
        raise InputError(f"{name} is not a file of the data folder. Choose one from the list.")
    return read_source(folder / name, name)


def _walk(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            yield Path(parent, name).relative_to(folder).as_posix()


def _may_open(folder: Path, name: str) -> bool:
    path = Path(os.path.realpath(folder / name))
    if not path.is_relative_to(folder) or not path.is_file():
        return False
    return not any(part.startswith(".") for part in path.relative_to(folder).parts)
