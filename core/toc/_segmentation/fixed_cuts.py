"""Cuts that every division keeps: around a sponsor's message, and between unrelated texts."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from core.toc._segmentation.evidence import UnitContent, weighted_stems
from core.toc._segmentation.model import GapModel, cue_matrix, shipped_model
from core.toc._segmentation.search import Spans, best_path, most_sections
from core.toc._segmentation.units import BARRED, Floats, Units, split_units

# Adverts in English speech: found by the words that disclose them, then measured


LONGEST_ADVERT = 650  # words

_SHOW = r"(?:episode|show|podcast|video|program(?:me)?|stream)"
# Not learned: the training data has the adverts of only one show, with one host's habits.
DISCLOSURE = re.compile(
    rf"\b(?:{_SHOW}(?: of [^.?!]{{1,40}}?)?,? is|we(?:['’]re| are)|this week,? we['’]re)"
    r" (?:\w+,? ){0,2}(?:sponsored|brought to you)(?: \w+){0,2} by\b"
    rf"|\bsupport for (?:th\w+|today['’]s) {_SHOW} (?:\w+ )?comes from\b"
    r"|\b(?:th[ai]nks?(?: you)?(?: to)?|welcome|(?:word|message|hear) from)"
    r" (?:our|today['’]s|this week['’]s) (?:\w+ )?sponsors?\b"
    rf"|\bfor sponsoring (?:our|the|this|today['’]s)(?: week['’]s)? {_SHOW}\b"
    rf"|\b(?:today['’]s|this (?:week|{_SHOW})['’]s) sponsor(?: is\b|,)",
    re.IGNORECASE,
)
_SHORTEST_ADVERT, _LONGEST_LEAD_IN, _SHORTEST_REST = 35, 200, 20  # words
_SHARE_OF_SECTION = 0.6


def find_adverts(units: Units, log_odds: Floats, model: GapModel) -> list[tuple[int, int]]:
    """The first unit and the end of each. `log_odds` are those of a boundary before each unit."""
    found: list[tuple[int, int]] = []
    words, edges = units.words_before, np.concatenate([[0], log_odds[1:], [0]])
    disclosed = list(disclosures(units))
    if not disclosed:
        return found
    totals = np.append(0, np.cumsum(cue_matrix(units, model.cue_columns) @ model.advert_weights))
    for unit in disclosed:
        free = found[-1][1] if found else 0
        if unit < free:
            continue
        earliest = max(free, int(np.searchsorted(words, words[unit] - _LONGEST_LEAD_IN)))
        first = earliest + int((edges - totals)[earliest : unit + 1].argmax())
        latest = max(int(np.searchsorted(words, words[first] + LONGEST_ADVERT)), unit + 2)
        end = unit + 1 + int((edges + totals)[unit + 1 : latest].argmax())
        if words[end] - words[first] >= _SHORTEST_ADVERT and totals[end] > totals[first]:
            # What is left beside it may be too short to be a section.
            first = free if words[first] - words[free] < _SHORTEST_REST else first
            found.append((first, len(units) if words[-1] - words[end] < _SHORTEST_REST else end))
    return found


def is_advert(text: str) -> bool:
    """Whether adverts make up most of a section."""
    if len(text.split()) * _SHARE_OF_SECTION > LONGEST_ADVERT or not DISCLOSURE.search(text):
        return False
    units = split_units(text)
    words = units.words_before
    spans = find_adverts(units, np.zeros(len(units)), shipped_model())
    return bool(
        sum(words[end] - words[first] for first, end in spans) >= _SHARE_OF_SECTION * words[-1]
    )


def disclosures(units: Units) -> Iterator[int]:
    """The units in which one starts. In speech with no punctuation it may run into the next."""
    texts = [" ".join(text.split()) for text in units.texts]
    starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
    for found in DISCLOSURE.finditer(" ".join(texts)):
        yield int(np.searchsorted(starts, found.start(), "right")) - 1


# Joins: where one text ends and an unrelated one begins, as in a file of articles


SHORTEST_TEXT = 150  # words
WORD_FEATURES = 6  # the first of `join_features`, which need no embeddings
PRIOR_ODDS_OF_JOIN = 0.2  # in the intercept: most texts are one text, until a join is found

_MOST_PIECES = 10  # the cuts between them are tried, and as many of the likeliest gaps
_LEAST_SHARE = 0.05  # or a meeting's goodbyes would be a text of their own
_NEAR = 600  # words


def find_joins(
    content: UnitContent, log_odds: Floats, weights: Floats, *, is_collection: bool = False
) -> list[int]:
    """The first unit of each text but the first. The last of the `weights` is the intercept."""
    words = content.words_before
    count = min(words[-1] // (2 * SHORTEST_TEXT) + 1, _MOST_PIECES, most_sections(log_odds))
    if count < 2:
        return []
    spans = Spans.of(content, log_odds, count)
    path = best_path(spans.scores + BARRED * (spans.words < SHORTEST_TEXT), count)
    least = max(SHORTEST_TEXT, _LEAST_SHARE * words[-1])
    tried = np.union1d(spans.cuts[path], np.argsort(-log_odds)[: count + 2])
    cuts = [cut for cut in tried if least <= words[cut] <= words[-1] - least]
    if not cuts:
        return []
    # The features cannot tell a join from a gap a few sentences off, but the gap's own odds can.
    odds = join_features(content, cuts) @ weights[:-1] + weights[-1] + log_odds[cuts].clip(max=0)
    if odds.max() <= (np.log(PRIOR_ODDS_OF_JOIN) if is_collection else 0):
        return []
    join = int(cuts[odds.argmax()])
    before, after = (
        find_joins(content.part(first, end), log_odds[first:end], weights, is_collection=True)
        for first, end in ((0, join), (join, len(content)))
    )
    return [*before, join, *(join + later for later in after)]


def join_features(content: UnitContent, cuts: Sequence[int]) -> Floats:
    """For each cut, how alike its sides are, how alike the halves of each are, and their lengths.

    Unlike a gap's contrasts, these are not relative to the rest of the text.
    """
    words = content.words_before
    kinds: list[Any] = [weighted_stems(content)]
    if content.embeddings is not None:
        kinds.append(content.embeddings * content.weights.astype(np.float32)[:, None])
    rows = []
    for cut in cuts:
        at, end = words[cut], words[-1]
        near = min(at, end - at, _NEAR)
        pairs = [
            (0, at, end),
            (at - near, at, at + near),
            (max(at - 2 * near, 0), max(at - near, at // 2), at),
            (at, min(at + near, (at + end) // 2), min(at + 2 * near, end)),
        ]
        row = list(np.log(sorted([at, end - at])))
        for vectors in kinds:
            whole, beside, *within = (_likeness(vectors, *np.searchsorted(words, p)) for p in pairs)
            row += [whole, beside, *sorted(within)]
        rows.append(row)
    return np.array(rows)


def _likeness(vectors: Any, first: int, middle: int, end: int) -> float:
    one, other = vectors[first:middle].sum(axis=0), vectors[middle:end].sum(axis=0)
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-9))
