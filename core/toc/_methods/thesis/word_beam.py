"""Step one (4.3.1): candidates grown word by word in a beam, under either local model's scores.

The compiled search and its training step (Figure 4-2) come first, and then what calls them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from core.toc._document.analysis import Ids
from core.toc._methods.thesis.text import (
    BOUNDARY,
    IS_NOMINAL,
    NGrams,
    Segment,
    TagModel,
    WordText,
)
from core.toc._search import Candidate, Numbers, Reason

BEAM_WIDTH = 20
CONTEXT_FEATURES = (
    "word bigram score",
    "word trigram score, averaged",
    "tag bigram score",
    "tag trigram score, averaged",
    "word pairs found in the section",
    "noun phrase relative frequency",
    "repeated words",
)
_WORD_BIGRAM, _WORD_TRIGRAM, _TAG_BIGRAM, _TAG_TRIGRAM, _PAIRS, _PHRASES, _REPEATS = range(7)
_CONTEXTS = len(CONTEXT_FEATURES)
LOG_UNIT = 0.25  # brings log probabilities near the size of the other features


class ContextModel(NamedTuple):
    """The language models and tags from which the contextual features are computed."""

    ngrams: NGrams
    tag_model: TagModel
    tags: Ids  # of each word
    is_nominal: NDArray[np.bool_]  # whether each word can be part of a noun phrase


class Beam(NamedTuple):
    """Partial titles of one length, best first."""

    titles: Ids  # (titles, words)
    contexts: Numbers  # (titles, contextual features)
    scores: Numbers


@njit(nogil=True, cache=True)
def beam_of(title: Ids) -> Beam:
    """A beam that holds only `title`. What all its extensions share needs no score."""
    return Beam(title.copy().reshape(1, len(title)), np.zeros((1, _CONTEXTS)), np.zeros(1))


@njit(nogil=True, cache=True)
def slots_of(context_model: ContextModel, segment: Segment) -> Ids:
    slots = np.full(len(context_model.tags), -1, dtype=np.int32)
    for slot, word in enumerate(segment.words):
        slots[word] = slot
    return slots


@njit(nogil=True, cache=True)
def grow(
    context_model: ContextModel,
    segment: Segment,
    slots: Ids,
    selection: Numbers,
    weights: Numbers,
    beam: Beam,
    length: int,
) -> Beam:
    """PRUNE(GROW(s, Q)): append each word of the section to each title, and keep the best.

    `selection` scores each slot, `weights` the contextual features, and `length` is the final one.
    """
    size, so_far = len(segment.words), beam.titles.shape[1]
    width = min(BEAM_WIDTH, size * len(beam.scores))
    titles = np.empty((width, so_far + 1), dtype=np.int32)
    contexts, scores = np.empty((width, _CONTEXTS)), np.full(width, -np.inf)
    gains, totals = np.empty((_CONTEXTS, size)), np.empty(size)
    for row in range(len(beam.scores)):
        _measure_context(context_model, segment, slots, beam.titles[row], length, gains)
        for slot in range(size):
            totals[slot] = beam.scores[row] + selection[slot]
        for feature in range(_CONTEXTS):
            for slot in range(size):
                totals[slot] += weights[feature] * gains[feature, slot]
        for slot in range(size):
            if totals[slot] > scores[-1]:
                place = _make_room(titles, contexts, scores, totals[slot])
                for position in range(so_far):
                    titles[place, position] = beam.titles[row, position]
                titles[place, so_far] = segment.words[slot]
                for feature in range(_CONTEXTS):
                    contexts[place, feature] = beam.contexts[row, feature] + gains[feature, slot]
    return Beam(titles, contexts, scores)


@njit(nogil=True, cache=True)
def learn_title(
    context_model: ContextModel,
    segment: Segment,
    features: NDArray[np.int16],
    title: Ids,
    weights: Numbers,
) -> int:
    """Figure 4-2 for one section. Updates `weights`, and returns how often it did.

    `features` has the selection features of each slot, as places in `weights`, which starts with
    the contextual ones.
    """
    slots, length, updates = slots_of(context_model, segment), len(title), 0
    selection = _selection_scores(features, weights)
    gains, context = np.empty((_CONTEXTS, len(segment.words))), np.zeros(_CONTEXTS)
    beam = beam_of(title[:0])
    for j in range(length):
        slot = slots[title[j]]
        if slot >= 0:  # a word that the section lacks brings no update (footnote 2)
            beam = grow(context_model, segment, slots, selection, weights, beam, length)
            _measure_context(context_model, segment, slots, title[:j], length, gains)
            for feature in range(_CONTEXTS):
                context[feature] += gains[feature, slot]
            # As on the slides, a whole title has to come first.
            if _holds(beam.titles[:1] if j == length - 1 else beam.titles, title):
                continue
            _add_features(features, slots, title[: j + 1], context, 1.0, weights)
            step = -1.0 / len(beam.scores)
            for row in range(len(beam.scores)):
                _add_features(features, slots, beam.titles[row], beam.contexts[row], step, weights)
            selection = _selection_scores(features, weights)
            updates += 1
        beam, context = beam_of(title[: j + 1]), np.zeros(_CONTEXTS)
    return updates


@njit(nogil=True, cache=True)
def _measure_context(
    context_model: ContextModel,
    segment: Segment,
    slots: Ids,
    title: Ids,
    length: int,
    gains: Numbers,
) -> None:
    """Fill `gains` with what each slot's word would add to each contextual feature of `title`."""
    gains.fill(0.0)
    _measure_tags(context_model, segment, title, length, gains)
    _measure_phrases(context_model, segment, slots, title, gains)
    if len(title):
        _measure_words(context_model.ngrams, segment, slots, title, length, gains)
    for word in title:
        if slots[word] >= 0:
            gains[_REPEATS, slots[word]] = 1.0


