"""New reviews for a fitted model: the findings that they newly have, appended to the old.

The fit's sampler runs on the claims that no shown finding explains. What it gathers is new if it is
no twin of a shown finding, is commoner than it was beyond chance, and earns a label as in a fit.
"""

import threading
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import hypergeom
from threadpoolctl import threadpool_limits

from core._errors import InputError
from core._progress import Progress, StoppedError, stoppable
from core.reviews._data.arrays import NOWHERE, Flags, Integers, membership, unit_rows
from core.reviews._data.corpus import Corpus
from core.reviews._data.phrases import Phrases
from core.reviews._data.properties import Properties, by_mentions
from core.reviews._methods.base import Pins, Task
from core.reviews._methods.clauses.chain import Problem
from core.reviews._methods.clauses.finishing import MOST_FINDINGS, finish, fitted_findings
from core.reviews._methods.clauses.matcher import Encoded, Encodings, find_matcher
from core.reviews._methods.clauses.method import Chains, ClauseRun
from core.reviews._methods.clauses.mixture import Mixture
from core.reviews._methods.clauses.quick import QuickMatcher
from core.reviews._methods.clauses.sample import Sample, draw_sample
from core.reviews._methods.clauses.scorer import Encoding, FindingScorer
from core.reviews._methods.clauses.selection import THRESHOLD, Selection
from core.reviews._methods.fitted import Fitted
from core.text.languages import LANGUAGES

_SWEEPS = 80
_FALSE_ALARMS = 0.05  # in one update, over all the subjects of the mixture
_FORGOTTEN = 2  # a thing may have been said so often, repeats aside, and be in no component
_FORGOTTEN_REPEATS = 4**_FORGOTTEN - 1  # the most uses of one wording that count for no more


def with_new_findings(
    fitted: Fitted, added: Corpus, threads: int | None, progress: Progress, stop: threading.Event
) -> tuple[Fitted, list[str]]:
    """With warnings. The model's `new_findings` are those that this adds."""
    old, report = fitted.scorer, stoppable(progress, stop)
    assert isinstance(old, FindingScorer)
    fitted = replace(fitted, new_findings=())
    # With no reviews to hold out: the thresholds stay as they are.
    task = Task(fitted.method, fitted.settings, added, Corpus(()), Pins(), threads)
    report("Cutting the reviews into clauses", 0, None)
    named = old.encoding.languages[0] if old.encoding.is_named else None
    try:
        sample = draw_sample(
            replace(task, corpus=replace(added, language=named)), old.encoding.languages
        )
    except InputError:
        language = LANGUAGES[old.encoding.languages[0]].name
        return fitted, [f"The new reviews have no words in {language} to learn from."]
    encoding, warnings = _encoding_for(fitted, old.encoding, sample, threads, report)
    with threadpool_limits(1):
        encoded = encoding.matcher(threads).encode(sample.texts)
        reading = Selection(sample, encoding, encoded, old.findings, threads)
    is_explained = reading.posterior.findings @ (old.columns[:-2] != NOWHERE) > THRESHOLD
    state = _Unexplained(task, sample, encoding, encoded, is_explained)
    if ClauseRun(task, state, (), is_draft=False).advance(_SWEEPS, progress, stop) == "stopped":
        raise StoppedError
    report("Naming the findings", 0, None)
    with threadpool_limits(1):
        proposal = _Proposal(old, state, threads)
        kept = proposal.labelled()
        selection, is_kept = proposal.selection(kept)
        stored = replace(encoding, encoder=old.encoding.encoder)
        scorer = replace(
            old,
            encoding=stored if len(kept) else replace(stored, quick=old.encoding.quick),
            findings=selection.findings,
            columns=np.r_[old.columns[:-2][is_kept], np.full(len(kept), NOWHERE), old.columns[-2:]],
            counts=np.r_[old.counts[is_kept], proposal.before[kept]] + selection.counts,
            counted=old.counted + sample.read,
        )
        fitted = replace(fitted, scorer=scorer)
        if len(kept):
            fitted = _appended(fitted, scorer, *finish(selection, added, MOST_FINDINGS, task.pins))
    return fitted, [*sample.warnings, *warnings]


