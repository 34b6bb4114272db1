"""Where each review shows each property: in its text, in its author's lists, or in both.

`match_batches` does that for a file of any size, on every core.
"""

import gc
import signal
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from multiprocessing import current_process
from typing import Protocol
from zlib import crc32

import numpy as np
import pandas as pd

from core._progress import Progress, available_cores, silent
from core.reviews._data.arrays import NOWHERE, Flags, Floats, Integers, owners, true_cells
from core.reviews._data.clauses import listed_clauses
from core.reviews._data.corpus import Keyphrase, Polarity, Review
from core.reviews._data.phrases import SIGNS
from core.reviews._data.properties import OwnProperty, own_table
from core.reviews._methods.clauses.matcher import Matcher
from core.reviews._prediction.adaptation import Adaptation, Adapted
from core.reviews._prediction.own_clauses import ALIKE, ClauseIndex, with_own
from core.reviews._prediction.predictor import Batch, Reviews
from core.reviews._summary.checks import Ranking
from core.text.masking import masked
from core.text.tokens import word_count

_DESCRIPTION = ["id", "label", "polarity", "aspect", "kind"]

_MEMBER = 2.0  # above any threshold: the phrase is in the cluster
_ABOVE_ZERO = 1e-9
_LONG_QUOTE = 1500  # characters, at which a quote counts for half
_MOST_PHRASES_REMEMBERED = 200_000

_BATCHES_ALONE = 24  # on two cores, so many are read sooner without starting processes
_MOST_WORKERS = 3  # one process reads the file, and cannot keep more of them busy
# More than the waiting batches hold. Otherwise they age, and set off a search of all memory.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# Or glibc gives each batch's memory back to the system, which must then clear it for the next.
_KEEPING_MEMORY = dict.fromkeys(["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"], str(2**28))

_Row = tuple[str, str, str, list[tuple[str, Polarity]]]


class Predictor(Protocol):
    @property
    def thresholds(self) -> dict[str, float]: ...

    @property
    def warnings(self) -> tuple[str, ...]: ...

    @property
    def language(self) -> str | None: ...

    @property
    def reads_with_embeddings(self) -> bool: ...

    @property
    def own_properties(self) -> tuple[OwnProperty, ...]: ...

    @property
    def _own_encoder(self) -> Matcher | None: ...

    @property
    def _lacks_encoder(self) -> bool: ...

    @property
    def _adaptation(self) -> Adaptation: ...

    def clusters(self) -> pd.DataFrame: ...

    def phrases(self) -> pd.DataFrame: ...

    def _batches(self, reviews: Reviews, progress: Progress | None = None) -> Iterator[Batch]: ...


def all_properties(predictor: Predictor) -> pd.DataFrame:
    """The clusters, general ones too, and then the user's own properties."""
    tables = [predictor.clusters()[_DESCRIPTION], own_table(predictor.own_properties)]
    return pd.concat(tables, ignore_index=True).rename(columns={"id": "cluster"})


def counted_properties(predictor: Predictor) -> pd.DataFrame:
    """A summary's columns. Praise or blame of the whole is no property."""
    table = all_properties(predictor)
    return table[table["kind"] != "general"].reset_index(drop=True)


