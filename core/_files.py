"""Reading a user's file within the limits, and writing one so that a failure loses nothing."""

import io
import os
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from core._errors import InputError
from core._limits import LARGEST_FILE, LARGEST_UNPACKED, MEGABYTE

FilePath = str | os.PathLike[str]
Source = FilePath | bytes


def name_of(source: Source, name: str | None = None) -> str:
    """What messages call `source`."""
    return name or ("the input" if isinstance(source, bytes) else Path(source).name or str(source))


def open_source(source: Source) -> BinaryIO:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    try:
        return Path(source).open("rb")
    except OSError as error:
        raise InputError(f"{source} cannot be read: {error.strerror}. Check the path.") from error


def read_source(source: Source, name: str, largest: int = LARGEST_FILE) -> bytes:
    with open_source(source) as file:
        content = file.read(largest + 1)
    if len(content) > largest:
        raise InputError(f"{name} is larger than {largest // MEGABYTE} MB. Split it into parts.")
    if not content:
        raise InputError(f"{name} is empty. Check that it was saved or copied whole.")
    return content


def open_zip(content: bytes, name: str) -> zipfile.ZipFile:
    """Open a zip unless it unpacks past the limit. A damaged one raises `BadZipFile`."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    # zipfile stops at a member's declared size, so the declared sizes can be trusted.
    if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
        limit = LARGEST_UNPACKED // MEGABYTE
        raise InputError(f"{name} unpacks to more than {limit} MB. Split it into parts.")
    return archive


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` only once it is complete."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        file = draft.open("xb")
        try:
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Choose another place for it."
        ) from error


def write_file(path: FilePath, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
