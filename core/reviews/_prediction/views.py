"""A fitted model as tables."""

from collections.abc import Iterable
from html import escape

import numpy as np
import pandas as pd

from core.reviews._data.arrays import NOWHERE, dense
from core.reviews._data.corpus import Review
from core.reviews._data.properties import Properties
from core.reviews._methods.fitted import Fitted, Reader
from core.reviews._prediction.predictor import Prediction
from core.text.tokens import word_tokens

_FAINTEST_WORD = 0.2
_FEWEST_FOR_TSNE = 10
_PHRASES_IN_A_NOTEBOOK = 5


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
    notes = [fitted.sampling.message, *(f"⚠ {warning}" for warning in fitted.warnings)]
    return "".join(
        [
            f"<p><b>{len(clusters)} properties</b> by the method {fitted.method}</p>",
            shown.assign(phrases=shown["id"].map(first)).to_html(index=False, na_rep=""),
            *(f"<p>{escape(note)}</p>" for note in notes),
        ]
    )
