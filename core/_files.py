"""Files: where our own are, how large a user's may be, and writing so that no failure loses any."""

import io
import os
import stat
import sys
import time
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from core._errors import InputError

if sys.platform != "win32":
    import fcntl

_PACKAGE = Path(__file__).resolve().parent
_BUNDLE = _PACKAGE / "_workbench"

WORKBENCH = _PACKAGE.parent if (_PACKAGE.parent / "sample_data").is_dir() else _BUNDLE
SAMPLE_DATA = WORKBENCH / "sample_data"


# Input past these sizes is refused.
MEGABYTE = 2**20

LARGEST_FILE = 200 * MEGABYTE  # for a file that is read whole; streamed reviews have no limit
LARGEST_UNPACKED = 1024 * MEGABYTE
DEEPEST_TREE = 32
MOST_COLUMNS = 2000
LONGEST_CELL = 5_000_000  # characters


FilePath = str | os.PathLike[str]
Source = FilePath | bytes

_SECONDS_TO_LOCK = 10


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


def write_file(path: FilePath, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path`, and its permissions, once it is complete."""
    with _naming_failures(path):
        if Path(path).is_char_device() or Path(path).is_fifo():  # it holds nothing to lose
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        _remove_abandoned_drafts(target.parent)
        with _draft_of(target) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if sys.platform == "win32":  # which cannot rename an open file
                file.close()
            Path(file.name).replace(target)


def check_writable(path: FilePath) -> None:
    """Refuse now a path that `replacing` would refuse after the work."""
    with _naming_failures(path):
        if not (Path(path).is_char_device() or Path(path).is_fifo()):
            with _draft_of(Path(os.path.realpath(path))):
                pass


@contextmanager
def _naming_failures(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Choose another place for it."
        ) from error


@contextmanager
def _draft_of(target: Path) -> Iterator[BinaryIO]:
    """A hidden file beside `target`, which is locked for as long as its writer lives."""
    old = target.stat() if target.exists() else None
    if old:
        target.open("ab").close()  # a rename would pay no heed to a read-only file
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    opener = partial(os.open, mode=0o600 if old else 0o666)
    with open(draft, "xb", opener=opener) as file:
        try:
            if sys.platform != "win32":
                with suppress(OSError):  # not every file system has locks
                    fcntl.flock(file, fcntl.LOCK_EX)
                if old:
                    _copy_access(old, file.fileno())
            yield file
        finally:
            with suppress(OSError):  # on a full disk, closing tries the write again
                file.close()
            draft.unlink(missing_ok=True)


def _copy_access(old: os.stat_result, descriptor: int) -> None:
    """As far as this user and this file system may."""
    for owner in (-1, old.st_uid):
        with suppress(OSError):
            os.fchown(descriptor, owner, old.st_gid)
    with suppress(OSError):
        os.fchmod(descriptor, stat.S_IMODE(old.st_mode))


def _remove_abandoned_drafts(folder: Path) -> None:
    """Those of killed writers. An empty, new one may belong to a writer that is about to lock."""
    for draft in folder.glob(f".{'[0-9a-f]' * 32}.part"):
        with suppress(OSError):  # it is in use, or is another user's
            about = draft.lstat()
            begun = about.st_size or time.time() - about.st_mtime > _SECONDS_TO_LOCK
            if begun and stat.S_ISREG(about.st_mode):
                if sys.platform != "win32":  # which refuses to remove an open file
                    with draft.open("rb") as file:
                        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                draft.unlink()
