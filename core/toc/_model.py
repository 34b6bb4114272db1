"""Trained title methods, their file, and the languages that they know."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from core._archive import Archive, Format
from core._errors import InputError, Remedy, notes_as_html
from core._files import FilePath, Source, write_file
from core.text.languages import ENGLISH
from core.toc._document.analysis import AnalysedDocument
from core.toc._document.tree import Node
from core.toc._methods import FAMILIES, METHODS, family, family_of
from core.toc._methods.base import CurvePoint, Titler
from core.toc._references import heading_hashes, reference_titles

if TYPE_CHECKING:
    import pandas as pd

_HEADINGS = "headings"
_FEWEST_KNOWN_HEADINGS = 5
_SHIPPED = Path(__file__).with_name("_shipped")


def _with_no_headings(archive: Archive) -> Archive:
    return replace(archive, arrays={**archive.arrays, _HEADINGS: np.zeros(0, np.uint32)})


_FORMAT = Format("title model", (_with_no_headings,))


class TitleModel:
    """One or more trained title methods. Get one from `train` or `load`.

    `methods` lists those that it holds; `generate` uses the first unless told otherwise.
    """

    def __init__(
        self,
        titlers: Mapping[str, Titler],
        curve: Sequence[CurvePoint] = (),
        warnings: Sequence[str] = (),
        headings: frozenset[int] = frozenset(),
    ) -> None:
        self._headings = headings
        self._titlers, self._curve = dict(titlers), tuple(curve)
        self.methods = tuple(method for titler in titlers.values() for method in titler.methods)
        self.warnings = tuple(warnings)

    def weights(self, method: str | None = None) -> "pd.DataFrame":
        """The `part` (local or global), `feature` and `weight` of all that a method has learned."""
        import pandas as pd

        method = method or self.methods[0]
        parts = self._titler(method).weights(method)
        rows = [(part, *entry) for part, weights in parts.items() for entry in weights.items()]
        return pd.DataFrame(rows, columns=["part", "feature", "weight"])

    def learning_curve(self) -> "pd.DataFrame":
        """The `value` of each `measure` after each `iteration` of each `part`'s training."""
        import pandas as pd

        return pd.DataFrame(self._curve, columns=CurvePoint._fields)

    def was_trained_on(self, document: Node) -> bool:
        """Whether it has seen many of these headings. A model of format version 1 cannot tell."""
        own = heading_hashes(reference_titles(document)[1:])
        known = len(own & self._headings)
        return known >= max(len(own) / 4, min(len(own), _FEWEST_KNOWN_HEADINGS), 2)

    def save(self, path: FilePath) -> None:
        write_file(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        """The file's content, which `load` takes too."""
        families, arrays = {}, dict[str, NDArray[Any]]()
        for name, titler in self._titlers.items():
            families[name], own = titler.pack()
            arrays |= {f"{name}/{key}": array for key, array in own.items()}
        arrays[_HEADINGS] = np.array(sorted(self._headings), dtype=np.uint32)
        data = {"families": families, "curve": self._curve, "warnings": self.warnings}
        return _FORMAT.pack(data, arrays)

    def _titler(self, method: str) -> Titler:
        name = family_of(method)
        if method not in self.methods:
            raise InputError(
                f"This title model holds {', '.join(self.methods)}, and not {method}. "
                f"Choose one of those, or train a model of that method {Remedy('method', method)}."
            )
        return self._titlers[name]

    def __repr__(self) -> str:
        return f"<TitleModel for {', '.join(self.methods)}>"

    def _repr_html_(self) -> str:
        items = "".join(f"<li><code>{name}</code>: {METHODS[name]}</li>" for name in self.methods)
        return f"<b>Title model</b><ul>{items}</ul>{notes_as_html(self.warnings)}"


def load(source: Source | None = None, *, name: str | None = None) -> TitleModel:
    """Open a saved title model, or with no `source` the one that ships with Gistbench."""
    if source is None:
        models = [_shipped_model(each) for each in FAMILIES]
        titlers = {key: titler for model in models for key, titler in model._titlers.items()}
        curve = [point for model in models for point in model._curve]
        return TitleModel(titlers, curve, (), frozenset().union(*(m._headings for m in models)))
    with _FORMAT.open(source, name) as archive:
        titlers = {key: _restore(key, archive) for key in archive.data["families"]}
        curve = [
            CurvePoint(str(part), int(iteration), str(measure), float(value))
            for part, iteration, measure, value in archive.data["curve"]
        ]
        warnings = [str(warning) for warning in archive.data["warnings"]]
        model = TitleModel(titlers, curve, warnings, frozenset(archive.arrays[_HEADINGS].tolist()))
        if not model.methods or not set(model.methods) <= set(METHODS):
            raise ValueError("no known method")
        return model


def find_titler(model: TitleModel | None, method: str) -> Titler:
    if model is None or (method == "keyword" and method not in model.methods):  # it learns nothing
        model = _shipped_model(family_of(method))
    return model._titler(method)


@cache
def _shipped_model(family_name: str) -> TitleModel:
    return load(_SHIPPED / f"{family_name}.model")


def _restore(name: str, archive: Archive) -> Titler:
    if name not in FAMILIES:
        raise ValueError("unknown family")
    prefix = f"{name}/"
    arrays = {k.removeprefix(prefix): v for k, v in archive.arrays.items() if k.startswith(prefix)}
    return family(name).unpack(archive.data["families"][name], arrays)


def language_warnings(analysis: AnalysedDocument, methods: Collection[str]) -> list[str]:
    if analysis.language == ENGLISH:
        return []
    from core.toc._methods.default.languages import GRAMMARS

    name = analysis.language.name
    if analysis.language.code not in GRAMMARS:
        cause = f"The title methods know no {name} grammar"
    elif set(methods) != {"default"}:
        cause = f"Only the default title method knows {name} grammar"
    else:
        return []
    return [f"The text does not look like English. {cause}, so expect rough titles."]