@dataclass(frozen=True, eq=False)
class Matches:
    """`mentions` has a row for each property of each review, with its evidence.

    There `row` counts the reviews, and `column` the properties. Quotes that read the same have one
    `wording`. The best has the highest `quality`: it says the property plainly and briefly.
    `start` is NOWHERE for a quote that is not from the text.
    """

    mentions: pd.DataFrame
    predicted: Flags  # (reviews, properties): from the text alone, whatever the lists say
    general: Flags  # (reviews, 2): praise, and blame, that names no subject
    words: Integers  # in each review
    unread: Flags  # the reviews in a language that the model does not know
    ranking: Ranking

    @classmethod
    def joined(cls, parts: Sequence["Matches"]) -> "Matches":
        if len(parts) == 1:
            return parts[0]
        firsts = np.cumsum([0, *(len(part.words) for part in parts[:-1])])
        mentions = [
            part.mentions.assign(row=part.mentions["row"] + first)
            for part, first in zip(parts, firsts, strict=True)
        ]
        return cls(
            pd.concat(mentions, ignore_index=True),
            np.vstack([part.predicted for part in parts]),
            np.vstack([part.general for part in parts]),
            np.concatenate([part.words for part in parts]),
            np.concatenate([part.unread for part in parts]),
            Ranking.joined(part.ranking for part in parts),
        )

    @property
    def found(self) -> Flags:
        """(reviews, properties): whether it has a mention."""
        found = np.zeros_like(self.predicted)
        found[self.mentions["row"].to_numpy(), self.mentions["column"].to_numpy()] = True
        return found

    def of_reviews(self, kept: Flags) -> "Matches":
        mentions = self.mentions[kept[self.mentions["row"]]]
        mentions = mentions.assign(row=(np.cumsum(kept) - 1)[mentions["row"]])
        return Matches(
            mentions,
            self.predicted[kept],
            self.general[kept],
            self.words[kept],
            self.unread[kept],
            self.ranking.take(kept),
        )


@dataclass(frozen=True, eq=False)
class ScoredBatch:
    """Some reviews as scored, whatever the thresholds, labels, answers and own properties."""

    batch: Batch
    phrase_scores: Floats  # (reviews, clusters): how surely a listed phrase names the property
    phrases: Integers  # (reviews, clusters): which of the review's phrases that is
    language: str | None

    @cached_property
    def clauses(self) -> ClauseIndex:
        return ClauseIndex(self.batch.texts, self.language)

    def matches(self, predictor: Predictor, properties: pd.DataFrame, lists: bool) -> Matches:
        """`properties` are `all_properties` of the predictor."""
        whole, adaptation = self._with_own(predictor), predictor._adaptation
        adapted = (
            adaptation.apply(whole.batch, self.clauses)
            if adaptation.columns
            else Adapted.as_read(whole.batch)
        )
        reviews, texts, scores, _, spans, clarity, unread = adapted.batch
        phrase_scores, phrases = whole.phrase_scores, whole.phrases
        own = [ALIKE] * len(predictor.own_properties)
        thresholds = np.maximum([*predictor.thresholds.values(), *own], _ABOVE_ZERO)
        lengths = np.array([len(r.full_text) if r.full_text.strip() else -1 for r in reviews])
        is_written = spans[..., 1] <= lengths[:, None]
        predicted, listed = scores >= thresholds, (phrase_scores >= thresholds) & lists
        # Without a body, the model's own scores come from the lists, and are the rougher count.
        scored = predicted & (is_written | (not lists))
        # A checker who read such a review has judged its lists.
        has_body = np.array([not listed_clauses(review) for review in reviews])[:, None]
        listed &= has_body | ~adapted.refused
        scored[:, adaptation.columns] |= scores[:, adaptation.columns] == 1
        counts = (properties["kind"] != "general").to_numpy()
        sides = properties["polarity"].fillna("").to_numpy(str)[:, None] == ["+", "-"]

        rows, columns = true_cells((scored | listed) & counts)
        found, places = scored[rows, columns], spans[rows, columns]
        in_text = found & is_written[rows, columns] & (places[:, 1] > 0)
        quoted = found & ((places[:, 1] > 0) | ~listed[rows, columns])
        cells = (rows, quoted, places[:, 0], places[:, 1], phrases[rows, columns])
        evidence = [
            texts[row][start:end] if is_quoted else masked(reviews[row].keyphrases[phrase].text)
            for row, is_quoted, start, end, phrase in zip(*(c.tolist() for c in cells), strict=True)
        ]
        lowered = list(map(str.lower, evidence))
        # A quote from the text comes before a listed phrase, and then the plainest and shortest.
        brevity = 1 / (1 + np.fromiter(map(len, evidence), float) / _LONG_QUOTE)
        quality = np.where(in_text, 1 + clarity[rows, columns] * brevity, brevity)
        mentions = {
            "row": rows.astype(np.int32),
            "column": (np.cumsum(counts) - 1)[columns].astype(np.int16),
            "quality": quality.astype(np.float32),
            "review": pd.array([review.id for review in reviews], dtype="str")[rows],
            "evidence": pd.array(evidence, dtype="str"),
            "wording": np.array([crc32(q.encode(errors="replace")) for q in lowered], np.uint32),
            "start": np.where(in_text, places[:, 0], NOWHERE).astype(np.int32),
        }
        written = (" ".join([r.full_text, *(p.text for p in r.keyphrases)]) for r in reviews)
        return Matches(
            pd.DataFrame(mentions),
            predicted[:, counts],
            ((scored | listed) & ~counts) @ sides,
            np.array(list(map(word_count, written))),
            unread,
            Ranking(adapted.closeness, (listed & has_body)[:, adaptation.columns], adapted.texts),
        )

    @cached_property
    def _listed(self) -> ClauseIndex:
        listed = [phrase for review in self.batch.reviews for phrase in review.keyphrases]
        signs = [SIGNS[phrase.polarity] for phrase in listed]
        return ClauseIndex([phrase.text for phrase in listed], self.language, signs)

    def _with_own(self, predictor: Predictor) -> "ScoredBatch":
        """With one more column for each of the user's own properties."""
        if not (properties := predictor.own_properties):
            return self
        encoder, listed = predictor._own_encoder, [(self.phrase_scores, self.phrases)]
        for own in properties:
            scores, _ = self._listed.best(own, encoder)
            listed.append(_best_phrases(self.batch.reviews, np.zeros(len(scores), int), scores, 1))
        batch = with_own(self.batch, self.clauses, properties, encoder)
        phrase_scores, phrases = map(np.hstack, zip(*listed, strict=True))
        return ScoredBatch(batch, phrase_scores, phrases, self.language)