@njit(nogil=True, cache=True)
def _measure_tags(
    context_model: ContextModel, segment: Segment, title: Ids, length: int, gains: Numbers
) -> None:
    bigrams, trigrams = context_model.tag_model
    last = context_model.tags[title[-1]] if len(title) > 0 else BOUNDARY
    before = context_model.tags[title[-2]] if len(title) > 1 else BOUNDARY
    closes = 1.0 if len(title) == length - 1 else 0.0
    averaged = LOG_UNIT / length
    for slot, word in enumerate(segment.words):
        tag = context_model.tags[word]
        pair = bigrams[last, tag] + closes * bigrams[tag, BOUNDARY]
        triple = trigrams[before, last, tag] + closes * trigrams[last, tag, BOUNDARY]
        gains[_TAG_BIGRAM, slot], gains[_TAG_TRIGRAM, slot] = pair * LOG_UNIT, triple * averaged


@njit(nogil=True, cache=True)
def _measure_words(
    ngrams: NGrams, segment: Segment, slots: Ids, title: Ids, length: int, gains: Numbers
) -> None:
    """Every word backs off to the shorter history, except those seen after the longer one."""
    last = title[-1]
    pair = _child(ngrams, title[-2], last) if len(title) > 1 else -1
    bigram, trigram = gains[_WORD_BIGRAM], gains[_WORD_TRIGRAM]
    for slot, word in enumerate(segment.words):
        bigram[slot] = ngrams.log_backoffs[last] + ngrams.log_probabilities[word]
    _overwrite_seen(ngrams, last, slots, bigram)
    backoff = ngrams.log_backoffs[pair] if pair >= 0 else 0.0
    for slot in range(len(bigram)):
        trigram[slot] = backoff + bigram[slot]
    if pair >= 0:
        _overwrite_seen(ngrams, pair, slots, trigram)
    for slot in range(len(bigram)):
        bigram[slot] *= LOG_UNIT
        trigram[slot] *= LOG_UNIT / length
    first, end = _held(segment, ngrams.child_starts[last], ngrams.child_starts[last + 1])
    for place in range(first, end):
        gains[_PAIRS, slots[ngrams.last_words[segment.nodes[place]]]] = 1.0


@njit(nogil=True, cache=True)
def _measure_phrases(
    context_model: ContextModel, segment: Segment, slots: Ids, title: Ids, gains: Numbers
) -> None:
    """An adjective or a noun lengthens the open noun phrase, whose ratio replaces the old one."""
    ngrams, start = context_model.ngrams, len(title)
    while start and context_model.is_nominal[title[start - 1]]:
        start -= 1
    lowest, highest = 0, len(context_model.tags)  # with no phrase open, the single words
    if start < len(title):
        node = title[start]
        for word in title[start + 1 :]:
            node = _child(ngrams, node, word) if node >= 0 else -1
        if node < 0:
            return
        first, end = _held(segment, node, node + 1)
        old_ratio = segment.ratios[first] if first < end else 0.0
        for slot, word in enumerate(segment.words):
            gains[_PHRASES, slot] = -old_ratio * context_model.is_nominal[word]
        lowest, highest = ngrams.child_starts[node], ngrams.child_starts[node + 1]
    first, end = _held(segment, lowest, highest)
    for place in range(first, end):
        gains[_PHRASES, slots[ngrams.last_words[segment.nodes[place]]]] += segment.ratios[place]


