"""The blind ranking of 4.5, and Table 4.4."""

import random
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import pandas as pd
import regex

from core._statistics import SignTest, sign_test
from core.toc._document.tree import NodePath
from core.toc._methods import METHODS
from core.toc._reading.headings.numbering import find_ordinal

REFERENCE = "reference"

# Marks inside a word stay, as in "i/o" and "worst-case", and so do those of "c++".
_MARKS = regex.compile(r"(?<!\w)[\p{P}`]+|(?!#)[\p{P}`]+(?!\w)|[–—，：、]")
_PICTURES = regex.compile(r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\ufe0f\u200d\u20e3]")
_CONTINUED = regex.compile(r"(?i) \((?:\w+ )?(?:\d{1,2}|[ivx]+)(?:(?:/| of )\d+)?\)$")


class Ballot(NamedTuple):
    """One section to judge. Systems that wrote the same title share one entry, and so tie."""

    section: str
    path: NodePath
    systems: Mapping[str, Sequence[str]]  # by title, in the order in which to show them

    def ranks(self, ranks_of_titles: Sequence[int]) -> dict[str, int]:
        pairs = zip(self.systems.values(), ranks_of_titles, strict=True)
        return {system: rank for systems, rank in pairs for system in systems}


def ballots(titles: pd.DataFrame, methods: Sequence[str], judge: str) -> list[Ballot]:
    """The sections of `Evaluation.titles` on which the systems differ, in the judge's own order.

    Numbering, capitals and punctuation would give the author away, so titles are shown bare.
    """
    written: dict[tuple[str, NodePath], dict[str, str]] = {}
    for row in titles[titles["method"].isin(methods)].itertuples():
        by_system = written.setdefault((row.section, row.path), {REFERENCE: row.reference})
        by_system[row.method] = row.title
    found = []
    for (section, path), by_system in written.items():
        systems: dict[str, list[str]] = {}
        for system, title in by_system.items():
            systems.setdefault(_disguised(title), []).append(system)
        order = random.Random(f"{judge} {section}").sample(sorted(systems), len(systems))
        if len(order) > 1:
            found.append(Ballot(section, path, {title: systems[title] for title in order}))
    random.Random(judge).shuffle(found)
    return found


def _disguised(title: str) -> str:
    title = _CONTINUED.sub("", " ".join(_PICTURES.sub("", title).split())) or title
    ordinal = find_ordinal(title)  # a lone one, which no other heading counts on from
    if ordinal and ordinal.is_set_off and not regex.match(r"\w+ \p{L}\W", title):  # "Vitamin C:"
        title = ordinal.title
    return " ".join(_MARKS.sub(" ", title.lower().replace("’", "'").replace("&", " and ")).split())


def compare_rankings(rankings: Iterable[Mapping[str, int]]) -> pd.DataFrame:
    """How often each system was ranked above each other. In a ranking, 1 is the best."""
    rankings = list(rankings)
    rows = []
    for first, second in combinations([REFERENCE, *METHODS], 2):
        both = [ranks for ranks in rankings if first in ranks and second in ranks]
        if both:
            scores = ([-ranks[system] for ranks in both] for system in (first, second))
            rows.append((first, second, *sign_test(*scores)))
    return pd.DataFrame(rows, columns=["method", "against", *SignTest._fields])
