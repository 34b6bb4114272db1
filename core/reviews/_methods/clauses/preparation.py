"""From a sample of clauses to the sampler's problem."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core._archive import saved
from core._errors import InputError
from core.reviews._data.arrays import (
    NOWHERE,
    Flags,
    Floats,
    Integers,
    Sparse,
    dense,
    largest,
    membership,
    to_bytes,
    unit_rows,
)
from core.reviews._methods.base import Task
from core.reviews._methods.clauses.sampler.problem import Problem
from core.reviews._methods.clauses.stances import (
    COMPLAINT,
    NONE,
    PRAISE,
    REQUEST,
    with_listed_sides,
)
from core.reviews._methods.clauses.text.features import Features, Observed
from core.reviews._methods.clauses.text.learning import Learned
from core.reviews._methods.clauses.text.sample import Sample
from core.reviews._methods.clauses.text.subject_words import JUDGEMENTS
from core.reviews._methods.clauses.topics import Topics, find_topics, with_given
from core.text.lang.en.tagging import is_known
from core.text.tokens import words

# The similarity at which two topics are as likely to share a subject as not. It rises with the
# smaller one's size, as a topic with many clauses can stand as a property of its own.
_ONE_SUBJECT, _RISE, _CLAUSES_FOR_HALF_THE_RISE = 0.3, 0.35, 60
_LINK_STRENGTH = 25.0  # the log odds that a unit of similarity adds
# Of what else a topic's reviews say. It is more where there are lists, which repeat their text.
_COMPANY_WEIGHT, _LISTED_COMPANY_WEIGHT = 2.5, 6.0

_CANDIDATES = 5
_PRIOR_CLAUSES = 30
_GENERAL = 0.6  # the mean chance, above which a topic is of verdicts on the whole
_SHORTEST_CENTRE = 0.5  # below which a topic's clauses have too little in common
_OPINIONATED = 0.75  # the least share of a topic's clauses that take a stance
_FOREIGN = 0.4  # the share of a topic's words that English lacks
_JUDGING_KEYPHRASES = 0.15


@saved("ClausePreparation")
@dataclass(frozen=True, eq=False)
class Preparation:
    features: Features
    topics: Topics
    general: Integers  # the topics of verdicts on the whole
    specific: Integers  # the topics that may make properties, which are the problem's
    similarity: Floats  # between those
    phrase_topics: Integers  # for each listed phrase, the one that it was given, or NOWHERE
    vectors: Integers  # of the sample's texts, in bytes
    cues: Floats  # of the same, from their words alone, whichever list they are in
    has_stances: bool  # or else a property holds clauses of any stance
    has_signs: bool  # properties are pros and cons, which plain keyphrases are not
    problem: Problem
    warnings: Sequence[str]


def prepare(task: Task, sample: Sample, learned: Learned, groups: Integers) -> Preparation:
    """`groups` are those of the listed phrases, where they have been grouped."""
    features, observed = learned.features, learned.observed
    has_stances, cautions = _has_stances(task, sample, features)
    cues = with_listed_sides(observed.cues, sample.signs)
    stances = cues / cues.sum(axis=1, keepdims=True)
    worth = (1 - stances[:, NONE] * has_stances) * observed.has_subject
    of_phrases, given = _given_topics(sample, groups, observed.has_subject)
    topics = find_topics(observed.vectors, observed.present * features.can_name, worth, given)
    if not len(topics):
        raise InputError(
            f"{task.corpus.name} has only general praise or blame, and says nothing of any "
            "property. Give more reviews, or longer ones."
        )
    members = with_given(topics.posterior(observed.vectors), given) * observed.has_subject[:, None]
    means = members / members.sum(axis=0).clip(1e-9)
    is_general = learned.general @ means > _GENERAL
    is_specific = ~is_general & (np.linalg.norm(topics.centres, axis=1) >= _SHORTEST_CENTRE)
    is_specific &= worth @ means >= _OPINIONATED
    is_specific &= _foreign_shares(features, observed.present) @ means < _FOREIGN
    is_specific[: given.max() + 1] = True
    specific = np.flatnonzero(is_specific if is_specific.any() else np.ones(len(topics)))

    members = members[:, specific]
    company = _company(sample, observed.vectors, stances * worth[:, None], members)
    weight = _LISTED_COMPANY_WEIGHT if sample.is_well_listed else _COMPANY_WEIGHT
    if sample.is_well_listed and features.encoder is None:
        weight *= 2  # as nothing else tells that two words mean the same
    directions = unit_rows(unit_rows(topics.centres[specific]) + weight * company)
    similarity = np.maximum(directions @ directions.T, _common_word(features, observed, members))
    similarity += _pinned_together(task, sample, members)

    # To the sampler, a clause of any other topic is of none.
    shares = topics.shares[specific] / topics.shares[specific].sum()
    fits = members / shares / (1 - members.sum(axis=1, keepdims=True)).clip(1e-6)
    candidates = largest(members, _CANDIDATES)
    problem = Problem(
        sample.sizes,
        sample.levels,
        cues,
        candidates.astype(np.int16),
        np.take_along_axis(fits, candidates, axis=1).astype(np.float32),
        shares,
        _links(similarity, members.sum(axis=0)),
    )
    return Preparation(
        features,
        topics,
        np.setdiff1d(np.flatnonzero(is_general), specific),
        specific,
        similarity,
        of_phrases,
        to_bytes(observed.vectors),
        observed.cues,
        has_stances,
        has_stances and not _are_plain(task, sample),
        problem,
        [*sample.warnings, *cautions],
    )


def _given_topics(
    sample: Sample, groups: Integers, has_subject: Flags
) -> tuple[Integers, Integers]:
    """The topic of each phrase, and of each text of the sample. General verdicts found none."""
    of_texts = np.r_[np.full(sample.clauses, NOWHERE), groups[sample.phrase_rows]]
    is_grouped, size = of_texts != NOWHERE, groups.max(initial=NOWHERE) + 1
    margins = np.bincount(of_texts[is_grouped], has_subject[is_grouped] - 0.5, size)
    numbers = np.r_[np.where(margins > 0, np.cumsum(margins > 0) - 1, NOWHERE), NOWHERE]
    return numbers[groups], np.where(has_subject, numbers[of_texts], NOWHERE)


def _links(similarity: Floats, sizes: Floats) -> Floats:
    smaller = np.minimum.outer(sizes, sizes)
    neutral = _ONE_SUBJECT + _RISE * smaller / (smaller + _CLAUSES_FOR_HALF_THE_RISE)
    return np.asarray(_LINK_STRENGTH * (similarity - neutral) * (1 - np.eye(len(sizes))))


def _are_plain(task: Task, sample: Sample) -> bool:
    signs = sample.phrases.signs[sample.phrase_rows]
    return task.corpus.side is None and bool(np.count_nonzero(signs) < len(signs) / 2)


def _has_stances(task: Task, sample: Sample, features: Features) -> tuple[bool, list[str]]:
    phrases = sample.phrases
    if task.corpus.side is not None:
        return True, []
    if _are_plain(task, sample):
        judges = [not JUDGEMENTS.isdisjoint(words(text)) for text in phrases.texts]
        return bool(np.average(judges, weights=phrases.counts) > _JUDGING_KEYPHRASES), []
    if features.word_cues.any() or phrases.signs.any():
        return True, []
    return False, [
        "With no embedding model, ratings or lists, praise cannot be told from complaint in this "
        "language, so the properties have no side."
    ]


def _foreign_shares(features: Features, present: Sparse) -> Floats:
    """The detector misses some texts, such as Hindi in Latin letters. They make a topic."""
    if features.terms.languages.codes != ("en",):
        return np.zeros(present.shape[0])
    unknown = np.array([not is_known(word) for word in features.terms.spellings], np.float32)
    return np.asarray((present @ unknown - 1).clip(0) / (present.sum(axis=1) - 1).clip(1))


def _company(sample: Sample, vectors: Floats, stances: Floats, members: Floats) -> Floats:
    """For each topic, what the same reviews go on to say on the same side, beyond the usual."""
    reviews, total = membership(sample.review_of, len(sample.sizes)), np.zeros(1)
    for on_side in (stances[:, PRAISE], stances[:, COMPLAINT] + stances[:, REQUEST]):
        unusual = (vectors - on_side @ vectors / (on_side.sum() + 1e-9)) * on_side[:, None]
        others = (reviews.T @ unusual)[sample.review_of] - unusual
        count = (reviews.T @ on_side)[sample.review_of] - on_side
        total = total + (members * on_side[:, None]).T @ (others / np.sqrt(1 + count)[:, None])
    return np.asarray(total / (members.sum(axis=0)[:, None] + _PRIOR_CLAUSES))


def _common_word(features: Features, observed: Observed, members: Floats) -> Floats:
    """For two topics, the chance that a clause of each has the word that they most share."""
    shares = (observed.present * features.can_name).T @ members / members.sum(axis=0).clip(1)
    shares = shares[shares.max(axis=1) > _ONE_SUBJECT]
    both = np.asarray((shares[:, :, None] * shares[:, None]).max(axis=0, initial=0))
    return np.where(both > _ONE_SUBJECT, both, -1)


def _pinned_together(task: Task, sample: Sample, members: Floats) -> Floats:
    """Up to 1 for two topics whose phrases the user put in one property, and -1 for in two."""
    names = {identity: name for identity, name in task.pins.names.items() if name is not None}
    if not names:
        return np.zeros((members.shape[1],) * 2)
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names.values()))}
    said = [" ".join(words(text)) for text in sample.texts]
    agreement = np.zeros((members.shape[1],) * 2)
    for polarity in ("+", "-", ""):
        groups = [numbers.get(names.get(polarity + text, ""), NOWHERE) for text in said]
        pinned = dense(membership(np.array(groups), len(numbers)).T @ members)
        pinned = pinned / (pinned.sum(axis=0) + 1)
        agreement += 2 * pinned.T @ pinned - np.outer(pinned.sum(axis=0), pinned.sum(axis=0))
    return agreement.clip(-1, 1)
