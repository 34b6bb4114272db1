"""Curves, figures and flips for any thresholds. Nothing here scores a review again."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from core._errors import InputError
from core.reviews._data.arrays import Flags
from core.reviews._data.properties import LOWEST_THRESHOLD
from core.reviews._thresholds import LISTED_SHARE, Curve
from core.reviews._tuning.references import MINED
from core.reviews._tuning.scorer import Scored

ALL = "all"
_ONE_TEST_REVIEW_IN = 3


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
        return "".join([table, *(f"<p>⚠ {escape(warning)}</p>" for warning in self.warnings)])
