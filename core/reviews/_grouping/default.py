"""The default method's plan: which clusters there are, and which phrases the chains decide."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from core._errors import InputError
from core.reviews._arrays import NOWHERE, Floats, Integers, membership, unit_rows
from core.reviews._grouping.forms import Forms
from core.reviews._grouping.linkage import cut, find_merges
from core.reviews._grouping.plan import MOST_SAMPLED, Pins, Plan, Space, pin_rows
from core.reviews._settings import Settings

MOST_CLUSTERS = 60


@dataclass(frozen=True)
class Cosines:
    """How alike is alike enough, in one kind of vector."""

    to_merge: float
    to_place: float


EMBEDDED, COUNTED = Cosines(0.28, 0.22), Cosines(0.36, 0.2)

_FEWEST_ON_A_SIDE = 150  # one-off forms fill up a side with fewer, as the cons often are
_FEWEST_MENTIONS = 5  # of a cluster, in a corpus that can spare smaller ones
_MENTIONS_FOR_EACH_REQUIRED = 100
_WEIGHT_POWER = 0.75  # of a form's count
_SMOOTHING, _SMOOTHING_NEIGHBOURS = 0.3, 20
_PARAPHRASE = 0.5  # the cosine at which a rare form counts towards a cluster's size
_NEAREST_SHARE = 0.6  # of a form's fit to a cluster; the rest is the cosine with its centre
_RIVAL = 0.8  # a cluster that fits this share as well as the best is open to a form
_LINKED_NEIGHBOURS, _LINK_STRENGTH = 8, 3.0
_SOFTNESS = 0.08
_BLOCK = 4096


@dataclass(frozen=True, eq=False, kw_only=True)
class DefaultPlan(Plan):
    forms: Forms
    cosines: Cosines

    def place(self, clustering: Integers, membership: Floats) -> tuple[Integers, Floats]:
        """The forms that were not sampled join the cluster that fits them best, if any does."""
        clusters, confidence = super().place(clustering, membership)
        rare = np.setdiff1d(np.flatnonzero(self.forms.placeable), self.sampled)
        judge = _Judge(self.space, self.forms, self.sampled, clustering, membership.shape[1])
        for block in _blocks(rare):
            fits = judge.fits(block)
            good_enough = fits.max(axis=1) >= self.cosines.to_place
            clusters[block] = np.where(good_enough, fits.argmax(axis=1), NOWHERE)
            confidence[block] = self._chances(fits).max(axis=1) * good_enough
        by_meaning = self._chances(judge.fits(self.sampled))[np.arange(len(clustering)), clustering]
        confidence[self.sampled] = (confidence[self.sampled] + by_meaning) / 2
        pinned = self.forms.groups != NOWHERE
        clusters[pinned], confidence[pinned] = self.forms.groups[pinned], 1
        return clusters, confidence

    def _chances(self, fits: Floats) -> Floats:
        with_none = np.c_[fits, np.full(len(fits), self.cosines.to_place)]
        return np.asarray(softmax(with_none / _SOFTNESS, axis=1)[:, :-1])


def plan_by_meaning(
    space: Space, forms: Forms, cosines: Cosines, pins: Pins, settings: Settings
) -> DefaultPlan:
    candidates = _candidates(forms, settings.min_count)
    vectors, support = _survey(space, forms, candidates)
    start = _propose(vectors @ vectors.T, forms, candidates, support, cosines, pins, settings)
    sampled, start, vectors = (array[start != NOWHERE] for array in (candidates, start, vectors))

    fits = _Judge(space, forms, sampled, start, start.max() + 1).fits(sampled)
    rivals = fits >= np.maximum(_RIVAL * fits.max(axis=1, keepdims=True), cosines.to_place)
    own = start[:, None] == np.arange(fits.shape[1])
    allowed = pin_rows(own | rivals, forms.groups[sampled])
    # One chain starts from the proposal and the others anywhere, so that agreeing means something.
    scatter = np.random.default_rng(settings.seed).random((settings.chains - 1, *allowed.shape))
    initial = np.vstack([start, (scatter + allowed).argmax(axis=2)])
    similarity = _links(vectors, forms.sides[sampled])
    return DefaultPlan(space, sampled, similarity, allowed, initial, forms=forms, cosines=cosines)


def _candidates(forms: Forms, min_count: int) -> Integers:
    """The forms that may found a cluster: the most frequent, and the shortest among equals."""
    order = np.lexsort((list(map(len, forms.gists)), -forms.counts))
    order = order[forms.placeable[order]]
    if not len(order):
        raise InputError(
            'No keyphrase names anything: all are like "the" or "none". '
            "Check which columns are read as pros, cons and keyphrases."
        )
    wanted = forms.counts[order] >= min_count
    for side in np.unique(forms.sides[order]):
        wanted[np.flatnonzero(forms.sides[order] == side)[:_FEWEST_ON_A_SIDE]] = True
    chosen = wanted & (np.cumsum(wanted) <= MOST_SAMPLED)
    chosen[np.unique(forms.groups[order], return_index=True)[1]] = True  # one of each pinned group
    return np.asarray(order[chosen])


def _survey(space: Space, forms: Forms, candidates: Integers) -> tuple[Floats, Floats]:
    """Each candidate's vector, drawn towards its neighbours, and the mentions nearest to it."""
    vectors, support = space.of_forms(candidates), np.zeros(len(candidates))
    closeness = np.zeros((len(candidates), 0), dtype=np.float32)
    neighbours = np.zeros(closeness.shape, dtype=np.intp)
    count = min(_SMOOTHING_NEIGHBOURS, 1 + len(forms.counts) // 100)
    for block in _blocks(np.flatnonzero(forms.placeable)):
        cosines = vectors @ space.of_forms(block).T
        same_side = cosines * (forms.sides[candidates, None] == forms.sides[block])
        mentions = forms.counts[block] * (same_side.max(axis=0) >= _PARAPHRASE)
        support += np.bincount(same_side.argmax(axis=0), mentions, len(candidates))
        closeness = np.hstack([closeness, cosines])
        neighbours = np.hstack([neighbours, np.broadcast_to(block, cosines.shape)])
        best = _largest(closeness, count)
        closeness, neighbours = (np.take_along_axis(a, best, 1) for a in (closeness, neighbours))
    around = unit_rows(np.sum([space.of_forms(column) for column in neighbours.T], axis=0))
    return unit_rows((1 - _SMOOTHING) * vectors + _SMOOTHING * around), support


def _propose(
    similarity: Floats,
    forms: Forms,
    candidates: Integers,
    support: Floats,
    cosines: Cosines,
    pins: Pins,
    settings: Settings,
) -> Integers:
    """A first clustering of the candidates. Those of clusters too small to keep are in none."""
    sides, groups = forms.sides[candidates], forms.groups[candidates]
    if pins.only:
        return groups
    weights = forms.counts[candidates] ** _WEIGHT_POWER
    merges = find_merges(similarity, weights, sides, groups, cosines.to_merge)
    fewest = min(1 + support.sum() // _MENTIONS_FOR_EACH_REQUIRED, _FEWEST_MENTIONS)
    # Against its own side, so that a frequent complaint is not crowded out by middling praise.
    side_totals = (sides[:, None] == sides) @ support
    for level in np.arange(
        cosines.to_merge, 0.9, 0.05
    ):  # finer only if more clusters are asked for
        heads = cut(merges, len(candidates), level)
        sizes = np.bincount(heads, support, len(heads))
        ranked = np.argsort(-sizes / np.sqrt(1 + side_totals), kind="stable")
        found = [head for head in ranked if sizes[head] >= min(fewest, sizes.max())]
        if len(found) >= (settings.clusters or 0):
            break
    pinned = [heads[groups == group][0] for group in range(len(pins.names))]
    most = max(settings.clusters or MOST_CLUSTERS, len(pinned))
    kept = list(dict.fromkeys(pinned + found))[:most]
    numbers = np.full(len(heads), NOWHERE)
    numbers[kept] = range(len(kept))
    return numbers[heads]


def _links(vectors: Floats, sides: Integers) -> Floats:
    """Similarities for the sampler, to which a half is neutral. Only near neighbours attract.

    If all pairs counted, large clusters would swallow phrases and small ones collect the misfits.
    """
    cosines = (vectors @ vectors.T).clip(0) * (sides[:, None] == sides)
    np.fill_diagonal(cosines, 0)
    nearest = np.zeros(cosines.shape, dtype=bool)
    np.put_along_axis(nearest, _largest(cosines, _LINKED_NEIGHBOURS), True, axis=1)
    pull = nearest * cosines**2
    return np.asarray(expit(_LINK_STRENGTH * (pull + pull.T) / 2))


class _Judge:
    """How well forms fit clusters, by the clusters' centres and their nearest members."""

    def __init__(
        self, space: Space, forms: Forms, members: Integers, clustering: Integers, clusters: int
    ) -> None:
        self._space, self._sides, self._members = space, forms.sides, members
        self._columns = [np.flatnonzero(clustering == cluster) for cluster in range(clusters)]
        weighted = space.of_forms(members) * forms.counts[members, None] ** _WEIGHT_POWER
        self._centres = unit_rows(membership(clustering, clusters).T @ weighted).astype(np.float32)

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


def _largest(values: Floats, count: int) -> Integers:
    """The columns of the `count` largest values in each row."""
    count = min(count, values.shape[1])
    return np.argpartition(values, -count, axis=1)[:, -count:]


def _blocks(forms: Integers) -> Iterator[Integers]:
    return (forms[start : start + _BLOCK] for start in range(0, len(forms), _BLOCK))
