"""What predictions are judged against. Tables are reviews by clusters: True, False or unknown."""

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
    for cluster in model.clusters().fillna({"polarity": ""}).itertuples():
        found = {}
        if cluster.id in labels:
            found[LABELS] = labels[cluster.id]
        if name := _gold_name(cluster.label, cluster.polarity, lists[cluster.id], by_name):
            found[f"gold label “{name}”"] = by_name[name]
        if found:
            answers = pd.concat(found.values()).dropna()
            columns[cluster.id] = answers[~answers.index.duplicated()]
            sources[cluster.id] = " and ".join(found)
    return pd.DataFrame(columns, dtype="boolean"), sources


def _gold_name(label: str, polarity: str, lists: pd.Series, by_name: pd.DataFrame) -> str | None:
    """The gold property of a cluster's own name, or else the one that goes with listing it."""
    opposite = {"+": ("-", "−"), "-": ("+",)}.get(polarity, ())
    names = [name for name in by_name if not name.endswith(opposite)]
    for name in names:
        if name.casefold().removesuffix(polarity) == label.casefold().removesuffix(polarity):
            return str(name)
    listing = by_name.loc[by_name.index.intersection(lists.index[lists]), names]
    if len(listing) < _FEWEST_TO_MATCH or not names:
        return None
    # How much of the way from its usual share to certainty. The 1 discounts a few reviews.
    usual = by_name[names].mean()
    gain = (listing.sum() - usual * len(listing)) / ((1 - usual) * len(listing) + 1)
    return str(gain.idxmax()) if gain.max() >= _LEAST_GAIN_TO_MATCH else None


def _table(found: dict[str, set[str]], columns: Iterable[str]) -> pd.DataFrame:
    table = {column: [column in names for names in found.values()] for column in columns}
    return pd.DataFrame(table, index=list(found), dtype="boolean")
