"""Dataclasses of arrays as the JSON and the named arrays of an archive, and back."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from core._archive import Archive

_Packed = TypeVar("_Packed")
_SPARSE_PARTS = ("data", "indices", "indptr")


class Packer:
    """A file can name only the classes given here. Their fields' names are part of the format."""

    def __init__(self, kind: str, version: int, *classes: type) -> None:
        self.kind, self.version = kind, version
        self._classes = {cls.__name__: cls for cls in classes}

    def pack(self, value: object) -> bytes:
        arrays: dict[str, NDArray[Any]] = {}
        data = self._flatten(value, "arrays", arrays)
        return Archive(self.kind, self.version, data, arrays).to_bytes()

    def unpack(self, archive: Archive, expected: type[_Packed]) -> _Packed:
        value = self._rebuild(archive.data, archive.arrays)
        if not isinstance(value, expected):
            raise ValueError(f"the archive holds no {expected.__name__}")
        return value

    def _flatten(self, value: Any, path: str, arrays: dict[str, NDArray[Any]]) -> Any:
        def each(parts: Mapping[str, Any]) -> dict[str, Any]:
            return {name: self._flatten(v, f"{path}/{name}", arrays) for name, v in parts.items()}

        if isinstance(value, np.ndarray):
            arrays[path] = value
            return {"array": path}
        if sparse.issparse(value):
            rows = sparse.csr_array(value)
            parts = {name: getattr(rows, name) for name in _SPARSE_PARTS}
            return {"sparse": each(parts), "shape": list(map(int, rows.shape))}
        if is_dataclass(value):
            parts = {field.name: getattr(value, field.name) for field in fields(value)}
            return {"class": type(value).__name__, "fields": each(parts)}
        return {"mapping": each(value)} if isinstance(value, Mapping) else value

    def _rebuild(self, node: Any, arrays: Mapping[str, NDArray[Any]]) -> Any:
        def each(parts: Mapping[str, Any]) -> dict[str, Any]:
            return {name: self._rebuild(part, arrays) for name, part in parts.items()}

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
            return self._classes[node["class"]](**each(node["fields"]))
        return each(node["mapping"])


def require(holds: object, complaint: str) -> None:
    """For checks of what a file gave. Inside `unpacking`, a failure reads as a damaged file."""
    if not holds:
        raise ValueError(complaint)
