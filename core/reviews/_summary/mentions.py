"""Every mention in a corpus, as a table of quotes."""

import numpy as np
import pandas as pd

from core.reviews._data.corpus import Corpus
from core.reviews._summary.shares import with_places
from core.reviews._summary.tally import UNNAMED


def mention_table(
    corpus: Corpus,
    mentions: pd.DataFrame,
    properties: pd.DataFrame,
    column: int | None,
    product: str | None,
) -> pd.DataFrame:
    found = mentions if column is None else mentions[mentions["column"] == column]
    found = found.assign(
        product=pd.array([corpus.reviews[row].product for row in found["row"]], dtype="str")
    )
    if product is not None:
        found = found[found["product"].fillna(UNNAMED) == product]
    if column is not None:
        found = _best_first(found)
    found = found.reset_index(drop=True)
    named = properties[["cluster", "label", "polarity", "kind"]].take(found["column"])
    return with_places(found[["review", "product"]].join(named.reset_index(drop=True)), found)


def _best_first(mentions: pd.DataFrame) -> pd.DataFrame:
    ranked = mentions.sort_values("merit", ascending=False, kind="stable")
    # Stock sentences recur, and a page of one sentence shows little.
    return ranked.take(np.argsort(ranked["wording"].duplicated(), kind="stable"))
