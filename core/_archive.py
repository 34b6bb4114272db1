"""The container of every saved model: one zip of JSON and `.npy`, which can run no code."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core._errors import InputError
from core._files import Source, name_of, open_zip, read_source
from core._limits import LARGEST_UNPACKED

_MANIFEST = "manifest.json"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,
    RuntimeError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True)
class Archive:
    kind: str
    version: int
    data: dict[str, Any]
    arrays: Mapping[str, NDArray[Any]]

    def to_bytes(self) -> bytes:
        manifest = {"kind": self.kind, "format_version": self.version, "data": self.data}
        members = {_MANIFEST: json.dumps(manifest).encode()}
        for name, array in self.arrays.items():
            with io.BytesIO() as buffer:
                np.save(buffer, array, allow_pickle=False)
                members[f"{name}.npy"] = buffer.getvalue()
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in members.items():
                # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return packed.getvalue()


Migration = Callable[[Archive], Archive]
"""Given an archive of one version, it returns the data and arrays of the next."""


@dataclass(frozen=True)
class Format:
    """A kind of saved file. Each migration raises its version by one, so none can be missing."""

    kind: str
    migrations: tuple[Migration, ...] = ()

    @property
    def version(self) -> int:
        return 1 + len(self.migrations)

    def pack(self, data: dict[str, Any], arrays: Mapping[str, NDArray[Any]] | None = None) -> bytes:
        return Archive(self.kind, self.version, data, arrays or {}).to_bytes()

    @contextmanager
    def open(self, source: Source, name: str | None = None) -> Iterator[Archive]:
        """The file, migrated. Build the object inside the block: a slip there is damage too."""
        with unpacking(source, self.kind, self.version, name) as archive:
            if archive.version < 1:
                raise ValueError("versions start at 1")
            for migrate in self.migrations[archive.version - 1 :]:
                archive = replace(migrate(archive), version=archive.version + 1)
            yield archive


@contextmanager
def unpacking(source: Source, kind: str, newest: int, name: str | None = None) -> Iterator[Archive]:
    name = name_of(source, name)
    content = read_source(source, name, LARGEST_UNPACKED)
    try:
        with open_zip(content, name) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["kind"] != kind:
                raise InputError(f"{name} is a {manifest['kind']}. Choose a {kind}.")
            version = manifest["format_version"]
            if version > newest:
                raise InputError(
                    f"{name} has format version {version}, and this Gistbench reads up to "
                    f"version {newest}. Upgrade Gistbench."
                )
            arrays = {
                member.removesuffix(".npy"): np.lib.format.read_array(
                    io.BytesIO(archive.read(member)), allow_pickle=False
                )
                for member in archive.namelist()
                if member.endswith(".npy")
            }
        yield Archive(kind, version, manifest["data"], arrays)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{name} is damaged, or is not a Gistbench {kind}. Copy it again, or train it again."
        ) from error
