"""Choosing thresholds after a fit, on reviews that the model did not learn from.

Each review is scored once. Its scores are then judged, at any threshold, against gold labels or the
authors' lists. Those references are tables of reviews by clusters: True, False or unknown.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from core._errors import InputError, notes_as_html
from core._progress import Progress, resolve_progress
from core.reviews._data.arrays import Flags, Floats, Integers
from core.reviews._data.clauses import listed_clauses, text_of
from core.reviews._data.corpus import Corpus, Review
from core.reviews._data.properties import LOWEST_THRESHOLD
from core.reviews._model import Model
from core.reviews._thresholds import LISTED_SHARE, Curve

LISTS = "authors' lists"
MINED = "mined phrases"
LABELS = "annotators' labels"
ALL = "all"

_FEWEST_TO_MATCH, _LEAST_GAIN_TO_MATCH = 3, 0.5  # for a gold label to judge a cluster
_MAJORITY = 2 / 3  # of the label's mentions, which that cluster must have
_ONE_TEST_REVIEW_IN = 3
_MOST_SAMPLED = 1000  # reviews, where the fit held out none


@dataclass(frozen=True, eq=False)
class Scored:
    scores: pd.DataFrame  # reviews by clusters
    texts: Mapping[str, str]
    spans: Mapping[str, Integers]  # for each cluster, the start and end of the best clause

    def evidence(self, review: str, cluster: str) -> str:
        start, end = self.spans[review][self.scores.columns.get_loc(cluster)]
        return self.texts[review][start:end]


class ScoreCache:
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


def _listed_reference(model: Model, reviews: Sequence[Review]) -> pd.DataFrame:
    """A review that lists nothing at all says nothing either way."""
    cluster_of = model.phrases().set_index("id")["cluster"].to_dict()
    found = {
        review.id: {cluster_of.get(phrase.id) for phrase in review.keyphrases}
        for review in reviews
        if review.keyphrases
    }
    return _table(found, model.thresholds)


def _gold_reference(
    model: Model, reviews: Sequence[Review], lists: pd.DataFrame, labels: pd.DataFrame
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The file's gold under the annotators' labels, and in words where each column came from."""
    given = {review.id: set(review.gold) for review in reviews if review.gold is not None}
    by_name = _table(given, sorted(set().union(*given.values())))
    columns, sources = {}, {}
    names = _gold_names(model.clusters().fillna({"polarity": ""}), lists, by_name)
    for cluster in model.clusters().itertuples():
        found = {}
        if cluster.id in labels:
            found[LABELS] = labels[cluster.id]
        if name := names.get(cluster.id):
            found[f"gold label “{name}”"] = by_name[name]
        if found:
            answers = pd.concat(found.values()).dropna()
            columns[cluster.id] = answers[~answers.index.duplicated()]
            sources[cluster.id] = " and ".join(found)
    return pd.DataFrame(columns, dtype="boolean"), sources


def _gold_names(
    clusters: pd.DataFrame, lists: pd.DataFrame, by_name: pd.DataFrame
) -> dict[str, str]:
    """A gold label judges one cluster: the one with most of its mentions, or its namesake.

    A cluster that is a small part of a label would be tuned to claim the whole label's reviews.
    """
    namesakes: dict[str, str] = {}
    parts: dict[str, dict[str, int]] = defaultdict(dict)
    for cluster, label, polarity in clusters[["id", "label", "polarity"]].to_numpy():
        opposite = {"+": ("-", "−"), "-": ("+",)}.get(polarity, ())
        names = [name for name in by_name if not name.endswith(opposite)]
        for name in names:
            if name.casefold().removesuffix(polarity) == label.casefold().removesuffix(polarity):
                namesakes[name] = cluster
        listing = by_name.loc[by_name.index.intersection(lists.index[lists[cluster]]), names]
        if listing.size:
            # Added value: (p(label | listed) - p(label)) / (1 - p(label)), smoothed by 1.
            usual = by_name[names].mean()
            gain = (listing.sum() - usual * len(listing)) / ((1 - usual) * len(listing) + 1)
            if gain.max() >= _LEAST_GAIN_TO_MATCH:
                parts[gain.idxmax()][cluster] = len(listing)
    found = {}
    for name in by_name:
        sizes = parts[name]
        largest = max(sizes, key=sizes.__getitem__, default="")
        if sizes.get(largest, 0) >= max(_FEWEST_TO_MATCH, _MAJORITY * sum(sizes.values())):
            found[largest] = name
    # A label may happen to be the name of one small part of it.
    named = {
        c: name for name, c in namesakes.items() if c not in parts[name] or found.get(c) == name
    }
    return {c: name for c, name in found.items() if name not in named.values()} | named