def _encoding_for(
    fitted: Fitted, encoding: Encoding, sample: Sample, threads: int | None, progress: Progress
) -> tuple[Encoding, list[str]]:
    """The fit's own, which now knows the new texts and their words."""
    warnings: list[str] = []
    quick, texts = encoding.quick, sample.texts
    if encoding.encoder is not None:
        matcher, warnings = find_matcher(
            encoding.encoder, encoding.known, progress=progress, threads=threads
        )
        if matcher is None:
            warnings.append("The new reviews were read on words alone, which finds less.")
            return replace(encoding, encoder=None), warnings
        known, new = encoding.known, matcher.encodings(texts, progress)
        keys, rows = np.unique(np.r_[known.keys, new.keys], return_index=True)
        encoding = replace(encoding, known=Encodings(keys, np.vstack([known.rows, new.rows])[rows]))
        if not quick.is_english:
            quick = quick.with_words_of(QuickMatcher.taught(False, texts, new.of(texts)))
    elif fitted.encoder is None:
        quick = quick.with_words_of(QuickMatcher.untaught(LANGUAGES[sample.languages[0]], texts))
    return replace(encoding, quick=quick), warnings


class _Unexplained(Chains):
    """Chains in which an explained clause joins no finding. It still tells its review's mood."""

    def __init__(
        self, task: Task, sample: Sample, encoding: Encoding, encoded: Encoded, is_explained: Flags
    ) -> None:
        super().__init__(task, sample)
        self.encoding, self.encoded, self._is_explained = encoding, encoded, is_explained

    @cached_property
    def problem(self) -> Problem:
        return super().problem.without_vectors(self._is_explained)


class _Proposal:
    """What the chains gathered, beside the old mixture."""

    def __init__(self, old: FindingScorer, state: _Unexplained, threads: int | None) -> None:
        self._old, self._state, self._threads = old, state, threads
        mixture, estimate = Mixture(*old.findings.mixture), state.pooled()
        new = fitted_findings(estimate, state.vectors, mixture)
        # The odds are against all the claims of the side, and the chains saw only some.
        own = np.bincount(estimate.sides, estimate.chances.sum(axis=0), 2) + mixture.novelty
        share = own / (own + np.bincount(old.findings.sides, old.counts, 2))
        self._new = replace(new, odds=(new.odds * share[new.sides]).astype("f4"))
        likeness = unit_rows(new.centres) @ unit_rows(old.findings.centres).T
        self._twins = (likeness > mixture.separation) & (new.sides[:, None] == old.findings.sides)
        self.before: Integers = self._twins @ old.counts  # the earlier reviews that said each

    def labelled(self) -> Integers:
        """Those of the chains' findings that are to be shown."""
        old, is_shown = self._old, self._old.columns[:-2] != NOWHERE
        tried = np.flatnonzero(~self._twins[:, is_shown].any(axis=1))
        selection, is_kept = self.selection(tried)
        sample, columns = self._state.sample, is_kept.sum() + np.arange(len(tried))
        # Without the repeats of a wording, which a fit leaves out too
        says = (selection.posterior.findings[:, columns] > THRESHOLD) & sample.is_news[:, None]
        news = (membership(sample.review_of, len(sample.sizes)).T @ says > 0).sum(axis=0)
        now, read = selection.counts[columns], sample.read

        def by_chance(now: Integers, before: Integers | int) -> NDArray[Any]:
            return np.asarray(hypergeom.sf(now - 1, old.counted + read, now + before, read))

        # Fisher's exact test, with Bonferroni's correction: against a twin, and against no trace.
        untraced = np.minimum(by_chance(news, _FORGOTTEN), by_chance(now, _FORGOTTEN_REPEATS))
        chance = np.maximum(by_chance(now, self.before[tried]), untraced)
        selection.eligible = columns[chance * len(selection.counts) < _FALSE_ALARMS]
        return tried[np.isin(columns, list(selection.labelled(MOST_FINDINGS)))]

    def selection(self, chosen: Integers) -> tuple[Selection, Flags]:
        """With these after the old findings, and which of those stay: a twin gives way."""
        old, new, state = self._old.findings, self._new, self._state
        is_kept = ~self._twins[chosen].any(axis=0)

        def joined(earlier: NDArray[Any], later: NDArray[Any]) -> NDArray[Any]:
            return np.concatenate([earlier[is_kept], later[chosen]])

        findings = replace(
            old,
            centres=joined(old.centres, new.centres),
            sides=joined(old.sides, new.sides),
            odds=joined(old.odds, new.odds),
        )
        new_ones = is_kept.sum() + np.arange(len(chosen))
        read = (state.sample, state.encoding, state.encoded)
        return Selection(*read, findings, self._threads, eligible=new_ones), is_kept


