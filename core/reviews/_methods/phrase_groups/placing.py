"""The plan: which phrases the chains decide, and where the rare ones go."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from core._archive import saved
from core.reviews._data.arrays import (
    NOWHERE,
    Flags,
    Floats,
    Integers,
    Sparse,
    blocks,
    dense,
    largest,
    membership,
)
from core.reviews._methods.phrase_groups.forms import Forms
from core.reviews._methods.phrase_groups.proposal import WEIGHT_POWER, Proposal
from core.reviews._methods.settings import Settings
from core.reviews._methods.word_topics.plan import Plan, Space, pin_rows
from core.reviews._sampler import Topics

_NEAREST_SHARE = 0.6  # of a form's fit to a cluster; the rest is the cosine with its centre
_TOPIC_WEIGHT = 1.0  # of a rare form's words being in the cluster's topic
_LEAST_FIT = 0.3
_BACKGROUND_WEIGHT = 5.0
_RIVAL = 0.9  # a cluster that fits this share as well as the best is open to a form
_MOST_TO_MOVE = 8  # mentions. A form with more shapes its own topic, and could never leave it
_LINKED_NEIGHBOURS, _LINK_STRENGTH = 8, 2.0
_SOFTNESS = 0.08
_DOUBTFUL = 0.4


@saved("DefaultPlan")
@dataclass(frozen=True, eq=False, kw_only=True)
class MeaningPlan(Plan):
    forms: Forms
    terms: Sparse  # (forms, topical terms)
    words: Integers  # the first terms, as directions in the same space as the forms

    def place(
        self, clustering: Integers, membership: Floats, topics: Topics | None
    ) -> tuple[Integers, Floats]:
        """The forms that were not sampled join the cluster that fits them best, if any does."""
        clusters, confidence = super().place(clustering, membership, topics)
        fit = _ClusterFit(self.space, self.forms, self.sampled, clustering, membership.shape[1])
        rare = np.flatnonzero(self.forms.placeable & (clusters == NOWHERE))
        for side in np.unique(self.forms.sides[self.sampled]):
            is_open = np.zeros(membership.shape[1], dtype=bool)
            is_open[clustering[self.forms.sides[self.sampled] == side]] = True
            for block in blocks(rare[self.forms.sides[rare] == side]):
                fits = fit.fits(block)
                if topics is not None:
                    fits += _TOPIC_WEIGHT * _topic_shares(self.terms[block], topics, is_open)
                good_enough = fits.max(axis=1) >= _LEAST_FIT
                clusters[block] = np.where(good_enough, fits.argmax(axis=1), NOWHERE)
                confidence[block] = _chances(fits).max(axis=1) * good_enough
        self._place_general(clusters, confidence)
        by_meaning = _chances(fit.fits(self.sampled))[np.arange(len(clustering)), clustering]
        is_free = self.groups[self.sampled] == NOWHERE
        confidence[self.sampled] = (confidence[self.sampled] + np.where(is_free, by_meaning, 1)) / 2
        return clusters, confidence

    def start(self) -> tuple[Integers, Floats | None]:
        """The proposal. Each topic starts from the words of its cluster's phrases."""
        if self.initial is None:
            return super().start()
        clusters, proposed = self.allowed.shape[1], self.initial[0]
        cluster_of, _ = self.place(proposed, np.eye(clusters)[proposed], None)
        return cluster_of, dense(
            (membership(cluster_of, clusters) * self.forms.counts[:, None]).T @ self.terms
        )

    def _place_general(self, clusters: Integers, confidence: Floats) -> None:
        """Unless "quaint" has a cluster, "a quaint hotel" is praise of the whole."""
        for general in self.sampled[self.forms.general[self.sampled]]:
            joins = self.forms.of_the_whole & (self.forms.sides == self.forms.sides[general])
            joins &= self.forms.placeable & (clusters == NOWHERE)
            clusters[joins], confidence[joins] = clusters[general], _DOUBTFUL


