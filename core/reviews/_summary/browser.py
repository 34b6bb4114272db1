"""Every mention in a corpus, kept so that any part of it is summarized and quoted at once."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.reviews._data.corpus import Corpus
from core.reviews._summary.findings import Findings
from core.reviews._summary.summary import Summary
from core.reviews._summary.tally import UNNAMED, Tally

if TYPE_CHECKING:
    from core.reviews._model import Model


def clustering_of(model: "Model") -> Hashable:
    """Equal for two edits of one fit that give the same `Findings`. Thresholds play no part."""
    homes = pd.util.hash_pandas_object(model.phrases()["cluster"])
    return tuple(model.clusters()["id"]), int(homes.sum())


@dataclass(frozen=True, eq=False)
class Browser:
    model: "Model"
    corpus: Corpus
    mentions: pd.DataFrame  # as `Findings.mentions` gives them, with `row` counting the corpus

    @classmethod
    def of(
        cls, model: "Model", corpus: Corpus, findings: Sequence[Findings], *, lists: bool
    ) -> "Browser":
        parts, first = [], 0
        for found in findings:
            part = found.mentions(model, lists=lists)
            parts.append(part.assign(row=part["row"] + first))
            first += len(found.batch.reviews)
        return cls(model, corpus, pd.concat(parts, ignore_index=True))

    def narrowed(self, ids: Collection[str]) -> "Browser":
        kept = np.array([review.id in ids for review in self.corpus])
        mentions = self.mentions[kept[self.mentions["row"]]]
        corpus = self.corpus._with(review for review in self.corpus if review.id in ids)
        rows = (np.cumsum(kept) - 1)[mentions["row"]]
        return Browser(self.model, corpus, mentions.assign(row=rows))

    def summary(self) -> Summary:
        tally = Tally()
        tally.add(self.corpus.reviews, self.mentions)
        return Summary(self.model, tally, self.corpus.name, self.model.warnings)

    def behind(self, cluster: str, product: str | None) -> pd.DataFrame:
        """The mentions of a property, in one product's reviews or in all, the best first."""
        column = list(self.model.clusters()["id"]).index(cluster)
        found = self.mentions[self.mentions["column"] == column]
        if product is not None:
            owners = [self.corpus.reviews[row].product or UNNAMED for row in found["row"]]
            found = found[np.array(owners, dtype=object) == product]
        found = found.sort_values("merit", ascending=False, kind="stable")
        # Stock sentences recur, and a page of one sentence shows little.
        return found.take(np.argsort(found["wording"].duplicated(), kind="stable"))

    def to_frame(self) -> pd.DataFrame:
        """A row for each property of each review."""
        clusters = self.model.clusters()[["id", "label", "polarity"]].take(self.mentions["column"])
        table = clusters.rename(columns={"id": "cluster"}).reset_index(drop=True)
        table.insert(0, "review", self.mentions["review"].array)
        table.insert(1, "product", [self.corpus.reviews[r].product for r in self.mentions["row"]])
        return table.assign(evidence=self.mentions["evidence"].array)
