"""Sponsors' messages in English speech: found by the words that disclose them, then measured."""

import re
from collections.abc import Iterator

import numpy as np

from core.toc._segmentation.evidence import Floats
from core.toc._segmentation.gap_model import GapModel, cue_matrix, shipped_model
from core.toc._segmentation.units import Units, split_units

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
