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
    each text and a column for each cluster. `quoted` has the texts that a cluster's lead quotes
    are from, by their places.
    """

    clusters: Mapping[str, Cluster]
    claims: Sequence[Mapping[str, Span]]
    homes: Mapping[str, str] = {}
    scores: pd.DataFrame = pd.DataFrame()
    quoted: Mapping[str, Sequence[int]] = {}


def plain_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower().replace("'", "").replace("’", ""))


def phrase_key(text: str, side: Side) -> str:
    return f"{side or ''}{' '.join(plain_words(text))}"


def findings_of(model: reviews.Model, texts: Sequence[str]) -> Findings:
    """General praise and blame is no property, so it is left out."""
    predictions = list(model.stream(texts))
    table = model.clusters().query("kind != 'general'").fillna({"polarity": ""})
    clusters = {c.id: Cluster(c.label, c.polarity or None) for c in table.itertuples()}
    phrases = model.phrases().fillna({"polarity": ""}).itertuples()
    return Findings(
        clusters,
        [
            {c: (q.start, q.end) for c, q in p.evidence.items() if c in clusters}
            for p in predictions
        ],
        {phrase_key(p.text, p.polarity): p.cluster for p in phrases if p.cluster in clusters},
        pd.DataFrame([p.scores for p in predictions], columns=list(clusters)),
    )


def as_reported(model: reviews.Model, texts: Sequence[str]) -> Findings:
    """With the quotes of the texts' summary, and the clusters in its order."""
    found = findings_of(model, texts)
    summary = model.summarize([reviews.Review(str(n), text) for n, text in enumerate(texts)])
    shown = [c for c in summary.properties()["cluster"] if c in found.clusters]
    quotes = summary.evidence().groupby("cluster")["review"]
    return found._replace(
        clusters={cluster: found.clusters[cluster] for cluster in [*shown, *found.clusters]},
        quoted={cluster: list(map(int, places)) for cluster, places in quotes},
    )
