"""The grouping, step by step: forms, their meanings, a proposal, and a plan."""

from functools import partial

import numpy as np

from core._progress import Progress
from core.reviews._data.arrays import Sparse, membership
from core.reviews._methods.phrase_groups.forms import Forms
from core.reviews._methods.phrase_groups.meanings import (
    Embed,
    counted_meanings,
    embedded_meanings,
    meanings_in_context,
)
from core.reviews._methods.phrase_groups.placing import MeaningPlan, plan_around
from core.reviews._methods.phrase_groups.proposal import propose
from core.reviews._methods.settings import Settings
from core.reviews._methods.word_topics.clauses import Clauses
from core.reviews._methods.word_topics.plan import Counts, Space

_REVIEWS_FOR_COMPANY = 10_000


def plan_by_meaning(
    counts: Counts, embed: Embed | None, settings: Settings, progress: Progress
) -> MeaningPlan:
    phrases, vocabulary = counts.phrases, counts.vocabulary
    forms = Forms.of(phrases, counts.pins, counts.subjects)
    if embed is None:
        clauses = Clauses.of(counts.reviews[:_REVIEWS_FOR_COMPANY], vocabulary)
        meanings, in_context = counted_meanings(forms, vocabulary, clauses.counts), None
    else:
        meanings = embedded_meanings(forms, phrases, vocabulary, embed)
        subject = next(iter(counts.subjects), "product")
        in_context = partial(meanings_in_context, forms, phrases, subject, embed)
    progress("Proposing clusters", 0, None)
    space = Space(forms.of_phrase, meanings.forms, forms.tones)
    proposal = propose(counts, space, forms, in_context, settings)
    terms = _topical_terms(forms, counts)
    return plan_around(proposal, space, forms, terms, meanings.words, settings)


def _topical_terms(forms: Forms, counts: Counts) -> Sparse:
    """The words of each form's gist. General praise has none, and takes those of its phrases."""
    phrases, vocabulary = counts.phrases, counts.vocabulary
    rows = np.flatnonzero(forms.general[forms.of_phrase])
    shares = phrases.counts[rows] / forms.counts[forms.of_phrase[rows]]
    members = membership(forms.of_phrase[rows], len(forms.counts)) * shares[:, None]
    general = members.T @ vocabulary.counts([phrases.texts[row] for row in rows.tolist()])
    terms = vocabulary.tokens(forms.gists).counts().sign() + general
    return terms.tocsr()[:, : vocabulary.topical].astype(np.float32)
