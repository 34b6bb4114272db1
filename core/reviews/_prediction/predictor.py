"""Applying a fitted model to reviews, a batch at a time, and showing both as tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from typing import NamedTuple

import numpy as np
import pandas as pd

from core._errors import InputError, notes_as_html
from core._progress import Progress
from core.reviews._data.arrays import NOWHERE, Flags, Floats, Integers, dense
from core.reviews._data.clauses import in_batches, text_of
from core.reviews._data.corpus import Review
from core.reviews._data.properties import Properties
from core.reviews._methods.fitted import Fitted, Reader, Reading
from core.text.tokens import word_tokens

Reviews = Iterable[Review | str] | Review | str

_FAINTEST_WORD = 0.2
_FEWEST_FOR_TSNE = 10
_PHRASES_IN_A_NOTEBOOK = 5


class Evidence(NamedTuple):
    """A clause, and where it starts and ends in the review's `full_text`."""

    text: str
    start: int
    end: int


class Prediction(NamedTuple):
    """`properties` are cluster ids, the likeliest first, and each has its `evidence`."""

    review: Review
    properties: tuple[str, ...]
    scores: Mapping[str, float]
    evidence: Mapping[str, Evidence]


class Batch(NamedTuple):
    reviews: Sequence[Review]
    texts: Sequence[str]
    scores: Floats  # (reviews, clusters)
    spans: Integers  # (reviews, clusters, 2): the best clause, or (0, 0) where none supports
    sentences: Integers  # as `spans`: the clause with the rest of its sentence
    clarity: Floats  # as `scores`: how plainly that clause says it
    unread: Flags  # the reviews in a language that the model does not know

    def predictions(self, ids: Sequence[str], thresholds: Floats) -> Iterator[Prediction]:
        for review, text, scores, spans, *_ in zip(*self, strict=True):
            found = np.flatnonzero(scores >= thresholds)
            found = found[np.argsort(-scores[found], kind="stable")]
            evidence = {
                ids[cluster]: Evidence(text[start:end], start, end)
                for cluster, (start, end) in zip(found.tolist(), spans[found].tolist(), strict=True)
            }
            by_id = dict(zip(ids, scores.tolist(), strict=True))
            yield Prediction(review, tuple(evidence), by_id, evidence)


def read_batches(reader: Reader, reviews: Reviews, progress: Progress) -> Iterator[Batch]:
    """The results do not depend on the thresholds."""
    reviews = [reviews] if isinstance(reviews, str | Review) else reviews
    done, total = 0, len(reviews) if isinstance(reviews, Sized) else None
    progress("Reading the reviews", done, total)
    for batch in in_batches(as_reviews(reviews)):
        yield _with_best_clauses(batch, reader.read(batch))
        done += len(batch)
        progress("Reading the reviews", done, total)


def _with_best_clauses(reviews: Sequence[Review], reading: Reading) -> Batch:
    support = reading.support if reading.clarity is None else reading.clarity
    sizes, scores = reading.sizes, reading.scores.astype(np.float32)
    firsts, nowhere = np.cumsum(sizes) - sizes, len(support)
    best, clarity = np.full(scores.shape, nowhere), np.zeros_like(scores)
    for size in np.unique(sizes[sizes > 0]):
        rows = np.flatnonzero(sizes == size)
        clauses = support[firsts[rows] + np.arange(size)[:, None]]
        # Maxima along the first axis are several times as fast as `argmax`.
        most, countdown = clauses.max(axis=0), np.arange(size, 0, -1, dtype=np.int32)
        places = size - ((clauses == most) * countdown[:, None, None]).max(axis=0)
        best[rows], clarity[rows] = np.where(most > 0, firsts[rows, None] + places, nowhere), most
    quoted = reading.spans if reading.sentences is None else reading.sentences
    spans, sentences = (
        np.vstack([each, [0, 0]], dtype=np.int32).take(best, axis=0)
        for each in (reading.spans, quoted)
    )
    unread = np.zeros(len(reviews), dtype=bool) if reading.unread is None else reading.unread
    return Batch(reviews, list(map(text_of, reviews)), scores, spans, sentences, clarity, unread)


def as_reviews(reviews: Reviews) -> Iterator[Review]:
    reviews = [reviews] if isinstance(reviews, str | Review) else reviews
    for number, given in enumerate(reviews, 1):
        if not isinstance(given, Review | str):
            raise InputError(f"Item {number} is {given!r}. Give texts, or reviews as read.")
        yield Review(str(number), given) if isinstance(given, str) else given


def phrase_table(fitted: Fitted) -> pd.DataFrame:
    properties = fitted.properties
    ids = np.array([*properties.ids, None])
    return fitted.phrases.to_frame(np.arange(len(fitted.phrases))).assign(
        cluster=pd.array(ids[properties.cluster_of], dtype="str"),
        confidence=properties.confidence.astype(float),
    )


