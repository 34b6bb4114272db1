"""From the sampler's estimate to named properties, their phrases, and a scorer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from core._errors import InputError
from core.reviews._data.arrays import (
    NOWHERE,
    Floats,
    Integers,
    Sparse,
    blocks,
    dense,
    from_bytes,
    membership,
    to_bytes,
)
from core.reviews._data.corpus import Corpus, Keyphrase, Review
from core.reviews._data.phrases import POLARITIES, Phrases
from core.reviews._data.properties import Properties, by_mentions
from core.reviews._methods.clauses.labels import Members, choose_labels
from core.reviews._methods.clauses.model import GENERAL, ClauseModel, Posterior
from core.reviews._methods.clauses.preparation import Preparation
from core.reviews._methods.clauses.sampler.estimate import Estimate
from core.reviews._methods.clauses.sampler.problem import average_link
from core.reviews._methods.clauses.scorer import ClauseScorer, pooled
from core.reviews._methods.clauses.selection import Claim, select, sides
from core.reviews._methods.clauses.stances import STANCES
from core.reviews._methods.clauses.text.encoding import Encoding
from core.reviews._methods.clauses.text.features import Observed
from core.reviews._methods.clauses.text.sample import Sample

THRESHOLD = 0.55

_FAINTEST_PHRASE = 0.1
_ENOUGH_LISTED = 10
_ONE_ASPECT = 0.2  # the mean similarity of topics
_COHERENT = 0.4  # the length of the mean of a property's vectors, below which it is mixed
_FAINTEST_WORD = 0.01  # of the property's most telling
_GENERAL_LABELS = {1: "general praise", -1: "general blame", 0: "general verdicts"}


class Finished(NamedTuple):
    phrases: Phrases
    properties: Properties
    scorer: ClauseScorer


def observed_sample(prepared: Preparation, sample: Sample) -> Observed:
    features = prepared.features
    observed = features.observe(features.terms.tokens(sample.texts))
    return observed._replace(vectors=from_bytes(prepared.vectors), cues=prepared.cues)


def finish(
    corpus: Corpus,
    sample: Sample,
    prepared: Preparation,
    estimate: Estimate,
    most: int | None,
    encoding: Encoding | None,
) -> Finished:
    claims = select(prepared, estimate.subjects, estimate.counts, most)
    if prepared.has_signs:
        claims += [Claim(GENERAL, stances, sign, "general") for stances, sign in sides(prepared)]
    observed = observed_sample(prepared, sample)
    reading = _Reading(ClauseModel.of(prepared, estimate, observed), claims)
    alone = np.ones(len(sample.phrase_rows), dtype=np.int32)
    support = reading.support(observed, np.r_[sample.sizes, alone], sample.signs)
    phrases, property_of, confidence, vectors = _place_phrases(
        corpus, sample, reading, support, prepared
    )
    topical = prepared.topics.posterior(from_bytes(vectors))[:, prepared.specific]
    confidence *= 1 - topical @ (1 - estimate.sureness)
    kept, cluster_of = by_mentions(property_of, phrases.counts)

    chosen, members = [claims[column] for column in kept], [_members(support[:, k]) for k in kept]
    said = prepared.features.terms.tokens(sample.texts).by_negation()
    merits = word_merits(observed.present, support, prepared.features.weights)
    labels = choose_labels(
        [
            Members(*_wordings(sample, rows), said[rows], merits[:, column], claims[column])
            for column, rows in zip(kept, members, strict=True)
        ],
        prepared.features,
        encoding,
        lambda texts: reading.support_alone(texts, encoding)[:, kept],
    )
    properties = Properties(
        cluster_of,
        confidence.astype(np.float32),
        [str(number) for number in range(1, len(kept) + 1)],
        [
            _GENERAL_LABELS[claim.sign] if claim.kind == "general" else label
            for claim, label in zip(chosen, labels, strict=True)
        ],
        np.full(len(kept), THRESHOLD),
        [claim.kind for claim in chosen],
        _aspects(prepared, estimate, chosen, merits[:, kept]),
        [
            claim.kind != "general"
            and float(np.linalg.norm(observed.vectors[rows].mean(0))) < _COHERENT
            for claim, rows in zip(chosen, members, strict=True)
        ],
        _correlations(support[:, kept], sample),
    )
    scorer = ClauseScorer(
        reading.model,
        reading.subjects,
        reading.stances,
        sparse.csr_array(merits),
        property_of,
        vectors,
        prepared.features.encoder is not None,
    )
    return Finished(phrases, properties, scorer)


class _Reading:
    """The model at work on the chosen properties."""

    def __init__(self, model: ClauseModel, claims: Sequence[Claim]) -> None:
        self.model = model
        self.subjects = np.array([claim.subject for claim in claims])
        self.signs = np.array([claim.sign for claim in claims])
        self.stances = np.array([[s in claim.stances for claim in claims] for s in STANCES], "f4")

    def support(self, observed: Observed, sizes: Integers, signs: Integers) -> Floats:
        return self._of(self.model.posterior(observed, sizes, signs))

    def support_alone(self, texts: list[str], encoding: Encoding | None) -> Floats:
        """With each text's stance from its own cues, and not from what is usual for its subject."""
        features = self.model.features
        observed = features.observe(
            features.terms.tokens(texts), encoding and encoding.vectors(texts)
        )
        ones = np.ones(len(texts), dtype=np.int32)
        about, _ = self.model.posterior(observed, ones, 0 * ones)
        return self._of(Posterior(about, observed.cues / observed.cues.sum(1, keepdims=True)))

    def _of(self, posterior: Posterior) -> Floats:
        return np.asarray(posterior.about[:, self.subjects] * (posterior.stances @ self.stances))


