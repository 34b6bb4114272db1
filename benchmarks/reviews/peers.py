"""Pipelines of well-known parts that do Gistbench's job, with Gistbench's advantages.

Each takes as many clusters a side as it is allowed, and gives its findings at several thresholds,
of which the benchmark reports the best.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.reviews.findings import Cluster, Findings, Side, Span, phrase_key
from benchmarks.reviews.grouping import Grouping
from benchmarks.reviews.vectors import embed
from core import reviews

_TIMES_THE_LISTED_RATE = (1.5, 1.0, 2.0)  # the first is the rule of the method `phrases`
_CLAIMS_A_UNIT = (0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
CLAUSE = re.compile(r"\w.*?(?=[.!?;\n]|,? (?:but|however|although|aber|pero) |$)", re.IGNORECASE)
WHOLE_REVIEW = re.compile(r"\w.*", re.DOTALL)
_HIGHEST_UNHAPPY_RATING = 3
_PHRASES_FOR_SIDES = 2000  # of each of two corpora


def from_lists(
    grouping: Grouping, training: reviews.Corpus, texts: Sequence[str], allowed: Mapping[Side, int]
) -> Iterator[Findings]:
    """Group each side's phrases, and learn each group from its reviews by TF-IDF regression."""
    listed = [{phrase_key(*phrase) for phrase in review.keyphrases} for review in training]
    clusters: dict[str, Cluster] = {}
    homes: dict[str, str] = {}
    for side, count in allowed.items():
        phrases = {phrase_key(*p): p.text for r in training for p in r.keyphrases if p[1] == side}
        fits, labels = grouping(list(phrases.values()), count, "en")
        for key, row in zip(phrases, fits, strict=True):
            if row.any():
                group = row.argmax()
                homes[key] = f"{side}{group}"
                clusters[homes[key]] = Cluster(labels[group], side)

    held = [{homes.get(key) for key in keys} for keys in listed]
    positives = pd.DataFrame({c: [c in found for found in held] for c in clusters})
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    known, unseen = words.fit_transform(r.text for r in training), words.transform(texts)
    learner = LogisticRegression(class_weight="balanced", solver="liblinear")
    scores = pd.DataFrame(
        {c: learner.fit(known, positives[c]).predict_proba(unseen)[:, 1] for c in clusters}
    )
    for times in _TIMES_THE_LISTED_RATE:
        said = scores.rank(ascending=False, pct=True) <= times * positives.mean()
        claims = [dict.fromkeys(said.columns[row], (0, 0)) for row in said.to_numpy()]
        yield Findings(clusters, claims, homes, scores)


def from_text(
    grouping: Grouping,
    corpus: reviews.Corpus,
    allowed: Mapping[Side, int],
    unit: re.Pattern[str],
    language: str,
    data: Path,
) -> Iterator[Findings]:
    """Cut the reviews into units, give each a side, and group each side's units."""
    units = pd.DataFrame(
        [
            (number, match.span(), match[0])
            for number, review in enumerate(corpus)
            for match in unit.finditer(review.text)
        ],
        columns=["review", "span", "text"],
    )
    sides = np.array(_sides(corpus, units, language, data))
    clusters: dict[str, Cluster] = {}
    parts = []
    for side, count in allowed.items():
        own = units[sides == side]
        fits, labels = grouping(own["text"].tolist(), count, language)
        clusters |= {f"{side}{group}": Cluster(label, side) for group, label in enumerate(labels)}
        rows, groups = np.nonzero(fits > 0)
        ranks = pd.Series(fits[rows, groups]).rank(ascending=False).to_numpy() / len(own)
        parts.append(own.iloc[rows].assign(cluster=[f"{side}{g}" for g in groups], place=ranks))
    candidates = pd.concat(parts).sort_values("place", ascending=False)  # the best quote last
    for most in _CLAIMS_A_UNIT:
        claims: list[dict[str, Span]] = [{} for _ in corpus]
        for claim in candidates[candidates["place"] <= most].itertuples():
            claims[claim.review][claim.cluster] = claim.span
        yield Findings(clusters, claims)


def _sides(corpus: reviews.Corpus, units: pd.DataFrame, language: str, data: Path) -> list[str]:
    """As the user said, or by the review's rating, or else by the unit's vector."""
    if corpus.side:
        return ["+" if corpus.side == "pros" else "-"] * len(units)
    if "rating" in corpus.columns:
        ratings = (corpus.reviews[number].rating or 0 for number in units["review"])
        return ["+" if rating > _HIGHEST_UNHAPPY_RATING else "-" for rating in ratings]
    return list(_side_classifier(data, language).predict(embed(units["text"].tolist(), language)))


@cache
def _side_classifier(data: Path, language: str) -> Any:
    phrases: list[reviews.Keyphrase] = []
    for name in ("phones", "employers"):
        corpus = reviews.read(data / "reviews" / name / "train.jsonl")
        phrases += list(dict.fromkeys(p for r in corpus for p in r.keyphrases))[:_PHRASES_FOR_SIDES]
    vectors = embed([phrase.text for phrase in phrases], language)
    learner = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=500))
    return learner.fit(vectors, [phrase.polarity for phrase in phrases])