def plan_around(
    proposal: Proposal,
    space: Space,
    forms: Forms,
    terms: Sparse,
    words: Integers,
    settings: Settings,
) -> MeaningPlan:
    sampled, start = proposal.forms, proposal.clusters
    fits = _ClusterFit(space, forms, sampled, start, start.max() + 1).fits(sampled)
    rivals = fits >= np.maximum(_RIVAL * fits.max(axis=1, keepdims=True), _LEAST_FIT)
    rivals &= forms.counts[sampled, None] <= _MOST_TO_MOVE
    own = start[:, None] == np.arange(fits.shape[1])
    allowed = pin_rows(own | rivals, forms.groups[sampled])
    # One chain starts from the proposal and the others anywhere, so that agreeing means something.
    scatter = np.random.default_rng(settings.seed).random((settings.chains - 1, *allowed.shape))
    initial = np.vstack([start, (scatter + allowed).argmax(axis=2)])
    similarity = _links(proposal.vectors, forms.sides[sampled])
    return MeaningPlan(
        space,
        forms.groups,
        sampled,
        similarity,
        allowed,
        initial,
        forms=forms,
        terms=terms,
        words=words,
    )


def _links(vectors: Floats, sides: Integers) -> Floats:
    """Similarities for the sampler, to which a half is neutral. Only near neighbours attract.

    If all pairs counted, large clusters would swallow phrases and small ones collect the misfits.
    """
    cosines = (vectors @ vectors.T).clip(0) * (sides[:, None] == sides)
    np.fill_diagonal(cosines, 0)
    nearest = np.zeros(cosines.shape, dtype=bool)
    np.put_along_axis(nearest, largest(cosines, _LINKED_NEIGHBOURS), True, axis=1)
    pull = nearest * cosines**2
    return np.asarray(expit(_LINK_STRENGTH * (pull + pull.T) / 2))


def _topic_shares(terms: Sparse, topics: Topics, is_open: Flags) -> Floats:
    """How far each form's words are those of each open topic. Decided words count most."""
    words = topics.words * is_open[:, None]
    shares = words / (words.sum(axis=0) + _BACKGROUND_WEIGHT * topics.background + 1e-4)
    decidedness = shares.max(axis=0)
    return np.asarray((terms @ (shares * decidedness).T) / (terms @ decidedness + 0.2)[:, None])


def _chances(fits: Floats) -> Floats:
    with_none = np.c_[fits, np.full(len(fits), _LEAST_FIT)]
    return np.asarray(softmax(with_none / _SOFTNESS, axis=1)[:, :-1])


class _ClusterFit:
    """How well forms fit clusters, by the clusters' centres and their nearest members."""

    def __init__(
        self, space: Space, forms: Forms, members: Integers, clustering: Integers, clusters: int
    ) -> None:
        self._space, self._sides, self._members = space, forms.sides, members
        self._columns = [np.flatnonzero(clustering == cluster) for cluster in range(clusters)]
        cluster_of = np.full(len(forms.counts), NOWHERE)
        cluster_of[members] = clustering
        weights = membership(cluster_of, clusters) * forms.counts[:, None] ** WEIGHT_POWER
        self._centres = space.centres(weights)

    def fits(self, forms: Integers) -> Floats:
        """(forms, clusters). A member is not its own nearest member, unless it is the only one."""
        cosines = self._space.between(self._members, forms)
        cosines[self._sides[self._members, None] != self._sides[forms]] = -np.inf
        is_self = self._members[:, None] == forms
        to_centres = self._centres @ self._space.of_forms(forms).T
        nearest = [
            np.where(is_self[rows] & (len(rows) > 1), 0, cosines[rows]).max(0, initial=-np.inf)
            for rows in self._columns
        ]
        return np.asarray(_NEAREST_SHARE * np.array(nearest) + (1 - _NEAREST_SHARE) * to_centres).T