def _table(found: dict[str, set[str]], columns: Iterable[str]) -> pd.DataFrame:
    table = {column: [column in names for names in found.values()] for column in columns}
    return pd.DataFrame(table, index=list(found), dtype="boolean")


class _Counts(NamedTuple):
    reviews: int
    positives: int
    predicted: int
    right: float
    expected: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tuning:
    """Held-out reviews: two thirds to tune on, and a third that only `figures(test=True)` sees.

    A property is judged against gold labels once these give it three development reviews, and
    until then against the authors' lists.
    """

    FEWEST_POSITIVES: ClassVar = 3

    _clusters: pd.DataFrame
    _thresholds: Mapping[str, float]
    _scored: Scored
    _listed: pd.DataFrame
    _gold: pd.DataFrame
    _gold_sources: Mapping[str, str]
    _lists_source: str
    _warnings: tuple[str, ...]
    _uses_gold: bool = True
    _listed_share: float = LISTED_SHARE

    @property
    def warnings(self) -> tuple[str, ...]:
        warnings = list(self._warnings)
        if self._uses_gold and (waiting := len(self._gold_sources) - len(self._enough_gold)):
            warnings.append(
                f"Properties with too few gold labels to use yet: {waiting}. Each needs "
                f"{self.FEWEST_POSITIVES} development reviews that have it. Label more reviews."
            )
        lacking = sum(not self.has_gold(cluster) for cluster in self._thresholds)
        if lacking and self._lists_source == MINED:
            warnings.append(
                f"{lacking} of the {len(self._thresholds)} properties have nothing to be judged "
                "against but the phrases that the model itself took from the text. Their figures "
                "say little, and they are not tuned automatically. Label some reviews."
            )
        elif lacking:
            which = f"{lacking} of the {len(self._thresholds)} properties are"
            warnings.append(
                f"{'Every property is' if lacking == len(self._thresholds) else which} judged "
                f"against the {self._lists_source}, which are incomplete. Each listed review "
                f"counts as {1 / self._listed_share:.2g} true ones, so the figures are estimates."
            )
        return tuple(warnings)

    @property
    def listed_share(self) -> float:
        return self._listed_share

    @property
    def gold_sources(self) -> dict[str, str]:
        """For each cluster that has any gold labels, where they are from."""
        return dict(self._gold_sources)

    def with_reference(self, *, gold: bool = True, listed_share: float = LISTED_SHARE) -> "Tuning":
        """`gold=False` uses the lists alone. Authors are taken to list `listed_share` of it all."""
        if not 0 < listed_share <= 1:
            raise InputError(f"listed_share is {listed_share}. Give a share above 0, up to 1.")
        return replace(self, _uses_gold=gold, _listed_share=listed_share)

    def best(self, *, precision: float | None = None) -> dict[str, float]:
        """The thresholds for the best F1, or for the best recall at `precision` or above.

        A property is left out if it has under three development reviews, or cannot be that precise,
        or has only the model's own mined phrases to go by. F1 is never bought with a share of the
        reviews that is further from the known one.
        """
        if precision is not None and not 0 < precision <= 1:
            raise InputError(f"precision is {precision}. Give a share above 0, up to 1.")
        best = {}
        for cluster in self._clusters.index:
            scores, positive = self._judged(cluster)
            if positive.sum() >= self.FEWEST_POSITIVES and self._source(cluster) != MINED:
                curve = self._curve(cluster, scores, positive)
                now = (scores >= self._thresholds[cluster]).sum()
                found = curve.best_f1(now) if precision is None else curve.for_precision(precision)
                if found is not None:
                    best[cluster] = max(found, LOWEST_THRESHOLD)
        return best

    def curve(self, cluster: str) -> pd.DataFrame:
        """Precision, recall and F1 on the development reviews, with each score as the threshold."""
        scores, positive = self._judged(cluster)
        curve = self._curve(cluster, scores, positive)
        table = pd.DataFrame({"threshold": np.unique(scores)[::-1], "predicted": curve.predicted})
        table = table.assign(precision=curve.precision, recall=curve.recall, f1=curve.f1)
        return table.astype({"predicted": int}).head(None if curve.expected else 0)

    def figures(
        self,
        thresholds: Mapping[str, float] | None = None,
        *,
        test: bool = False,
        only: Iterable[str] | None = None,
    ) -> pd.DataFrame:
        """A row for each cluster id, or `only` some, and their micro-average as "all".

        `thresholds` stand in for the model's. A figure that would divide by zero is missing.
        """
        chosen = {**self._thresholds, **(thresholds or {})}
        chosen = chosen if only is None else {cluster: chosen[cluster] for cluster in only}
        counts = pd.DataFrame([self._count(c, chosen[c], test) for c in chosen], list(chosen))
        counts.loc[ALL] = counts.sum().where(counts.columns != "reviews", counts["reviews"].max())
        right, predicted, expected = counts["right"], counts["predicted"], counts["expected"]
        table = self._clusters.reindex(counts.index).rename_axis("cluster")
        return table.fillna({"label": "All properties"}).assign(
            reference=pd.Series({cluster: self._source(cluster) for cluster in chosen}),
            **counts[["reviews", "positives", "predicted"]].astype(int),
            threshold=pd.Series(chosen, dtype="Float64"),
            precision=(right / predicted).astype("Float64"),
            recall=(right / expected).astype("Float64"),
            f1=(2 * right / (predicted + expected)).astype("Float64"),
        )

    def flips(self, cluster: str, old: float, new: float) -> pd.DataFrame:
        """The development reviews that gain or lose the property, the nearest to `new` first."""
        table = self.reviews(cluster)
        flipped = table[(table["score"] >= old) != (table["score"] >= new)]
        flipped = flipped[::-1] if new < old else flipped
        return flipped.assign(change="gained" if new < old else "lost").reset_index(drop=True)

    def reviews(self, cluster: str) -> pd.DataFrame:
        """The development reviews, the highest score first, with the `reference` if it has one."""
        truth, scores = self._truth(cluster), self._scored.scores[cluster]
        scores = scores[~self._is_test].sort_values(ascending=False, kind="stable")
        reviews = scores.index.tolist()
        return pd.DataFrame(
            {
                "review": reviews,
                "score": scores.to_numpy(),
                "reference": truth[scores.index].array,
                "evidence": [self._scored.evidence(review, cluster) for review in reviews],
                "text": [self._scored.texts[review] for review in reviews],
            }
        )

    @cached_property
    def _is_test(self) -> Flags:
        # By the text alone, so that no review changes sides as labels are added.
        sums = [zlib.crc32(text.encode(errors="replace")) for text in self._scored.texts.values()]
        return np.asarray(np.array(sums) % _ONE_TEST_REVIEW_IN == 0)

    @cached_property
    def _enough_gold(self) -> set[str]:
        positives = self._gold[~self._is_test].sum()
        return set(positives.index[positives >= self.FEWEST_POSITIVES])

    def has_gold(self, cluster: str) -> bool:
        return self._uses_gold and cluster in self._enough_gold

    def _source(self, cluster: str) -> str:
        return self._gold_sources[cluster] if self.has_gold(cluster) else self._lists_source

    def _truth(self, cluster: str) -> pd.Series:
        if cluster not in self._thresholds:
            raise InputError(f"There is no cluster {cluster!r}. Give an id from model.clusters().")
        return (self._gold if self.has_gold(cluster) else self._listed)[cluster]

    def _judged(self, cluster: str, test: bool = False) -> tuple[np.ndarray, np.ndarray]:
        truth = self._truth(cluster).to_numpy(float, na_value=np.nan)
        kept = ~np.isnan(truth) & (self._is_test == test)
        return self._scored.scores[cluster].to_numpy()[kept], truth[kept]

    def _curve(self, cluster: str, scores: np.ndarray, positive: np.ndarray) -> Curve:
        return Curve.of(scores, positive, 1.0 if self.has_gold(cluster) else self._listed_share)

    def _count(self, cluster: str, threshold: float, test: bool) -> _Counts:
        scores, positive = self._judged(cluster, test)
        curve, predicted = self._curve(cluster, scores, positive), int((scores >= threshold).sum())
        right = curve.right[curve.predicted == predicted].sum()
        return _Counts(len(scores), int(positive.sum()), predicted, right, curve.expected)

    def __repr__(self) -> str:
        return f"<Tuning of {len(self._clusters)} thresholds on {len(self._is_test):,} reviews>"

    def _repr_html_(self) -> str:
        table = self.figures().round(2).astype(object).fillna("").to_html()
        return f"{table}{notes_as_html(self.warnings)}"


