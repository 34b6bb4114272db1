"""The local model of `hd` and `fd`: the selection features of 4.4, and their perceptron (4.3.2)."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, product
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from core.toc._document.analysis import LONGEST_TITLE, TAG_MEANINGS, TAGS, Ids
from core.toc._methods.base import CurvePoint, TrainingTask
from core.toc._methods.thesis.text import WordText
from core.toc._methods.thesis.word_beam import CONTEXT_FEATURES, Scores, WordSearch, learn_title
from core.toc._rouge import rouge_1
from core.toc._search import Numbers, Reason

# The features of each word of a section, as named indicators


_RANKS = (1, 2, 3, 5, 9, 17, 33, 65)
_SHARES = (0.1, 0.2, 0.4, 0.7)
_POSITIONS = (1, 4, 9, 17, 33, 65, 129, 257)
_SENTENCES = (1, 2, 3, 5)
_CLASSES = {"NN": "noun", "JJ": "adjective", "VB": "verb", "": "other word"}
_KINDS = (*_CLASSES.values(), "function word")
_KIND_OF_TAG = np.array(
    [next(i for i, prefix in enumerate(_CLASSES) if name.startswith(prefix)) for name in TAGS]
)


def _ranges(label: str, starts: tuple[int, ...]) -> list[str]:
    ends = [f"–{end - 1}" if end > start + 1 else "" for start, end in pairwise(starts)]
    return [f"{label} {start}{end}" for start, end in zip(starts, [*ends, "+"], strict=True)]


_VALUES = {
    "rank": _ranges("TF*IDF rank", _RANKS),
    "share": [f"TF*IDF {low:.0%}+ of the highest" for low in (0, *_SHARES)],
    "position": _ranges("first at word", _POSITIONS),
    "sentence": _ranges("first in sentence", _SENTENCES),
    "tag": [f"tag {name} ({meaning})" for name, meaning in TAG_MEANINGS.items()],
    "kind": list(_KINDS),
    "parent": ["not in the parent's own text", "in the parent's own text"],
    "siblings": [
        "in neither sibling beside it",
        "in the previous sibling",
        "in the next sibling",
        "in both siblings beside it",
    ],
}
_GROUPS = (
    *((name,) for name in ("rank", "share", "position", "sentence", "tag", "parent", "siblings")),
    ("kind", "rank"),
    ("kind", "position"),
    ("kind", "siblings"),
    ("kind", "parent"),
    ("share", "sentence"),
    ("share", "siblings"),
)
_NAMES = [[" & ".join(each) for each in product(*(_VALUES[n] for n in group))] for group in _GROUPS]
_OFFSETS = np.cumsum([len(CONTEXT_FEATURES), *map(len, _NAMES)])

LOCAL_FEATURES = (*CONTEXT_FEATURES, *(name for names in _NAMES for name in names))


_features: WeakKeyDictionary[WordText, list[NDArray[np.int16]]] = WeakKeyDictionary()


def selection_features(text: WordText) -> list[NDArray[np.int16]]:
    """For each section, its distinct words in order of id, each as places in `LOCAL_FEATURES`."""
    if text not in _features:
        _features[text] = list(_find_features(text))
    return _features[text]


def _find_features(text: WordText) -> Iterator[NDArray[np.int16]]:
    rarity = text.inverse_frequencies()
    kinds = np.where(text.is_stop_word, len(_CLASSES), _KIND_OF_TAG[text.tags])
    beside = _neighbours(text)
    for section, (parent, previous, following) in enumerate(beside):
        tokens, sentences = text.word_ids[text.span(section)], text.sentences[text.span(section)]
        words, first, counts = np.unique(tokens, return_index=True, return_counts=True)
        weights = counts * rarity[words]
        ranks = np.argsort(np.lexsort((first, -weights))) + 1
        values = {
            "rank": np.digitize(ranks, _RANKS[1:]),
            "share": np.digitize(weights / weights.max(initial=1e-9), _SHARES),
            "position": np.digitize(first + 1, _POSITIONS[1:]),
            "sentence": np.digitize(sentences[first] - sentences[:1] + 1, _SENTENCES[1:]),
            "tag": text.tags[words],
            "kind": kinds[words],
            "parent": np.isin(words, parent).astype(int),
            "siblings": np.isin(words, previous) + 2 * np.isin(words, following),
        }
        columns = [
            np.ravel_multi_index([values[n] for n in group], [len(_VALUES[n]) for n in group])
            for group in _GROUPS
        ]
        yield (np.column_stack(columns) + _OFFSETS[:-1]).astype(np.int16)


def centred(weights: Numbers, words: NDArray[np.int16]) -> Numbers:
    """The same model, with each group's weights measured from their mean over `words`.

    A word has one feature of each group, so titles of one length keep their order, and a
    feature's sign then says whether it speaks for a word or against it.
    """
    shifted = weights.copy()
    for group, (start, end) in enumerate(pairwise(_OFFSETS)):
        shifted[start:end] -= weights[words[:, group]].sum() / max(len(words), 1)
    return shifted


def _neighbours(text: WordText) -> list[tuple[NDArray[Any], ...]]:
    """The words of each section's parent's own text, and of the siblings before and after it."""
    nothing = text.word_ids[:0]
    found: list[tuple[NDArray[Any], ...]] = [(nothing,) * 3] * len(text.sections)
    for parent, section in enumerate(text.sections):
        own = np.unique(text.word_ids[text.starts[parent] : text.own_ends[parent]])
        row = [nothing, *(text.word_ids[text.span(child)] for child in section.children), nothing]
        for place, child in enumerate(section.children):
            found[child] = own, row[place], row[place + 2]
    return found


# The linear model, and its training by the averaged perceptron


_ITERATIONS = 50
_PART = "local model"
_TITLES_WATCHED = 100
_EVERY_POINT_UNTIL = 5  # after which ROUGE is measured on every fifth pass


@dataclass(frozen=True)
class Discriminative:
    weights: Mapping[str, float]

    def scorer(self, text: WordText) -> Callable[[int], Scores]:
        weights = np.array([self.weights.get(name, 0.0) for name in LOCAL_FEATURES], dtype=float)
        return partial(_score, text, weights)


class _Example(NamedTuple):
    search: WordSearch
    section: int
    title: str
    words: Ids

    def update(self, weights: Numbers) -> int:
        text, section = self.search.text, self.section
        features = selection_features(text)[section]
        return learn_title(
            self.search.context_model, text.segments[section], features, self.words, weights
        )

    def rouge(self, weights: Numbers) -> float:
        text = self.search.text
        beams = self.search.beams(
            self.section, _score(text, weights, self.section), len(self.words)
        )
        return rouge_1(text.spell(beams[-1].titles[0]), self.title) if beams else 0.0


def train_discriminative(searches: Sequence[WordSearch], task: TrainingTask) -> Discriminative:
    examples = [
        _Example(search, section, title, search.text.encode(title)[:LONGEST_TITLE])
        for search, book in zip(searches, task.books, strict=True)
        for section, title in enumerate(book.titles)
        if title
    ]
    watched = examples[:: -(-len(examples) // _TITLES_WATCHED)]
    weights, total = np.zeros(len(LOCAL_FEATURES)), np.zeros(len(LOCAL_FEATURES))
    iterations, random = task.iterations or _ITERATIONS, np.random.default_rng(task.seed)

    def watch_rouge(iteration: int, weights: Numbers) -> None:
        rouge = float(np.mean([example.rouge(weights) for example in watched]))
        task.watch(CurvePoint(_PART, iteration, "ROUGE-1 on training titles", rouge))

    watch_rouge(0, weights)
    for iteration in range(1, iterations + 1):
        updates = 0
        for example in random.permutation(len(examples)):
            updates += examples[example].update(weights)
            total += weights
        averaged = total / (iteration * len(examples))
        if iteration <= _EVERY_POINT_UNTIL or iteration % _EVERY_POINT_UNTIL == 0:
            watch_rouge(iteration, averaged)
        task.watch(CurvePoint(_PART, iteration, "updates per title", updates / len(examples)))
        task.progress(f"Training the {_PART}", iteration, iterations)
        if task.stop.is_set():
            break
    words = np.concatenate(
        [selection_features(each.search.text)[each.section] for each in examples]
    )
    named = zip(LOCAL_FEATURES, centred(averaged, words).tolist(), strict=True)
    return Discriminative({name: weight for name, weight in named if weight})


def _score(text: WordText, weights: Numbers, section: int) -> Scores:
    features = selection_features(text)[section]
    explain = partial(_explain, features, weights)
    return Scores(weights[features].sum(axis=1), weights[: len(CONTEXT_FEATURES)], explain)


def _explain(features: NDArray[np.int16], weights: Numbers, slots: Ids) -> list[Reason]:
    counts = Counter(features[slots].ravel().tolist())
    return [Reason(LOCAL_FEATURES[f], n, n * float(weights[f])) for f, n in counts.items()]
