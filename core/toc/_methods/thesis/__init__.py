"""Chapter 4's title methods: `hd`, and the baselines `fd`, `hg`, `fg` and `keyword`.

Each is a choice of parts: a local model, with or without the global one.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import median_high
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core._progress import Progress
from core.toc._document.analysis import (
    LONGEST_TITLE,
    TAGS,
    AnalysedDocument,
    Ids,
    Section,
    title_length,
)
from core.toc._methods.base import Book, Lengths, Proposal, TrainingTask
from core.toc._methods.thesis.baselines import Generative, keyword_candidates, train_generative
from core.toc._methods.thesis.global_model import Hierarchy, learn_weights, nearest_candidates
from core.toc._methods.thesis.local_model import Discriminative, train_discriminative
from core.toc._methods.thesis.text import count_tag_trigrams, tag_model, word_text_of
from core.toc._methods.thesis.word_beam import WordSearch, WordTitle
from core.toc._search import Candidate, Lattice

FLAT = {"hd": "fd", "fd": "fd", "hg": "fg", "fg": "fg"}
"""The method that is each one's local model alone."""

_ALTERNATIVES = 10

LocalModel = Discriminative | Generative

_GLOBAL_ITERATIONS = 200

_DEEPEST = 3
_FEWEST_TITLES = 10
ANY = "any"


@dataclass(frozen=True, eq=False)
class ThesisTitler:
    methods: tuple[str, ...]
    lengths: Mapping[str, int]
    tag_trigrams: Ids
    local: Mapping[str, LocalModel]  # by flat method
    hierarchies: Mapping[str, Hierarchy]  # by hierarchical method

    def propose(
        self, analysis: AnalysedDocument, method: str, lengths: Lengths, progress: Progress
    ) -> Proposal:
        text = word_text_of(analysis)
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


# Training: first the local models, then a global one over their output


def train(task: TrainingTask) -> ThesisTitler:
    texts = []
    for done, book in enumerate(task.books):
        task.progress("Counting words and phrases", done, len(task.books))
        texts.append(word_text_of(book.analysis))
    tag_trigrams = count_tag_trigrams(
        text.tags[text.encode(title)].tolist()
        for text, book in zip(texts, task.books, strict=True)
        for title in book.titles
        if title
    )
    flat = [FLAT[method] for method in task.methods if method in FLAT]
    local: dict[str, LocalModel] = {}
    if "fd" in flat:
        tags = tag_model(tag_trigrams)
        local["fd"] = train_discriminative([WordSearch(text, tags) for text in texts], task)
    if "fg" in flat:
        local["fg"] = train_generative(texts, task.books)
    methods = tuple(dict.fromkeys([*task.methods, *flat, "keyword"]))
    titler = ThesisTitler(methods, learn_lengths(task.books), tag_trigrams, local, {})
    hierarchies: dict[str, Hierarchy] = {
        method: _train_hierarchy(titler, method, task)
        for method in ("hd", "hg")
        if method in methods
    }
    return replace(titler, hierarchies=hierarchies)


def _train_hierarchy(titler: ThesisTitler, method: str, task: TrainingTask) -> Hierarchy:
    examples = []
    for book in task.books:
        lengths = list(map(title_length, book.titles))
        candidates = titler.propose(book.analysis, method, lengths, task.progress)[0]
        targets = nearest_candidates(book, candidates)
        examples.append((Lattice(book.analysis.sections, candidates, Hierarchy({})), targets))
    part = f"global model of {method}"
    return Hierarchy(learn_weights(examples, task, part, _GLOBAL_ITERATIONS))


# The length of a title, when nobody gives one: the median of the training titles like it


def learn_lengths(books: Sequence[Book]) -> dict[str, int]:
    lengths = defaultdict(list)
    for book in books:
        for section, title in zip(book.analysis.sections, book.titles, strict=True):
            for kind in (ANY, _kind(section)) if title else ():
                lengths[kind].append(title_length(title))
    return {
        kind: median_high(found)
        for kind, found in lengths.items()
        if kind == ANY or len(found) >= _FEWEST_TITLES
    }


def usual_length(rule: Mapping[str, int], section: Section) -> int:
    return rule.get(_kind(section), rule[ANY])


def _kind(section: Section) -> str:
    return f"{'inner' if section.children else 'leaf'} at depth {min(len(section.path), _DEEPEST)}"