def _appended(
    fitted: Fitted, old: FindingScorer, phrases: Phrases, found: Properties, new: FindingScorer
) -> Fitted:
    """The last three are a model of the new findings alone, in the mixture of `old`."""
    known, properties = fitted.phrases, fitted.properties
    # A phrase stays where a fit or a person put it, and where a person took it from.
    is_free = (old.property_of == NOWHERE) & (properties.cluster_of == NOWHERE)
    rows = np.array([known.rows.get(name, NOWHERE) for name in phrases.ids])
    is_named = np.isin(new.property_of, new.columns[:-2]) & (new.property_of != NOWHERE)
    taken = np.flatnonzero(is_named & (found.confidence > THRESHOLD) & np.r_[is_free, True][rows])
    clusters, firsts, number_of = np.unique(
        found.cluster_of[taken], return_index=True, return_inverse=True
    )
    columns, lacking = new.property_of[taken[firsts]], taken[rows[taken] == NOWHERE]
    rows[lacking] = len(known) + np.arange(len(lacking))
    added = Phrases.from_ids(
        {phrases.ids[r]: (phrases.texts[r], phrases.counts[r]) for r in lacking}
    )
    joined, first = known + added, len(old.statements)

    def placed(earlier: NDArray[Any], later: NDArray[Any]) -> NDArray[Any]:
        values = np.pad(earlier, (0, len(added)))
        values[rows[taken]] = later
        return values

    # An id is its column's number, so none is that of a finding which was merged or discarded.
    ids = [str(first + 1 + number) for number in range(len(clusters))]
    order, cluster_of = by_mentions(
        placed(properties.cluster_of, len(properties.ids) + number_of), joined.counts
    )
    about: dict[str, list[Any]] = {
        name: [*getattr(properties, name), *(getattr(found, name)[c] for c in clusters)]
        for name in ("labels", "thresholds", "kinds", "aspects")
    } | {"ids": [*properties.ids, *ids]}
    about = {name: [values[place] for place in order] for name, values in about.items()}
    correlations = properties.correlations
    if correlations is not None:
        padded = np.pad(correlations, (0, len(ids)), constant_values=np.nan)
        correlations = padded[np.ix_(order, order)]
    properties = Properties(
        cluster_of,
        placed(properties.confidence, found.confidence[taken]),
        thresholds=np.array(about.pop("thresholds")),
        correlations=correlations,
        **about,
    )
    column_of = old.columns.copy()
    for number, column in enumerate(columns):
        column_of[new.columns == column] = first + number
    scorer = replace(
        old,
        columns=column_of,
        statements=np.vstack([old.statements, new.statements[columns]]),
        property_of=placed(old.property_of, first + number_of),
        texts=joined.texts,
    )
    return replace(fitted, phrases=joined, properties=properties, scorer=scorer, new_findings=ids)