def tune(model: Model, corpus: Corpus, *, progress: Progress | None = None) -> Tuning:
    """Score the reviews of `corpus` that were held out when `model` was fitted on it."""
    return tune_with_labels(ScoreCache(model), corpus, model.thresholds, pd.DataFrame(), progress)


def tune_with_labels(
    scorer: ScoreCache,
    corpus: Corpus,
    thresholds: Mapping[str, float],
    labels: pd.DataFrame,
    progress: Progress | None,
) -> Tuning:
    """`labels` is reviews by clusters, with gaps. It outranks the corpus's own gold."""
    model, progress = scorer.model, resolve_progress(progress)
    held_out = set(model._development_ids).intersection(review.id for review in corpus)
    corpus = model.find_phrases(corpus, progress=progress)
    # A review with no text is scored on its lists, which would give the answer away.
    written = [
        review for review in corpus if review.full_text.strip() and not listed_clauses(review)
    ]
    if not written:
        raise InputError(
            f"No review of {corpus.name} has a text, so there is nothing to tune thresholds on. "
            "Check which column is read as the text."
        )
    # With none held out, a sample will do: reading them all can take many minutes.
    sample = written[:: 1 + (len(written) - 1) // _MOST_SAMPLED]
    wanted = (held_out or {review.id for review in sample}).union(labels.index)
    chosen = [review for review in written if review.id in wanted] or sample
    listed = _listed_reference(model, written)
    gold, sources = _gold_reference(model, written, listed, labels)
    scored = scorer.score(chosen, progress)
    warnings = []
    if learnt := sum(review.id not in held_out for review in chosen):
        warnings.append(
            f"{learnt:,} of these {len(chosen):,} reviews were not held out of the fit. If the "
            "model learnt from them, the figures flatter it."
        )
    rows = scored.scores.index
    return Tuning(
        _clusters=model.clusters().set_index("id")[["label", "polarity"]],
        _thresholds=thresholds,
        _scored=scored,
        _listed=listed.reindex(rows),
        _gold=gold.reindex(rows),
        _gold_sources=sources,
        _lists_source=MINED if model.mined else LISTS,
        _warnings=tuple(warnings),
    )
