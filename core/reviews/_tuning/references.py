"""What predictions are judged against. Tables are reviews by clusters: True, False or unknown."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import pandas as pd

from core.reviews._data.corpus import Review
from core.reviews._data.phrases import phrase_id
from core.reviews._model import Model

LISTS = "authors' lists"
MINED = "mined phrases"
LABELS = "annotators' labels"

_FEWEST_TO_MATCH = 3
_LEAST_GAIN_TO_MATCH = 0.5
_MOST = 2 / 3


def listed(model: Model, reviews: Sequence[Review]) -> pd.DataFrame:
    """A review that lists nothing at all says nothing either way."""
    cluster_of = model.phrases().set_index("id")["cluster"].to_dict()
    found = {
        review.id: {cluster_of.get(phrase_id(phrase)) for phrase in review.keyphrases}
        for review in reviews
        if review.keyphrases
    }
    return _table(found, model.thresholds)


def gold(
    model: Model, reviews: Sequence[Review], lists: pd.DataFrame, labels: pd.DataFrame
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The file's gold under the annotators' labels, and in words where each column came from."""
    given = {review.id: set(review.gold) for review in reviews if review.gold is not None}
    by_name = _table(given, sorted(set().union(*given.values())))
    columns, sources = {}, {}
    names = _gold_names(model.clusters().fillna({"polarity": ""}), lists, by_name)
    for cluster in model.clusters().itertuples():
        found = {}
        if cluster.id in labels:
            found[LABELS] = labels[cluster.id]
        if name := names.get(cluster.id):
            found[f"gold label “{name}”"] = by_name[name]
        if found:
            answers = pd.concat(found.values()).dropna()
            columns[cluster.id] = answers[~answers.index.duplicated()]
            sources[cluster.id] = " and ".join(found)
    return pd.DataFrame(columns, dtype="boolean"), sources


def _gold_names(
    clusters: pd.DataFrame, lists: pd.DataFrame, by_name: pd.DataFrame
) -> dict[str, str]:
    """A gold label judges one cluster: the one with most of its mentions, or its namesake.

    A cluster that is a small part of a label would be tuned to claim the whole label's reviews.
    """
    namesakes: dict[str, str] = {}
    parts: dict[str, dict[str, int]] = defaultdict(dict)
    for cluster, label, polarity in clusters[["id", "label", "polarity"]].to_numpy():
        opposite = {"+": ("-", "−"), "-": ("+",)}.get(polarity, ())
        names = [name for name in by_name if not name.endswith(opposite)]
        for name in names:
            if name.casefold().removesuffix(polarity) == label.casefold().removesuffix(polarity):
                namesakes[name] = cluster
        listing = by_name.loc[by_name.index.intersection(lists.index[lists[cluster]]), names]
        if listing.size:
            # How much of the way from its usual share to certainty. The 1 discounts a few reviews.
            usual = by_name[names].mean()
            gain = (listing.sum() - usual * len(listing)) / ((1 - usual) * len(listing) + 1)
            if gain.max() >= _LEAST_GAIN_TO_MATCH:
                parts[gain.idxmax()][cluster] = len(listing)
    found = {}
    for name in by_name:
        sizes = parts[name]
        largest = max(sizes, key=sizes.__getitem__, default="")
        if sizes.get(largest, 0) >= max(_FEWEST_TO_MATCH, _MOST * sum(sizes.values())):
            found[largest] = name
    # A label may happen to be the name of one small part of it.
    named = {
        c: name for name, c in namesakes.items() if c not in parts[name] or found.get(c) == name
    }
    return {c: name for c, name in found.items() if name not in named.values()} | named


def _table(found: dict[str, set[str]], columns: Iterable[str]) -> pd.DataFrame:
    table = {column: [column in names for names in found.values()] for column in columns}
    return pd.DataFrame(table, index=list(found), dtype="boolean")
