"""Every mention in a corpus, kept so that any part of it is summarized and quoted at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.reviews._data.arrays import NOWHERE
from core.reviews._data.corpus import Corpus
from core.reviews._summary.tally import UNNAMED


@dataclass(frozen=True, eq=False)
class Mentions:
    corpus: Corpus
    table: pd.DataFrame  # as `ScoredBatch.mentions` gives them, with `row` counting the corpus

    @classmethod
    def joined(cls, corpus: Corpus, batches: Sequence[tuple[int, pd.DataFrame]]) -> "Mentions":
        """From the number of reviews in each batch, and its mentions."""
        firsts = np.cumsum([0, *(size for size, _ in batches)])
        parts = [t.assign(row=t["row"] + n) for (_, t), n in zip(batches, firsts, strict=False)]
        return cls(corpus, pd.concat(parts, ignore_index=True))

    def within(self, part: Corpus) -> "Mentions":
        """`part` is as `Corpus.filter` gives it."""
        ids = {review.id for review in part}
        kept = np.array([review.id in ids for review in self.corpus])
        table = self.table[kept[self.table["row"]]]
        return Mentions(part, table.assign(row=(np.cumsum(kept) - 1)[table["row"]]))

    def to_frame(
        self, properties: pd.DataFrame, column: int | None, product: str | None
    ) -> pd.DataFrame:
        found = self.table if column is None else self.table[self.table["column"] == column]
        owners = pd.array([self.corpus.reviews[row].product for row in found["row"]], dtype="str")
        found = found.assign(product=owners)
        if product is not None:
            found = found[found["product"].fillna(UNNAMED) == product]
        if column is not None:
            found = found.sort_values("merit", ascending=False, kind="stable")
            # Stock sentences recur, and a page of one sentence shows little.
            found = found.take(np.argsort(found["wording"].duplicated(), kind="stable"))
        found = found.reset_index(drop=True)
        named = properties[["cluster", "label", "polarity"]].take(found["column"])
        start = found["start"].astype("Int64").where(found["start"] != NOWHERE)
        table = found[["review", "product"]].join(named.reset_index(drop=True))
        return table.assign(
            evidence=found["evidence"], start=start, end=start + found["evidence"].str.len()
        )
