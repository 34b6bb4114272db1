"""The one saver: records as a zip of JSON and `.npy`, which can run no code."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from core._errors import InputError, check_version
from core._files import LARGEST_UNPACKED, Source, name_of, open_zip, read_source

_Record = TypeVar("_Record")

_MANIFEST = "manifest.json"
_SPARSE_PARTS = ("data", "indices", "indptr")
_CLASSES: dict[str, type] = {}
_TAGS: dict[type, tuple[str, dict[str, str]]] = {}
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

    def record(self, expected: type[_Record]) -> _Record:
        """What `Format.pack_record` was given, with tuples for its lists."""
        value: _Record = _rebuild(self.data, self.arrays)
        require(isinstance(value, expected), f"the archive holds no {expected.__name__}")
        return value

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

    def pack_record(self, record: object) -> bytes:
        """A `saved` dataclass of JSON values, arrays, mappings and other such dataclasses."""
        arrays: dict[str, NDArray[Any]] = {}
        return self.pack(_flatten(record, "arrays", arrays), arrays)

    @contextmanager
    def open(self, source: Source, name: str | None = None) -> Iterator[Archive]:
        """The file, migrated. Build the object inside the block: a slip there is damage too."""
        with _unpacking(source, self.kind, self.version, name) as archive:
            if archive.version < 1:
                raise ValueError("versions start at 1")
            for migrate in self.migrations[archive.version - 1 :]:
                archive = replace(migrate(archive), version=archive.version + 1)
            yield archive


def saved(tag: str, **field_tags: str) -> Callable[[type[_Record]], type[_Record]]:
    """Let archives hold a dataclass under `tag`. A file can name no other classes.

    Tags are the format, so they never change. A field's tag is its name unless `field_tags` gives
    another, as it must once the field is renamed. A new field needs a default, or a migration.
    """

    def register(cls: type[_Record]) -> type[_Record]:
        owner = _CLASSES.get(tag, cls)  # the same class again, where a module is reloaded
        require(repr(owner) == repr(cls), f"the tag {tag} is taken by {owner}")
        _CLASSES[tag], _TAGS[cls] = cls, (tag, field_tags)
        return cls

    return register


def require(holds: object, complaint: str) -> None:
    """For checks of what a file gave. Inside `Format.open`, a failure reads as a damaged file."""
    if not holds:
        raise ValueError(complaint)


@contextmanager
def _unpacking(
    source: Source, kind: str, newest: int, name: str | None = None
) -> Iterator[Archive]:
    name = name_of(source, name)
    content = read_source(source, name, LARGEST_UNPACKED)
    try:
        with open_zip(content, name) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["kind"] != kind:
                raise InputError(f"{name} is a {manifest['kind']}. Choose a {kind}.")
            version = manifest["format_version"]
            check_version(name, version, newest)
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


def _flatten(value: Any, path: str, arrays: dict[str, NDArray[Any]]) -> Any:
    from scipy import sparse  # slow to import, and only records need it

    def each(parts: Mapping[str, Any]) -> dict[str, Any]:
        return {name: _flatten(part, f"{path}/{name}", arrays) for name, part in parts.items()}

    if isinstance(value, np.ndarray):
        arrays[path] = value
        return {"array": path}
    if sparse.issparse(value):
        rows = sparse.csr_array(value)
        parts = {name: getattr(rows, name) for name in _SPARSE_PARTS}
        return {"sparse": each(parts), "shape": list(map(int, rows.shape))}
    if is_dataclass(value):
        tag, field_tags = _TAGS[type(value)]
        parts = {field_tags.get(f.name, f.name): getattr(value, f.name) for f in fields(value)}
        return {"class": tag, "fields": each(parts)}
    return {"mapping": each(value)} if isinstance(value, Mapping) else value


def _rebuild(node: Any, arrays: Mapping[str, NDArray[Any]]) -> Any:
    from scipy import sparse

    def each(parts: Mapping[str, Any]) -> dict[str, Any]:
        return {name: _rebuild(part, arrays) for name, part in parts.items()}

    if not isinstance(node, dict):
        return tuple(node) if isinstance(node, list) else node
    if "array" in node:
        return arrays[node["array"]]
    if "sparse" in node:
        parts = each(node["sparse"])
        rows = sparse.csr_array(tuple(parts[name] for name in _SPARSE_PARTS), node["shape"])
        rows.check_format()
        return rows
    if "class" in node:
        cls = _CLASSES[node["class"]]
        names = {tag: name for name, tag in _TAGS[cls][1].items()}
        return cls(**{names.get(tag, tag): part for tag, part in each(node["fields"]).items()})
    return each(node["mapping"])
