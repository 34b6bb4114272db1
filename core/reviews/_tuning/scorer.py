"""A model's scores, remembered, so that one more label costs one more review."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core._progress import Progress
from core.reviews._data.arrays import Floats, Integers
from core.reviews._data.clauses import text_of
from core.reviews._data.corpus import Review
from core.reviews._data.properties import LOWEST_THRESHOLD
from core.reviews._model import Model


@dataclass(frozen=True, eq=False)
class Scored:
    scores: pd.DataFrame  # reviews by clusters
    texts: Mapping[str, str]
    spans: Mapping[str, Integers]  # for each cluster, the start and end of the best clause

    def evidence(self, review: str, cluster: str) -> str:
        start, end = self.spans[review][self.scores.columns.get_loc(cluster)]
        return self.texts[review][start:end]


class Scorer:
    """For the reviews of one corpus, as it knows them by their ids."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._known: dict[str, tuple[Floats, Integers]] = {}

    def score(self, reviews: Sequence[Review], progress: Progress | None) -> Scored:
        if new := [review for review in reviews if review.id not in self._known]:
            for batch in self.model._batches(new, progress=progress):
                rows = zip(batch.reviews, batch.scores, batch.spans, strict=True)
                self._known.update({review.id: (scores, spans) for review, scores, spans in rows})
        texts, clusters = {r.id: text_of(r) for r in reviews}, list(self.model.thresholds)
        scores = np.array([self._known[review][0] for review in texts], dtype=float)
        scores[scores < LOWEST_THRESHOLD] = 0  # no threshold that a model takes tells them apart
        return Scored(
            pd.DataFrame(scores.reshape(len(texts), len(clusters)), list(texts), clusters),
            texts,
            {review: self._known[review][1] for review in texts},
        )
