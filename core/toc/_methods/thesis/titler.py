"""The thesis's methods as choices of parts: a local model, with or without the global one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core._progress import Progress
from core.toc._document.analysis import LONGEST_TITLE, TAGS, Analysis, Ids
from core.toc._methods.base import Proposal
from core.toc._methods.thesis.discriminative import Discriminative
from core.toc._methods.thesis.generative import Generative
from core.toc._methods.thesis.growing import WordSearch, WordTitle
from core.toc._methods.thesis.hierarchy import Hierarchy
from core.toc._methods.thesis.keyword import keyword_candidates
from core.toc._methods.thesis.lengths import ANY, usual_length
from core.toc._methods.thesis.ngrams import tag_model
from core.toc._methods.thesis.text import text_of
from core.toc._search.scoring import Candidate

FLAT = {"hd": "fd", "fd": "fd", "hg": "fg", "fg": "fg"}
"""The method that is each one's local model alone."""

_ALTERNATIVES = 10

LocalModel = Discriminative | Generative


@dataclass(frozen=True, eq=False)
class ThesisTitler:
    methods: tuple[str, ...]
    lengths: Mapping[str, int]
    tag_trigrams: Ids
    local: Mapping[str, LocalModel]  # by flat method
    hierarchies: Mapping[str, Hierarchy]  # by hierarchical method

    def propose(
        self,
        analysis: Analysis,
        method: str,
        lengths: Sequence[int | None],
        progress: Progress,
    ) -> Proposal:
        text = text_of(analysis)
        if method == "keyword":
            _, *found = keyword_candidates(text, lengths, _ALTERNATIVES)
            return Proposal([[], *found])
        search = WordSearch(text, tag_model(self.tag_trigrams))
        score = self.local[FLAT[method]].scorer(text)

        def grow(section: int, steps: slice, most: int | None) -> list[list[WordTitle]]:
            length = lengths[section]
            if length is None:
                length = usual_length(self.lengths, text.sections[section])
            if not length:
                return []
            scores = score(section)
            beams = search.beams(section, scores, length)[steps]
            return [search.candidates(section, scores, beam, most) for beam in beams]

        candidates: list[Sequence[Candidate]] = [[]]
        for section in range(1, len(lengths)):
            candidates += grow(section, slice(-1, None), _ALTERNATIVES) or [[]]
            progress("Growing titles", section + 1, len(lengths))
        beams = partial(grow, steps=slice(None), most=None)
        return Proposal(candidates, self.hierarchies.get(method), beams=beams)

    def weights(self, method: str) -> Mapping[str, Mapping[str, float]]:
        parts = {
            "local": self.local.get(FLAT.get(method, "")),
            "global": self.hierarchies.get(method),
        }
        return {name: part.weights for name, part in parts.items() if part is not None}

    def pack(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        data = {
            "methods": self.methods,
            "lengths": self.lengths,
            "local": {
                method: model.selection if isinstance(model, Generative) else model.weights
                for method, model in self.local.items()
            },
            "global": {method: model.weights for method, model in self.hierarchies.items()},
        }
        return data, {"tag_trigrams": self.tag_trigrams}


def unpack(data: dict[str, Any], arrays: Mapping[str, NDArray[Any]]) -> ThesisTitler:
    """The compiled search checks no bounds, so all that it will be given is checked here."""
    kinds: dict[str, type[LocalModel]] = {"fd": Discriminative, "fg": Generative}
    titler = ThesisTitler(
        methods=tuple(data["methods"]),
        lengths={kind: int(length) for kind, length in _numbers(data["lengths"]).items()},
        tag_trigrams=arrays["tag_trigrams"].astype(np.int32, casting="equiv"),
        local={name: kinds[name](_numbers(saved)) for name, saved in data["local"].items()},
        hierarchies={name: Hierarchy(_numbers(saved)) for name, saved in data["global"].items()},
    )
    whole = (
        titler.tag_trigrams.shape == (len(TAGS),) * 3
        and titler.tag_trigrams.min() >= 0
        and ANY in titler.lengths
        and all(1 <= length <= LONGEST_TITLE for length in titler.lengths.values())
        and set(titler.methods) == {*titler.local, *titler.hierarchies, "keyword"}
        and all(FLAT[method] in titler.local for method in titler.hierarchies)
        and "" in data["local"].get("fg", [""])
    )
    if not whole:
        raise ValueError("parts are missing")
    return titler


def _numbers(saved: Mapping[str, Any]) -> dict[str, float]:
    numbers = {name: float(value) for name, value in saved.items()}
    if not all(map(math.isfinite, numbers.values())):
        raise ValueError("a weight is not finite")
    return numbers