def cluster_table(properties: Properties, reader: Reader, phrases: pd.DataFrame) -> pd.DataFrame:
    groups = phrases.assign(sure=phrases["confidence"] * phrases["count"]).groupby("cluster")
    totals = groups.agg(
        polarity=("polarity", "first"),
        mentions=("count", "sum"),
        phrases=("count", "size"),
        sure=("sure", "sum"),
    ).loc[list(properties.ids)]
    aspects = zip(properties.aspects, reader.aspects() or properties.labels, strict=True)
    table = totals.assign(
        id=totals.index,
        label=list(properties.labels),
        aspect=[own or usual for own, usual in aspects],
        confidence=totals["sure"] / totals["mentions"],
        top_words=list(reader.top_words()),
        kind=pd.array(properties.kinds, dtype="str"),
    )
    shown = ["id", "label", "polarity", "aspect", "mentions", "phrases", "confidence", "top_words"]
    return table[[*shown, "kind"]].reset_index(drop=True)


def similarity_table(fitted: Fitted, phrase_ids: Iterable[str]) -> pd.DataFrame:
    rows = np.array([fitted.phrases.row_of(name) for name in phrase_ids], dtype=np.intp)
    vectors, table = fitted.scorer.vectors(rows), fitted.phrases.to_frame(rows)
    likeness = dense(vectors @ vectors.T).clip(0, 1).astype(float)
    signs = fitted.phrases.signs[rows]
    likeness *= signs[:, None] == signs  # the chains never weigh a pro against a con
    np.fill_diagonal(likeness, 1)
    names = (table["polarity"].fillna("") + " " + table["text"]).str.strip().tolist()
    return pd.DataFrame(likeness, index=names, columns=names)


def map_table(fitted: Fitted, phrases: pd.DataFrame, most: int) -> pd.DataFrame:
    from sklearn.manifold import TSNE  # slow to import
    from threadpoolctl import threadpool_limits

    rows = np.flatnonzero(fitted.properties.cluster_of != NOWHERE)[: max(most, 1)]
    vectors = fitted.scorer.vectors(rows)
    cluster_of = fitted.properties.cluster_of[rows]
    # Phrases of one form would lie on one spot, and a cluster's own are drawn a little together.
    distances = (
        1.05 - dense(vectors @ vectors.T) + 0.2 * (cluster_of[:, None] != cluster_of)
    ).clip(0)
    np.fill_diagonal(distances, 0)
    if len(rows) < _FEWEST_FOR_TSNE:
        angles = 2 * np.pi * np.argsort(np.argsort(cluster_of)) / len(rows)
        places = np.column_stack([np.cos(angles), np.sin(angles)])
    else:
        perplexity = min(20.0, len(rows) / 4)
        layout = TSNE(
            metric="precomputed", init="random", perplexity=perplexity, max_iter=400, random_state=0
        )
        with threadpool_limits(1):
            places = layout.fit_transform(distances).astype(float)
    return phrases.iloc[rows].assign(x=places[:, 0], y=places[:, 1]).reset_index(drop=True)


def prediction_table(predictions: Iterable[Prediction], clusters: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (found.review.id, found.review.product, cluster, found.scores[cluster], *evidence)
        for found in predictions
        for cluster, evidence in found.evidence.items()
    ]
    kinds = dict.fromkeys(["review", "product", "cluster"], "str")
    kinds |= {"score": "float", "evidence": "str", "start": "int", "end": "int"}
    table = pd.DataFrame(rows, columns=list(kinds)).astype(kinds)
    for place, column in enumerate(["label", "polarity"], 3):
        table.insert(place, column, table["cluster"].map(clusters.set_index("id")[column]))
    return table.assign(kind=table["cluster"].map(clusters.set_index("id")["kind"]))


def word_table(fitted: Fitted, reader: Reader, text: str) -> pd.DataFrame:
    """A word takes the property that its clause supports and that it says most for."""
    tokens, (scores, _, spans, support, *_) = word_tokens(text), reader.read([Review("", text)])
    weights = np.zeros((len(tokens), support.shape[1]))
    if len(support):
        found = scores[0] >= fitted.properties.thresholds
        strength = found * support / (support.max(axis=0) + 1e-12)
        lowered = [token.text.lower().replace("’", "'") for token in tokens]
        clause_of = np.searchsorted(spans[:, 0], [token.start for token in tokens], "right") - 1
        weights = strength[clause_of] * reader.word_shares(lowered)
    best = weights.max(axis=1, initial=0)
    ids = np.array(fitted.properties.ids, dtype=object)[weights.argmax(axis=1)]
    table = pd.DataFrame(tokens, columns=["word", "start", "end"])
    return table.assign(
        cluster=pd.array(np.where(best >= _FAINTEST_WORD, ids, None), dtype="str"),
        weight=np.where(best >= _FAINTEST_WORD, best, 0.0),
    )


def model_html(fitted: Fitted, clusters: pd.DataFrame, phrases: pd.DataFrame) -> str:
    first = phrases.groupby("cluster")["text"].agg(lambda t: "; ".join(t[:_PHRASES_IN_A_NOTEBOOK]))
    shown = clusters[["id", "polarity", "label", "aspect", "mentions"]]
    return "".join(
        [
            f"<p><b>{len(clusters)} properties</b> by the method {fitted.method}</p>",
            shown.assign(phrases=shown["id"].map(first)).to_html(index=False, na_rep=""),
            notes_as_html(fitted.warnings, fitted.sampling.message),
        ]
    )
