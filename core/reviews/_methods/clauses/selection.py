"""Which subjects, on which sides, are worth a place in the summary."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.reviews._data.arrays import Floats, Integers, membership
from core.reviews._data.properties import Kind
from core.reviews._methods.clauses.preparation import Preparation
from core.reviews._methods.clauses.stances import COMPLAINT, PRAISE, REQUEST, STANCES
from core.reviews._methods.clauses.text.sample import WELL_LISTED

MOST_PROPERTIES = 60

_FEWEST_CLAUSES, _LEAST_SHARE = 4, 0.004  # of its side's
_BOTH_KINDS, _FEWEST_OF_A_KIND = 1 / 3, 15  # when complaints and requests each make a property
_CHANCE_MENTIONS = 0.25  # times the root of a side's mentions: fewer are a stray wording
_SELDOM_LISTED = 0.25  # of the usual rate


class Claim(NamedTuple):
    """A property, as the model has it: some stances towards a subject."""

    subject: int
    stances: tuple[int, ...]
    sign: int
    kind: Kind = None


def sides(prepared: Preparation) -> list[tuple[tuple[int, ...], int]]:
    if not prepared.has_stances:
        return [(tuple(STANCES), 0)]
    sign = int(prepared.has_signs)
    return [((PRAISE,), sign), ((COMPLAINT, REQUEST), -sign)]


def select(
    prepared: Preparation, subjects: Integers, counts: Floats | Integers, most: int | None
) -> list[Claim]:
    """The largest first. The rarer side is favoured, as a few complaints outweigh stock praise."""
    problem, of_subject = prepared.problem, membership(subjects, subjects.max() + 1)
    counts, listed = counts @ of_subject, problem.expected_counts(problem.sizes.sum()) @ of_subject
    ranked = []
    for stances, sign in sides(prepared):
        sizes, mentions = counts[list(stances)].sum(axis=0), listed[list(stances)].sum(axis=0)
        total = max(sizes.sum(), 1)
        is_frequent = sizes >= max(_FEWEST_CLAUSES, _LEAST_SHARE * total)
        if mentions.sum() >= WELL_LISTED * total:  # what no author lists is an aside
            is_frequent &= mentions >= _SELDOM_LISTED * sizes * mentions.sum() / total
            is_frequent &= mentions >= _CHANCE_MENTIONS * np.sqrt(mentions.sum())
        for subject in np.flatnonzero(sizes):
            for claim in _by_kind(Claim(int(subject), stances, sign), counts[:, subject]):
                size = counts[list(claim.stances), subject].sum()
                ranked.append((bool(is_frequent[subject]), size / np.sqrt(total), claim))
    ranked.sort(key=lambda entry: entry[:2], reverse=True)
    frequent = [claim for is_frequent, _, claim in ranked if is_frequent]
    return (frequent or [claim for *_, claim in ranked])[: most or MOST_PROPERTIES]


def _by_kind(claim: Claim, counts: Floats) -> Iterator[Claim]:
    complaints, requests = counts[COMPLAINT], counts[REQUEST]
    fewer = min(complaints, requests)
    if claim.sign >= 0:
        yield claim
    elif fewer >= max(_FEWEST_OF_A_KIND, _BOTH_KINDS * (complaints + requests)):
        yield claim._replace(stances=(COMPLAINT,))
        yield claim._replace(stances=(REQUEST,), kind="request")
    else:
        yield claim._replace(kind="request" if requests > complaints else None)
