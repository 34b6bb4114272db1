"""What any method found, in the one form that is scored."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from core import reviews

Side = str | None  # "+", "-", or None for plain keyphrases
Span = tuple[int, int]


class Cluster(NamedTuple):
    label: str
    side: Side


class Findings(NamedTuple):
    """`claims` has, for each text, the clusters found in it and where each is quoted.

    `homes` gives the cluster of each listed phrase by its `phrase_key`. `scores` has a row for
    each text and a column for each cluster.
    """

    clusters: Mapping[str, Cluster]
    claims: Sequence[Mapping[str, Span]]
    homes: Mapping[str, str] = {}
    scores: pd.DataFrame = pd.DataFrame()


def plain_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower().replace("'", "").replace("’", ""))


def phrase_key(text: str, side: Side) -> str:
    return f"{side or ''}{' '.join(plain_words(text))}"


def findings_of(model: reviews.Model, texts: Sequence[str]) -> Findings:
    predictions = list(model.stream(texts))
    clusters = model.clusters().fillna({"polarity": ""})
    placed = model.phrases().dropna(subset="cluster").fillna({"polarity": ""})
    return Findings(
        {c.id: Cluster(c.label, c.polarity or None) for c in clusters.itertuples()},
        [{c: (quote.start, quote.end) for c, quote in p.evidence.items()} for p in predictions],
        {phrase_key(p.text, p.polarity): p.cluster for p in placed.itertuples()},
        pd.DataFrame([p.scores for p in predictions]),
    )
