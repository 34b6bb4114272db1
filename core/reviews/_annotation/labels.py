"""Reviews labelled with properties, as in the thesis's Appendix B."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache

import pandas as pd

from core.reviews._annotation.ballot import Answers, Ballot, answers_in
from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.log import Entry, Subject

USUAL_PROPERTY_COUNT = 8  # as in Appendix B

USUAL_INSTRUCTIONS = """\
Tick every property that the review expresses. There may be several, or none.

1. Take the reviewer's side. "Others may like it, but I did not" is a complaint.
2. Tick only what is stated or strongly implied. A neutral description is no opinion.
3. A review can praise and fault the same thing: tick both.
4. Judge value by what the reviewer says of it, not by the price itself.
5. An opinion that is not in the list needs no tick.
"""


def ballot_on_labels(entries: Iterable[Entry], clustering: Clustering) -> Ballot:
    """Labels by (review, property) under today's clusters, whatever they were at the time."""
    return Ballot((entry, _after_merges(entry, clustering)) for entry in entries)


def _after_merges(entry: Entry, clustering: Clustering) -> Answers:
    merged: dict[Subject, bool] = {}
    for (review, labelled), applies in answers_in(entry, "label").items():
        if (cluster := clustering.resolve(labelled)) and cluster in clustering.titles:
            merged[review, cluster] = applies or merged.get((review, cluster), False)
    return merged


def undisputed(labels: Ballot) -> pd.DataFrame:
    """Reviews by properties: True, False, or missing where nobody was asked or people disagree."""
    rows: dict[str, dict[str, bool]] = {}
    for (review, cluster), votes in labels.votes.items():
        if len(said := set(votes.values())) == 1:
            rows.setdefault(review, {})[cluster] = said.pop()
    return pd.DataFrame(list(rows.values()), index=list(rows), dtype="boolean")


def complete_part(gold: pd.DataFrame) -> pd.DataFrame:
    """The largest block with no gap, among the sets of properties that reviews were asked about."""
    known = gold.notna()
    blocks = (
        gold.loc[known.loc[:, asked].all(axis="columns"), asked]
        for asked in known.drop_duplicates().to_numpy()
    )
    return max(blocks, key=lambda block: block.size, default=gold).astype(bool)


@lru_cache(maxsize=2**16)
def digest(text: str) -> str:
    """Recognises a review in another corpus, and shuffles reviews alike for everybody."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
