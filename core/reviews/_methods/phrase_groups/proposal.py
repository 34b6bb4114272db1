"""The first clustering, which also settles how many clusters there are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from core._errors import InputError
from core.reviews._data.arrays import (
    NOWHERE,
    Floats,
    Integers,
    Sparse,
    blocks,
    dense,
    largest,
    membership,
    unit_rows,
)
from core.reviews._methods.phrase_groups.forms import Forms
from core.reviews._methods.phrase_groups.linkage import Merge, cut, find_merges
from core.reviews._methods.settings import Settings
from core.reviews._methods.word_topics.plan import MOST_SAMPLED, Counts, Space
from core.reviews._methods.word_topics.vocabulary import Vocabulary

_MOST_CLUSTERS = 60
WEIGHT_POWER = 0.5  # of a form's count

_FEWEST_ON_A_SIDE = 150  # one-off forms fill up a side with fewer, as the cons often are
_SMOOTHING, _SMOOTHING_NEIGHBOURS = 0.5, 20
_PARAPHRASE = 0.5  # the cosine at which a rare form counts towards a cluster's size
_STRAY = 3  # mentions, up to which a form may be only a case of another
_ALIKE = 0.26  # the similarity down to which clusters merge
_SURELY_ALIKE = 0.46  # up to which the forms merge by meaning alone
_COOCCURRENCE_WEIGHT = 0.5
_GENERAL_REACH = 0.7  # "great" is a little like every pro, and must not gather them
_REVIEWS_TO_TRUST = 2
_PROFILE_WORDS = 2000
_FEWEST_MENTIONS = 4  # of a cluster, in a corpus that can spare smaller ones
_MENTIONS_FOR_EACH_REQUIRED = 100
_SMALLEST_SHARE = 0.004  # of the mentions on a cluster's side


@dataclass(frozen=True, eq=False)
class Proposal:
    forms: Integers
    clusters: Integers
    vectors: Floats


def propose(
    counts: Counts,
    space: Space,
    forms: Forms,
    in_context: Callable[[Integers], Floats] | None,
    settings: Settings,
) -> Proposal:
    """Merge forms while they are alike, and keep the clusters that matter.

    `in_context` gives a second opinion on what some forms mean.
    """
    candidates = _candidates(forms, settings.min_count, counts.name)
    vectors, nearest = _survey(space, forms, candidates)
    nearest = _without_special_cases(nearest, forms, candidates, counts.vocabulary)
    if in_context is not None:
        vectors = unit_rows(vectors + in_context(candidates))
    clusters = groups = forms.groups[candidates]
    if not counts.pins.only:
        weights, sides = forms.counts[candidates] ** WEIGHT_POWER, forms.sides[candidates]
        reach = np.where(forms.general[candidates], _GENERAL_REACH, 1)
        similarity = (vectors @ vectors.T) * np.outer(reach, reach)
        heads = cut(find_merges(similarity, weights, sides, groups, _SURELY_ALIKE), len(vectors), 0)
        head_of_phrase = np.r_[heads, NOWHERE][nearest][space.forms]
        listings = counts.listings @ membership(head_of_phrase, len(heads))
        alike = _cooccurrence(listings, counts.words)[np.ix_(heads, heads)]
        similarity += _COOCCURRENCE_WEIGHT * alike
        merges = find_merges(similarity, weights, sides, groups, _ALIKE)
        support = forms.counts @ membership(nearest, len(candidates))
        clusters = _select(merges, support, sides, groups, settings.clusters)
    kept = clusters != NOWHERE
    return Proposal(candidates[kept], clusters[kept], vectors[kept])


def _candidates(forms: Forms, min_count: int, name: str) -> Integers:
    """The forms that may found a cluster: the most frequent, and the shortest among equals."""
    order = np.lexsort((np.array(list(map(len, forms.gists))), -forms.counts))
    order = order[forms.placeable[order]]
    if not len(order):
        raise InputError(
            f'No keyphrase in {name} names anything: all are like "the" or "none". '
            "Check which columns are read as pros, cons and keyphrases."
        )
    wanted = forms.counts[order] >= min_count
    for side in np.unique(forms.sides[order]):
        wanted[np.flatnonzero(forms.sides[order] == side)[:_FEWEST_ON_A_SIDE]] = True
    chosen = wanted & (np.cumsum(wanted) <= MOST_SAMPLED)
    chosen[np.unique(forms.groups[order], return_index=True)[1]] = True  # one of each pinned group
    return np.asarray(order[chosen])


def _survey(space: Space, forms: Forms, candidates: Integers) -> tuple[Floats, Integers]:
    """Each candidate's vector, drawn towards its neighbours, and each form's nearest candidate."""
    vectors, nearest = space.of_forms(candidates), np.full(len(forms.counts), NOWHERE)
    closeness: Any = np.zeros((len(candidates), 0), dtype=np.float32)
    neighbours: Any = np.zeros(closeness.shape, dtype=np.intp)
    count = min(_SMOOTHING_NEIGHBOURS, 1 + len(forms.counts) // 100)
    for block in blocks(np.flatnonzero(forms.placeable)):
        cosines = vectors @ space.of_forms(block).T
        same_side = cosines * (forms.sides[candidates, None] == forms.sides[block])
        is_paraphrase = same_side.max(axis=0) >= _PARAPHRASE
        nearest[block] = np.where(is_paraphrase, same_side.argmax(axis=0), NOWHERE)
        closeness = np.hstack([closeness, cosines])
        neighbours = np.hstack([neighbours, np.broadcast_to(block, cosines.shape)])
        best = largest(closeness, count)
        closeness, neighbours = (np.take_along_axis(a, best, 1) for a in (closeness, neighbours))
    nearest[candidates] = range(len(candidates))
    pulls = zip(closeness.T.clip(0), neighbours.T, strict=True)
    around = unit_rows(sum(pull[:, None] * space.of_forms(rows) for pull, rows in pulls))
    return unit_rows((1 - _SMOOTHING) * vectors + _SMOOTHING * around), nearest


def _without_special_cases(
    nearest: Integers, forms: Forms, candidates: Integers, vocabulary: Vocabulary
) -> Integers:
    """Where "slow service" recurs, "slow service on weekends" founds no cluster of weekends."""
    recurring = np.flatnonzero(forms.counts[candidates] > _STRAY)
    strays = np.flatnonzero(
        forms.placeable & (forms.counts <= _STRAY) & ~np.isin(nearest, recurring)
    )
    inner, outer = (
        vocabulary.tokens([forms.gists[form] for form in chosen.tolist()]).counts().sign()
        for chosen in (candidates[recurring], strays)
    )
    shared = (outer @ inner.T).tocoo()
    stray, parent = strays[shared.row], recurring[shared.col]
    holds = shared.data == inner.sum(axis=1)[shared.col]
    holds &= forms.sides[stray] == forms.sides[candidates[parent]]
    return np.where(np.isin(np.arange(len(nearest)), stray[holds]), NOWHERE, nearest)


def _cooccurrence(listings: Sparse, words: Sparse) -> Floats:
    """How alike the words are that the reviews behind two groups use more, or less, than usual."""
    seen = dense(listings.sign().T @ words[:, :_PROFILE_WORDS].sign())
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / max(seen.sum(), 1)
    surprise = unit_rows((seen - expected) / np.sqrt(expected + 2))
    reviews = listings.sign().sum(axis=0)[:, None]
    surprise *= np.sqrt(reviews / (reviews + _REVIEWS_TO_TRUST))
    return np.asarray(surprise @ surprise.T)


def _select(
    merges: list[Merge],
    support: Floats,
    sides: Integers,
    groups: Integers,
    wanted: int | None,
) -> Integers:
    """Each candidate's cluster. Those of clusters too small to keep are in none."""
    # Against its own side, so that a frequent complaint is not crowded out by middling praise.
    side_totals = (sides[:, None] == sides) @ support
    fewest = min(1 + support.sum() // _MENTIONS_FOR_EACH_REQUIRED, _FEWEST_MENTIONS)
    required = np.maximum(fewest, _SMALLEST_SHARE * side_totals)
    for level in np.arange(_ALIKE, 1, 0.05):  # finer only if more clusters are asked for
        heads = cut(merges, len(support), level)
        sizes = np.bincount(heads, support, len(heads))
        ranked = np.argsort(-sizes / np.sqrt(1 + side_totals), kind="stable")
        found = [head for head in ranked if sizes[head] >= min(required[head], sizes.max())]
        if len(found) >= (wanted or 0):
            break
    pinned = [heads[groups == group][0] for group in range(groups.max() + 1)]
    kept = list(dict.fromkeys(pinned + found))[: max(wanted or _MOST_CLUSTERS, len(pinned))]
    numbers = np.full(len(heads), NOWHERE)
    numbers[kept] = range(len(kept))
    return numbers[heads]