def _members(support: Floats) -> Integers:
    return np.flatnonzero(support >= support.max() * THRESHOLD)


def _wordings(sample: Sample, rows: Integers) -> tuple[list[str], bool]:
    """In the corpus's main language if there are any, and from lists if there are enough."""
    is_main = sample.in_language[rows, 0]
    rows = rows[is_main] if is_main.any() else rows
    listed = rows[rows >= sample.clauses]
    are_listed = len(listed) >= _ENOUGH_LISTED
    return [sample.texts[row] for row in (listed if are_listed else rows)], are_listed


def _place_phrases(
    corpus: Corpus, sample: Sample, reading: _Reading, support: Floats, prepared: Preparation
) -> tuple[Phrases, Integers, Floats, Integers]:
    """The listed phrases, and the clauses of any property that none is listed for.

    With each one's property, confidence and vector.
    """
    listed, features, vectors = sample.phrases, prepared.features, prepared.vectors
    placed: dict[str, tuple[int, float, Integers]] = {}

    def place(rows: Integers, fits: Floats, their_vectors: Integers) -> None:
        topics = prepared.phrase_topics[rows]  # which come first, among all topics too
        given = reading.model.membership[topics][:, reading.subjects] * (topics != NOWHERE)[:, None]
        trust = listed.counts[rows] / (listed.counts[rows] + 1)
        trust = (trust * (given.max(axis=1) > 0.5))[:, None]
        fits = trust * given + (1 - trust) * fits
        fits = fits * (listed.signs[rows, None] == reading.signs)
        for row, fit, vector in zip(rows, fits, their_vectors, strict=True):
            best = int(fit.argmax()) if fit.max() >= _FAINTEST_PHRASE else NOWHERE
            sureness = fit.max() ** 2 / max(fit.sum(), 1e-9) * (best != NOWHERE)
            placed[listed.ids[row]] = (best, sureness, vector)

    rows, places = np.unique(sample.phrase_rows, return_index=True)
    place(rows, support[sample.clauses + places], vectors[sample.clauses + places])
    for rows in blocks(np.setdiff1d(np.arange(len(listed)), sample.phrase_rows)):
        observed = features.observe(features.terms.tokens([listed.texts[row] for row in rows]))
        fits = reading.support(observed, np.ones(len(rows), np.int32), listed.signs[rows])
        place(rows, fits, to_bytes(observed.vectors))

    unlisted = ~np.isin(np.arange(support.shape[1]), [best for best, *_ in placed.values()])
    of_clauses = support[: sample.clauses]
    least = min(THRESHOLD, of_clauses.max(initial=0) * THRESHOLD)
    said: dict[int, list[Keyphrase]] = {}
    for clause, column in enumerate(of_clauses.argmax(axis=1).tolist()):
        fit = of_clauses[clause]
        phrase = Keyphrase(sample.texts[clause], POLARITIES[reading.signs[column]])
        if unlisted[column] and fit[column] >= least > 0 and phrase.id not in listed.rows:
            placed.setdefault(phrase.id, (column, fit[column] ** 2 / fit.sum(), vectors[clause]))
            said.setdefault(sample.review_of[clause], []).append(phrase)
    if all(column == NOWHERE for column, *_ in placed.values()):
        raise InputError(
            f"No clause of {corpus.name} praises or faults anything. Give more reviews."
        )
    quoting = (Review("", "", tuple(found)) for found in said.values())
    phrases = Phrases.of([*corpus, *quoting]) if said else listed
    best, sureness, directions = zip(*(placed[name] for name in phrases.ids), strict=True)
    return phrases, np.array(best), np.array(sureness, float), np.array(directions)


def word_merits(present: Sparse, support: Floats, weights: Floats) -> Floats:
    """(terms, properties): high for a word that is frequent in a property, and particular to it."""
    counts = present.T @ support
    merits = counts * np.sqrt(counts / present.sum(axis=0).clip(1)[:, None]) * weights[:, None]
    return np.asarray(merits * (merits >= _FAINTEST_WORD * merits.max(axis=0)), dtype=np.float32)


def _aspects(
    prepared: Preparation, estimate: Estimate, claims: Sequence[Claim], merits: Floats
) -> list[str | None]:
    """Subjects join at a lower similarity than topics do, under their most telling word."""
    weights = dense(membership(estimate.subjects, estimate.subjects.max() + 1))
    weights *= prepared.problem.shares[:, None]
    weights /= weights.sum(axis=0)
    aspect_of = np.r_[average_link(weights.T @ prepared.similarity @ weights, _ONE_ASPECT), NOWHERE]
    aspects = aspect_of[[claim.subject for claim in claims]]
    names: dict[int, str | None] = {NOWHERE: None}
    for aspect in dict.fromkeys(aspects[aspects != NOWHERE].tolist()):
        best = np.argsort(-np.sqrt(merits[:, aspects == aspect]).sum(axis=1), kind="stable")
        spellings = (prepared.features.terms.spellings[term] for term in best)
        names[aspect] = next((word for word in spellings if word not in names.values()), None)
    return [names[aspect] for aspect in aspects.tolist()]


def _correlations(support: Floats, sample: Sample) -> Floats:
    """Of having each property, over the reviews whose text was read."""
    scores = pooled(support[: sample.clauses], sample.sizes)[sample.sizes > 0]
    if not len(scores):
        scores = membership(sample.review_of, len(sample.sizes)).T @ support
    centred = (scores >= THRESHOLD) - (scores >= THRESHOLD).mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    centred /= np.where(lengths > 0, lengths, np.nan)
    return np.asarray(centred.T @ centred, dtype=np.float32).clip(-1, 1)