@njit(nogil=True, cache=True)
def _overwrite_seen(ngrams: NGrams, history: int, slots: Ids, scores: Numbers) -> None:
    for node in range(ngrams.child_starts[history], ngrams.child_starts[history + 1]):
        slot = slots[ngrams.last_words[node]]
        if slot >= 0:
            scores[slot] = ngrams.log_probabilities[node]


@njit(nogil=True, cache=True)
def _child(ngrams: NGrams, node: int, word: int) -> int:
    first, end = ngrams.child_starts[node], ngrams.child_starts[node + 1]
    place = first + np.searchsorted(ngrams.last_words[first:end], word)
    return int(place) if place < end and ngrams.last_words[place] == word else -1


@njit(nogil=True, cache=True)
def _held(segment: Segment, lowest: int, highest: int) -> tuple[int, int]:
    """Where the section keeps those of the nodes `lowest:highest` that it has."""
    nodes = segment.nodes
    return int(np.searchsorted(nodes, lowest)), int(np.searchsorted(nodes, highest))


@njit(nogil=True, cache=True, inline="always")
def _make_room(titles: Ids, contexts: Numbers, scores: Numbers, score: float) -> int:
    """Push worse titles down, and the worst out. Returns the row that now has `score`."""
    place = len(scores) - 1
    while place and scores[place - 1] < score:
        scores[place] = scores[place - 1]
        for position in range(titles.shape[1]):
            titles[place, position] = titles[place - 1, position]
        for feature in range(_CONTEXTS):
            contexts[place, feature] = contexts[place - 1, feature]
        place -= 1
    scores[place] = score
    return place


@njit(nogil=True, cache=True)
def _holds(titles: Ids, title: Ids) -> bool:
    for row in range(len(titles)):
        position = 0
        while position < titles.shape[1] and titles[row, position] == title[position]:
            position += 1
        if position == titles.shape[1]:
            return True
    return False


@njit(nogil=True, cache=True)
def _selection_scores(features: NDArray[np.int16], weights: Numbers) -> Numbers:
    scores = np.zeros(len(features))
    for slot in range(len(features)):
        for group in range(features.shape[1]):
            scores[slot] += weights[features[slot, group]]
    return scores


@njit(nogil=True, cache=True)
def _add_features(
    features: NDArray[np.int16],
    slots: Ids,
    title: Ids,
    context: Numbers,
    step: float,
    weights: Numbers,
) -> None:
    for feature in range(_CONTEXTS):
        weights[feature] += step * context[feature]
    for word in title:
        if slots[word] >= 0:
            for group in range(features.shape[1]):
                weights[features[slots[word], group]] += step


# From beams to candidates


@dataclass(frozen=True, eq=False)
class WordTitle(Candidate):
    averages: dict[str, float] = field(default_factory=dict)  # of its local features, by word


class Scores(NamedTuple):
    """What a local model makes of one section."""

    selection: Numbers  # of each slot
    weights: Numbers  # of the contextual features
    explain_selection: Callable[[Ids], list[Reason]]  # for the slots of a title


class WordSearch:
    """One document, ready for the beam."""

    def __init__(self, text: WordText, tag_model: TagModel) -> None:
        self.text = text
        self.context_model = ContextModel(text.ngrams, tag_model, text.tags, IS_NOMINAL[text.tags])

    def beams(self, section: int, scores: Scores, length: int) -> list[Beam]:
        """The beam after each word. A title has no more words than its section has distinct."""
        segment = self.text.segments[section]
        slots, length = slots_of(self.context_model, segment), min(length, len(segment.words))
        beams = [beam_of(segment.words[:0])]
        for _ in range(length):
            beams.append(grow(self.context_model, segment, slots, *scores[:2], beams[-1], length))
        return beams[1:]

    def candidates(
        self, section: int, scores: Scores, beam: Beam, most: int | None = None
    ) -> list[WordTitle]:
        slots = np.searchsorted(self.text.segments[section].words, beam.titles[:most])
        averages = np.column_stack([beam.contexts[:most], scores.selection[slots].sum(axis=1)])
        averages /= beam.titles.shape[1]
        return [
            WordTitle(
                text=self.text.spell(beam.titles[row]),
                score=float(beam.scores[row]),
                explain=partial(_explain, scores, slots[row], beam.contexts[row].tolist()),
                averages=dict(zip((*CONTEXT_FEATURES, "selection score"), values, strict=True)),
            )
            for row, values in enumerate(averages.tolist())
        ]


def _explain(scores: Scores, slots: Ids, context: Sequence[float]) -> list[Reason]:
    weighted = zip(CONTEXT_FEATURES, context, scores.weights.tolist(), strict=True)
    reasons = [Reason(name, value, value * w) for name, value, w in weighted if value * w]
    return reasons + scores.explain_selection(slots)
