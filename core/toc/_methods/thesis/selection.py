"""The selection features of 4.4: what speaks for each word of a section, as named indicators."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from core.toc._document.analysis import TAG_MEANINGS, TAGS
from core.toc._methods.thesis.text import Text
from core.toc._methods.thesis.word_beam import CONTEXT_FEATURES, Numbers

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


_features: WeakKeyDictionary[Text, list[NDArray[np.int16]]] = WeakKeyDictionary()


def selection_features(text: Text) -> list[NDArray[np.int16]]:
    """For each section, its distinct words in order of id, each as places in `LOCAL_FEATURES`."""
    if text not in _features:
        _features[text] = list(_find_features(text))
    return _features[text]


def _find_features(text: Text) -> Iterator[NDArray[np.int16]]:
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


def _neighbours(text: Text) -> list[tuple[NDArray[Any], ...]]:
    """The words of each section's parent's own text, and of the siblings before and after it."""
    nothing = text.word_ids[:0]
    found: list[tuple[NDArray[Any], ...]] = [(nothing,) * 3] * len(text.sections)
    for parent, section in enumerate(text.sections):
        own = np.unique(text.word_ids[text.starts[parent] : text.own_ends[parent]])
        row = [nothing, *(text.word_ids[text.span(child)] for child in section.children), nothing]
        for place, child in enumerate(section.children):
            found[child] = own, row[place], row[place + 2]
    return found