def _best_phrases(
    reviews: Sequence[Review], columns: Integers, scores: Floats, width: int
) -> tuple[Floats, Integers]:
    """(reviews, columns): the score and place of the best phrase, from every phrase's column."""
    sizes = np.array([len(review.keyphrases) for review in reviews])
    rows = owners(sizes)
    places = np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[rows]
    order = np.argsort(-scores, kind="stable")
    order = order[columns[order] != NOWHERE]
    best = order[np.unique((rows * width + columns)[order], return_index=True)[1]]
    shape = (len(reviews), width)
    best_scores, best_places = np.zeros(shape, np.float32), np.zeros(shape, np.int32)
    best_scores[rows[best], columns[best]] = scores[best]
    best_places[rows[best], columns[best]] = places[best]
    return best_scores, best_places


class BatchScorer:
    """Scores texts and listed phrases. A phrase that the model never saw is scored like a text."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor, self._properties = predictor, all_properties(predictor)
        clusters, phrases = predictor.clusters(), predictor.phrases()
        self._polarities = clusters["polarity"].fillna("").to_numpy(str)
        columns = pd.Index(clusters["id"]).get_indexer(phrases["cluster"])
        self._trained = dict(zip(phrases["id"], columns.tolist(), strict=True))
        self._seen: dict[Keyphrase, tuple[int, float]] = {}

    def score(self, reviews: Sequence[Review], lists: bool) -> Iterator[ScoredBatch]:
        for batch in self.predictor._batches(reviews, silent):
            phrases = [phrase for review in batch.reviews for phrase in review.keyphrases]
            placed = self._placed(phrases) if lists else [(NOWHERE, 0.0)] * len(phrases)
            columns, scores = np.fromiter(chain.from_iterable(placed), float).reshape(-1, 2).T
            width = len(self._polarities)
            yield ScoredBatch(
                batch,
                *_best_phrases(batch.reviews, columns.astype(int), scores, width),
                self.predictor.language,
            )

    def match(self, reviews: Sequence[Review], lists: bool) -> Matches:
        scored, properties = self.score(reviews, lists), self._properties
        return Matches.joined([each.matches(self.predictor, properties, lists) for each in scored])

    def _placed(self, phrases: Sequence[Keyphrase]) -> list[tuple[int, float]]:
        """The column and the score of each."""
        if len(self._seen) > _MOST_PHRASES_REMEMBERED:
            self._seen.clear()
        new = []
        for phrase in dict.fromkeys(p for p in phrases if p not in self._seen):
            if (column := self._trained.get(phrase.id)) is None:
                new.append(Review("", "", (phrase,)))
            else:
                self._seen[phrase] = column, _MEMBER
        for batch in self.predictor._batches(new, progress=silent):
            unseen = [review.keyphrases[0] for review in batch.reviews]
            own = np.array([phrase.polarity or "" for phrase in unseen])[:, None]
            fitting = (own == self._polarities) | (own == "") | (self._polarities == "")
            scores = batch.scores * fitting
            best = zip(scores.argmax(axis=1).tolist(), scores.max(axis=1).tolist(), strict=True)
            self._seen.update(zip(unseen, best, strict=True))
        return list(map(self._seen.__getitem__, phrases))


_job: tuple[BatchScorer, bool]  # in a worker


def match_batches(
    predictor: Predictor, batches: Iterator[Sequence[Review]], lists: bool
) -> Iterator[tuple[Sequence[Review], Matches]]:
    """Each batch with its matches, in order, and the same whatever the number of cores."""
    workers = min(available_cores(), _MOST_WORKERS)
    # The encoder has threads of its own. Work on words is mostly Python, which needs processes.
    # A daemon, such as a worker of the caller's own pool, may start none.
    alone = workers == 1 or predictor.reads_with_embeddings or current_process().daemon
    first = [] if alone else list(islice(batches, _BATCHES_ALONE + 1))
    batches = chain(first, batches)
    if len(first) <= _BATCHES_ALONE:
        scorer = BatchScorer(predictor)
        yield from ((batch, scorer.match(batch, lists)) for batch in batches)
        return
    # Unlike the standard library's, its processes do not run the user's script again.
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        workers, initializer=_start, initargs=(predictor, lists), env=_ONE_THREAD | _KEEPING_MEMORY
    )
    waiting: deque[tuple[Sequence[Review], Future[Matches]]] = deque()

    def oldest() -> tuple[Sequence[Review], Matches]:
        batch, result = waiting.popleft()
        return batch, result.result()

    usual = gc.get_threshold()[0]
    gc.set_threshold(usual and _OBJECTS_BETWEEN_COLLECTIONS)
    try:
        for batch in batches:
            waiting.append((batch, pool.submit(_match, _as_tuples(batch))))
            if len(waiting) == 3 * workers:
                yield oldest()
        while waiting:
            yield oldest()
    finally:
        if usual != _OBJECTS_BETWEEN_COLLECTIONS:  # or another thread's summary will restore it
            gc.set_threshold(usual)
        pool.shutdown(kill_workers=bool(waiting))


def _as_tuples(batch: Sequence[Review]) -> list[_Row]:
    """Only what is read, and in the form that pickles fastest."""
    return [(r.id, r.title, r.text, [(p.text, p.polarity) for p in r.keyphrases]) for r in batch]


def _start(predictor: Predictor, lists: bool) -> None:
    global _job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    _job = BatchScorer(predictor), lists
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def _match(rows: list[_Row]) -> Matches:
    scorer, lists = _job
    batch = [
        Review(id_, text, tuple(map(Keyphrase._make, listed)), title=title)
        for id_, title, text, listed in rows
    ]
    return scorer.match(batch, lists)
