"""Checking findings by a stratified sample: what to ask, and the shares that the answers give.

A finding's reviews are ranked by the model as it was before any answer, so that no answer both
trains the matcher and vouches for it. Two strata hold the counted reviews, and six of doubling
size the rest. The share is estimated by multilevel regression and poststratification: a stratum's
rate follows its own answers where they are many, and otherwise its neighbours' and the other
findings'.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from typing import NamedTuple, Protocol
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betainc, expit, logit, ndtri

from core._errors import InputError
from core._progress import Progress, silent
from core.reviews._data.answers import STRATA, Answer, Question, text_key
from core.reviews._data.arrays import NOWHERE, Flags, Floats, Integers
from core.reviews._data.clauses import text_of
from core.reviews._data.corpus import Review
from core.reviews._data.properties import OWN_PREFIX
from core.reviews._prediction.adaptation import COUNTED, Answered, Locator, posterior_mode
from core.reviews._prediction.own_clauses import ClauseIndex
from core.reviews._prediction.predictor import Batch, Reviews

FIRST_PAGE = 15  # findings
A_ROUND = 20  # questions about each finding, before the next fifteen are asked about
FEWEST_ANSWERS, _NEAR = 5, 5  # a share is corrected from so many answers in so many top strata
NOT_CHECKED = "not checked"

_MOST_REVIEWS = 10_000  # of a larger file, questions come from a random part
# Past the counted reviews, where strata end. The unit is the count, or `_LEAST_UNIT` reviews.
_ENDS, _LEAST_UNIT = np.array([0, 0.5, 1.5, 3.5, 7.5, 15.5]), 5
_QUESTIONS = np.array([4, 4, 3, 4, 3, 1.4, 0.4, 0.2])  # of a round, in each stratum
_DENSITIES = _QUESTIONS / np.array([0.5, 0.5, *np.diff(_ENDS), 16])
# The prior: so many of the counted are right, and past them the rate falls as a power of the rank.
_PRECISION, _FIRST_RATE, _FALL = 0.7, 0.35, 2.0
# The variances of the log odds about that prior, and their correlation in neighbouring strata
_OWN_VARIANCE, _SHARED_VARIANCE, _CORRELATION = 1.5, 0.4, 0.85
_PLACES = np.array([0, 1, 8, 9, 10, 11, 12, 13])  # a gap, as precision says little of misses
_DRAWS = 4000
_Z = ndtri(0.975)  # standard errors on each side of a 95% interval
_PASS_MARK, _SURE, _FEWEST_TO_FAIL = 0.6, 0.9, 4


class Checkable(Protocol):
    @property
    def _locator(self) -> Locator: ...

    def _unadapted(
        self, reviews: Reviews, progress: Progress | None
    ) -> Iterator[tuple[Batch, ClauseIndex]]: ...


def require_findings(wanted: Iterable[str], known: Collection[str]) -> None:
    if unknown := [finding for finding in wanted if finding not in known]:
        ids = ", ".join(islice(known, FIRST_PAGE)) + ", …" * (len(known) > FIRST_PAGE)
        raise InputError(f"There is no finding {unknown[0]!r} to check. Give an id: {ids}")


def strata_of(closeness: Floats, population: Floats) -> Integers:
    """Where reviews of this closeness fall among those of the `population`."""
    ranked = np.append(np.sort(population)[::-1], -np.inf)
    counted = int((population >= COUNTED).sum())
    ends = counted + (max(counted, _LEAST_UNIT) * _ENDS[1:]).astype(int)
    floors = ranked[(ends - 1).clip(max=len(population))]
    middle = ranked[counted // 2 - 1] if counted > 1 else np.inf
    return np.asarray((closeness[:, None] < np.r_[middle, COUNTED, floors]).sum(axis=1), np.int8)


class SamplingFrame:
    """The reviews that questions are drawn from. `properties` are those of a summary."""

    def __init__(
        self,
        model: Checkable,
        properties: pd.DataFrame,
        reviews: Sequence[Review],
        progress: Progress | None,
    ) -> None:
        self._model, self._properties = model, properties.set_index("cluster")
        self._columns = {each: model._locator.ids.index(each) for each in properties["cluster"]}
        written = [review for review in reviews if text_of(review).strip()]
        chosen = np.sort(np.random.default_rng(0).permutation(len(written))[:_MOST_REVIEWS])
        self._reviews: list[Review] = []
        parts = []
        for batch, index in model._unadapted([written[row] for row in chosen], progress):
            self._reviews += compress(batch.reviews, ~batch.unread)
            if self._columns:
                near = model._locator.locate(batch, index, list(self._columns.values()))
                parts.append(near.closeness[~batch.unread])
        if not self._reviews:
            raise InputError("There is no review that the model can read. Give some to ask about.")
        self._keys = [text_key(text_of(review)) for review in self._reviews]
        closeness = np.vstack(parts).T if parts else ()
        self._strata = {
            finding: strata_of(each, each)
            for finding, each in zip(self._columns, closeness, strict=True)
        }

    def ranked(self) -> list[str]:
        """The findings, the commonest first."""
        return sorted(self._strata, key=lambda finding: -(self._strata[finding] < 2).sum())

    def questions(
        self,
        count: int,
        answers: Iterable[Answer],
        failed: Collection[str],
        findings: Iterable[str] | None,
        seed: int,
    ) -> list[Question]:
        """The next, after those that have `answers`. Each finding's are together."""
        if count < 1:
            raise InputError(f"{count} questions are too few. Ask for one or more.")
        done, drawn = set(), Counter[str]()
        for answer in answers:
            if (subject := (answer.finding, text_key(answer.text))) not in done:
                drawn[answer.finding] += answer.stratum is not None
                done.add(subject)
        failed = {finding for finding in failed if drawn[finding] >= A_ROUND}
        if findings is None:
            pages = self._pages(failed)
        else:
            pages = dict.fromkeys([findings] if isinstance(findings, str) else findings, 0)
            require_findings(pages, self._strata)
        turns = sorted(
            ((turn // A_ROUND + page, page, turn, place), finding, row)
            for place, (finding, page) in enumerate(pages.items())
            for turn, row in enumerate(
                islice(self._unanswered(finding, done, seed), count), drawn[finding]
            )
        )
        chosen: dict[str, list[int]] = {finding: [] for finding in pages}
        for _, finding, row in turns[:count]:
            chosen[finding].append(row)
        return self._worded({f: rows for f, rows in chosen.items() if rows}, done)

    def first_drawn(self, finding: str, answers: int) -> dict[str, int]:
        """By `text_key`, the strata of the reviews that so many answers may have reached."""
        early = islice(self._unanswered(finding, (), 0), 2 * answers)
        return {self._keys[row]: int(self._strata[finding][row]) for row in early}

    def _pages(self, failed: Collection[str]) -> dict[str, int]:
        """The user's own are on the first page. Those that failed a whole round come last."""
        ranked = sorted(self.ranked(), key=failed.__contains__)
        return {
            finding: 0 if finding.startswith(OWN_PREFIX) and finding not in failed else page
            for place, finding in enumerate(ranked)
            for page in [place // FIRST_PAGE + (finding in failed)]
        }

    def _unanswered(
        self, finding: str, done: Collection[tuple[str, str]], seed: int
    ) -> Iterator[int]:
        """At random within each stratum. The strata take turns by Sainte-Laguë's rule."""
        random = np.random.default_rng([seed, crc32(finding.encode())])
        shuffled = random.permutation(len(self._reviews))
        strata = self._strata[finding][shuffled]
        places = np.cumsum(strata[:, None] == np.arange(STRATA), axis=0)[range(len(strata)), strata]
        seen = set()
        for row in shuffled[np.argsort((places - 0.5) / _QUESTIONS[strata], kind="stable")]:
            if (key := self._keys[row]) not in seen and (finding, key) not in done:
                seen.add(key)
                yield int(row)

    def _worded(
        self, chosen: Mapping[str, Sequence[int]], done: Collection[tuple[str, str]]
    ) -> list[Question]:
        rows = sorted({row for own in chosen.values() for row in own})
        columns, locator = [self._columns[finding] for finding in chosen], self._model._locator
        read = self._model._unadapted([self._reviews[row] for row in rows], silent)
        spans = (s for each in read for s in locator.locate(*each, columns).spans[:, :, 0].tolist())
        marks, questions = dict(zip(rows, spans, strict=True)), []
        for n, (finding, own) in enumerate(chosen.items()):
            strata, about = self._strata[finding], self._properties.loc[finding]
            asked = {self._keys[row] for row in own}
            is_asked = [key in asked or (finding, key) in done for key in self._keys]
            chances = np.bincount(strata, is_asked) / np.bincount(strata).clip(min=1)
            polarity = None if pd.isna(about["polarity"]) else about["polarity"]
            # In the order of the draw, a checker could learn which stratum comes when.
            for row in sorted(own, key=lambda row: crc32(self._keys[row].encode(errors="replace"))):
                review, stratum, (start, end) = self._reviews[row], int(strata[row]), marks[row][n]
                asking = (review.id, finding, about["label"], text_of(review), start, end, polarity)
                questions.append(Question(*asking, stratum, float(chances[stratum])))
        return questions


def check_table(properties: pd.DataFrame, answered: Mapping[str, Answered]) -> pd.DataFrame:
    """A row for each property. `asked` and `right` are of drawn reviews that the model counted."""
    rows = []
    for finding in properties["cluster"]:
        own = answered.get(finding)
        drawn = [
            (answer, closeness >= COUNTED)
            for answer, closeness in (zip(own.answers, own.closeness, strict=True) if own else ())
            if answer.stratum is not None
        ]
        counted = [answer.yes for answer, is_counted in drawn if is_counted]
        asked, right = len(counted), sum(counted)
        by_model = sum(answer.model_labelled for answer, _ in drawn)
        # By Jeffreys's prior, the chance that its precision is under the mark
        doubt = betainc(right + 0.5, asked - right + 0.5, _PASS_MARK)
        failed = bool(asked >= _FEWEST_TO_FAIL and doubt > _SURE)
        words = f"{'failed its check' if failed else 'checked'}: {right} of {asked} right"
        if not asked:
            near = sum(answer.stratum in range(_NEAR) for answer, _ in drawn)
            words = "checked: none counted" if near >= FEWEST_ANSWERS else NOT_CHECKED
        if by_model and words != NOT_CHECKED:
            words += ", model-labelled" if by_model == len(drawn) else ", partly model-labelled"
        rows.append((len(drawn), asked, right, by_model, failed, words))
    kinds = dict.fromkeys(["answers", "asked", "right", "model_labelled"], "int")
    kinds |= {"failed": "bool", "check": "str"}
    return pd.DataFrame(rows, properties.index, list(kinds)).astype(kinds)


def wilson_interval(found: ArrayLike, reviews: ArrayLike) -> tuple[Floats, Floats]:
    """The 95% Wilson score interval, which stays sensible for one review and for none found."""
    count, size = np.asarray(found, dtype=float), np.asarray(reviews, dtype=float)
    centre = count + _Z**2 / 2
    margin = _Z * np.sqrt(count * (size - count) / size + _Z**2 / 4)
    low, high = (centre - margin) / (size + _Z**2), (centre + margin) / (size + _Z**2)
    return np.where(count == 0, 0, low), np.where(count == size, 1, high)


@dataclass(frozen=True, eq=False)
class Correction:
    """For each property, what the answers add to the log odds of its counted share.

    `shifts` has a row of the 2.5th percentile, the median and the 97.5th, or of NaN. One shift
    serves every product, period and group: the model is taken to err alike in all.
    """

    shifts: Floats

    @property
    def applies(self) -> Flags:
        return np.asarray(~np.isnan(self.shifts[:, 1]))

    def share(self, columns: ArrayLike, counted: ArrayLike) -> Floats:
        shifts = self.shifts[np.asarray(columns, dtype=int), 1]
        shares = np.asarray(counted, dtype=float)
        return np.where(np.isnan(shifts), shares, expit(logit(shares) + shifts))

    def shares(self, columns: ArrayLike, found: ArrayLike, reviews: ArrayLike) -> dict[str, Floats]:
        """`share`, `low` and `high`. The errors of sampling and of checking add in squares."""
        counted, (low, high) = np.divide(found, reviews), wilson_interval(found, reviews)
        below, shift, above = self.shifts[np.asarray(columns, dtype=int)].T
        centre = logit(np.where(counted == 0, high, np.where(counted == 1, low, counted)))
        ends = {
            name: np.where(
                np.isnan(shift),
                end,
                expit(centre + shift + sign * np.hypot(logit(end) - centre, bound - shift)),
            )
            for name, end, bound, sign in (("low", low, below, -1), ("high", high, above, 1))
        }
        return {"share": self.share(columns, counted), **ends}


class Ranking(NamedTuple):
    """How the model ranked some reviews before any answer, for each finding that has answers."""

    closeness: Floats
    listed: Flags  # the author listed it, whatever the text says
    texts: Integers  # each review's place among the answered texts, or NOWHERE

    @classmethod
    def joined(cls, parts: Iterable["Ranking"]) -> "Ranking":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Flags) -> "Ranking":
        return Ranking(self.closeness[rows], self.listed[rows], self.texts[rows])


class StratumCounts(NamedTuple):
    """For one finding, with an entry for each stratum."""

    sizes: Integers
    unknown: Integers  # the reviews with no answer
    yes: Floats
    asked: Floats
    known: int  # the reviews that are known to say it


def correction(
    ids: Sequence[str],
    answered: Mapping[str, Answered],
    found: Flags,
    ranking: Ranking,
    is_part: bool,
) -> Correction:
    """By the answers about these reviews or, for a part of a file, by those about any."""
    cells: dict[int, StratumCounts] = {}
    for n, (finding, own) in enumerate(answered.items()):
        closeness, listed = ranking.closeness[:, n], ranking.listed[:, n]
        column = ids.index(finding)
        drawn = np.array([NOWHERE if a.stratum is None else a.stratum for a in own.answers])
        usable = (drawn != NOWHERE) & (is_part | np.isin(own.texts, ranking.texts))
        strata, now = strata_of(closeness, closeness), strata_of(own.closeness, closeness)
        if (usable & (now < _NEAR)).sum() < FEWEST_ANSWERS:
            continue
        usable &= ~np.isin(own.texts, ranking.texts[listed])
        # After a refit, a review may lie in a stratum that is sampled thinner than its own was.
        weights = usable * (_DENSITIES[now] / _DENSITIES[drawn]).clip(max=1)
        is_known = listed | np.isin(ranking.texts, own.texts)
        cells[column] = StratumCounts(
            np.bincount(strata, minlength=STRATA),
            np.bincount(strata[~is_known], minlength=STRATA),
            np.bincount(now, weights * own.yes, STRATA).astype(float),
            np.bincount(now, weights, STRATA).astype(float),
            int(found[is_known, column].sum()),
        )
    shifts, size = np.full((len(ids), 3), np.nan), len(found)
    for column, totals in zip(cells, posterior_totals(list(cells.values())), strict=True):
        counts = np.r_[np.percentile(totals, [2.5, 50, 97.5]), found[:, column].sum()]
        *estimates, counted = logit(counts.clip(0.5, size - 0.5) / size)
        shifts[column] = np.array(estimates) - counted
    return Correction(shifts)


def posterior_totals(findings: Sequence[StratumCounts]) -> Iterator[Integers]:
    """For each finding, draws of how many of the reviews say it."""
    if not findings:
        return
    alike = _CORRELATION ** np.abs(_PLACES[:, None] - _PLACES)
    covariance = np.kron(_SHARED_VARIANCE + _OWN_VARIANCE * np.eye(len(findings)), alike)
    mean = np.concatenate([_prior(each.sizes) for each in findings])
    yes, asked = np.concatenate([(each.yes, each.asked) for each in findings], axis=1)
    weights, curvature = posterior_mode(covariance, mean, yes, asked)
    mode = mean + covariance @ weights
    spread = np.linalg.solve(np.eye(len(mean)) + covariance * curvature, covariance)
    for n, each in enumerate(findings):
        own, random = slice(n * STRATA, (n + 1) * STRATA), np.random.default_rng(0)
        odds = random.multivariate_normal(mode[own], spread[own, own], _DRAWS, method="cholesky")
        yield each.known + random.binomial(each.unknown, expit(odds)).sum(axis=1)


def _prior(sizes: Integers) -> Floats:
    """The log odds of each stratum. However large the file, the misses have a finite sum."""
    edges = 1 + np.cumsum([0, *sizes[2:].clip(min=1)]) / max(sizes[:2].sum(), _LEAST_UNIT)
    misses = _FIRST_RATE * np.diff(edges ** (1 - _FALL)) / (1 - _FALL)
    return np.asarray(logit(np.r_[_PRECISION, _PRECISION, misses / np.diff(edges)]))
