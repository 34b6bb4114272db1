"""Where each review shows each property: in its text, in its author's lists, or in both."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import pandas as pd

from core._progress import Progress, silent
from core.reviews._data.arrays import NOWHERE, Floats, Integers
from core.reviews._data.corpus import Keyphrase, Review
from core.reviews._data.phrases import phrase_id
from core.reviews._prediction.predictor import Batch, Reviews
from core.reviews._summary.predictor import Predictor
from core.reviews._summary.quoting import Quotability

_MEMBER = 2.0  # above any threshold: the phrase is in the cluster
_MOST_PHRASES_REMEMBERED = 200_000


@dataclass(frozen=True, eq=False)
class ScoredBatch:
    """A batch of reviews as scored, whatever the thresholds."""

    batch: Batch
    phrase_scores: Floats  # (reviews, clusters): how surely a listed phrase names the property
    phrases: Integers  # (reviews, clusters): which of the review's phrases that is

    def mentions(self, predictor: Predictor, *, lists: bool = True) -> pd.DataFrame:
        """A row for each property of each review, with its evidence.

        `row` counts the batch's reviews, and `column` the clusters. Quotes that read the same have
        one `wording`. The best has the highest `merit`: it is sure and quotable, and the author's
        list confirms it.
        """
        reviews, texts, scores, spans = self.batch
        thresholds = np.array(list(predictor.thresholds.values()))
        has_body = np.array([bool(review.text.strip()) for review in reviews])[:, None]
        listed = (self.phrase_scores >= np.maximum(thresholds, 1e-9)) & lists
        # Without a body, the model's own scores come from the lists, and are the rougher count.
        scored = (scores >= thresholds) & (has_body | (not lists))
        rows, columns = np.nonzero(scored | listed)
        found, places = scored[rows, columns], spans[rows, columns]
        in_text = found & has_body[rows, 0] & (places[:, 1] > 0)
        quoted = found & ((places[:, 1] > 0) | ~listed[rows, columns])
        cells = (rows, quoted, places[:, 0], places[:, 1], self.phrases[rows, columns])
        evidence = [
            texts[row][start:end] if is_quoted else reviews[row].keyphrases[phrase].text
            for row, is_quoted, start, end, phrase in zip(*(c.tolist() for c in cells), strict=True)
        ]
        clusters = predictor.clusters()
        judges = list(map(Quotability, clusters["label"], clusters["polarity"]))
        quotes = zip(columns.tolist(), evidence, strict=True)
        merit = np.array([judges[column].of(quote) for column, quote in quotes])
        merit += in_text * scores[rows, columns] + listed[rows, columns] / 2
        return pd.DataFrame(
            {
                "row": rows,
                "column": columns.astype(np.int16),
                "merit": merit.astype(np.float32),
                "review": pd.array([review.id for review in reviews], dtype="str")[rows],
                "evidence": pd.array(evidence, dtype="str"),
                "wording": np.array(
                    [crc32(q.lower().encode(errors="replace")) for q in evidence], np.uint32
                ),
                "start": np.where(in_text, places[:, 0], NOWHERE).astype(np.int32),
            }
        )


def score(
    predictor: Predictor,
    reviews: Reviews,
    *,
    lists: bool = True,
    progress: Progress | None = None,
) -> Iterator[ScoredBatch]:
    listed = _ListedPhrases(predictor)
    for batch in predictor._batches(reviews, progress=progress):
        yield ScoredBatch(batch, *listed.scores(batch.reviews, lists))


class _ListedPhrases:
    """The cluster of each listed phrase. One that the model never saw is scored like a text."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        clusters, phrases = predictor.clusters(), predictor.phrases()
        self._polarities = clusters["polarity"].fillna("").to_numpy(str)
        columns = pd.Index(clusters["id"]).get_indexer(phrases["cluster"])
        self._trained = dict(zip(phrases["id"], columns.tolist(), strict=True))
        self._seen: dict[Keyphrase, tuple[int, float]] = {}

    def scores(self, reviews: Sequence[Review], wanted: bool) -> tuple[Floats, Integers]:
        shape = (len(reviews), len(self._polarities))
        scores, places = np.zeros(shape, np.float32), np.zeros(shape, np.int32)
        if wanted:
            self._place(phrase for review in reviews for phrase in review.keyphrases)
            for row, review in enumerate(reviews):
                for place, phrase in enumerate(review.keyphrases):
                    column, score = self._seen[phrase]
                    if column != NOWHERE and score > scores[row, column]:
                        scores[row, column], places[row, column] = score, place
        return scores, places

    def _place(self, phrases: Iterable[Keyphrase]) -> None:
        if len(self._seen) > _MOST_PHRASES_REMEMBERED:
            self._seen.clear()
        new = []
        for phrase in dict.fromkeys(p for p in phrases if p not in self._seen):
            if (column := self._trained.get(phrase_id(phrase))) is None:
                new.append(Review("", "", (phrase,)))
            else:
                self._seen[phrase] = column, _MEMBER
        for batch in self._predictor._batches(new, progress=silent):
            unseen = [review.keyphrases[0] for review in batch.reviews]
            own = np.array([phrase.polarity or "" for phrase in unseen])[:, None]
            fitting = (own == self._polarities) | (own == "") | (self._polarities == "")
            scores = batch.scores * fitting
            best = zip(scores.argmax(axis=1).tolist(), scores.max(axis=1).tolist(), strict=True)
            self._seen.update(zip(unseen, best, strict=True))
