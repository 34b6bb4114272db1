"""From a corpus to the sampler's problem. Each method is a choice of parts here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from core._errors import InputError
from core._progress import Progress
from core.reviews._arrays import NOWHERE, Sparse, dense, membership
from core.reviews._corpus import Corpus, Review
from core.reviews._grouping.default import DefaultPlan, plan_by_meaning
from core.reviews._grouping.forms import Forms, find_subjects
from core.reviews._grouping.meanings import counted_meanings, embedded_meanings, meanings_in_context
from core.reviews._grouping.plan import Pinned, Pins, Plan, Space, by_phrase_id
from core.reviews._grouping.proposal import Usage, propose
from core.reviews._grouping.thesis import plan_as_thesis
from core.reviews._opinion_words import BLAME, NEGATIONS, PRAISE
from core.reviews._phrases import Phrases
from core.reviews._sampler import Problem, SamplerSettings
from core.reviews._scoring.clauses import Clauses, text_of
from core.reviews._settings import Settings
from core.reviews._vocabulary import Vocabulary
from core.text.embeddings import find_encoder
from core.text.tokens import words

_FEWEST_TO_HOLD_OUT = 20
_MOST_HELD_OUT = 1000
_REVIEWS_FOR_SUBJECTS = 3000
_REVIEWS_FOR_COMPANY = 10_000
_PHRASES_AT_ONCE = 32

_MERGE_EMBEDDED, _MERGE_COUNTED = 0.24, 0.30
_HELD_COUPLING = 0.9
_BACKGROUND = 0.6
_SEED_STRENGTH = 1.0


@dataclass(frozen=True, eq=False)
class Preparation:
    """All that a run needs beside its chains and its corpus."""

    settings: Settings
    phrases: Phrases
    vocabulary: Vocabulary
    subjects: Sequence[str]
    pins: Pins
    plan: Plan
    problem: Problem
    embeddings: bool
    mined: bool
    warnings: Sequence[str]

    def sampler_settings(self) -> SamplerSettings:
        settings = self.settings
        is_default = settings.method == "default"
        holds_coupling = is_default and settings.coupling is None
        return SamplerSettings(
            variant="pca"
            if settings.method == "pca"
            else "gtm"
            if settings.method == "gtm"
            else "dtm",
            seed=settings.seed,
            chains=settings.chains,
            phrase_sweeps=settings.phrase_sweeps,
            text_sweeps=settings.text_sweeps,
            joint_sweeps=settings.max_sweeps if settings.sweeps is None else settings.sweeps,
            stop_at_convergence=settings.sweeps is None,
            averaged_sweeps=settings.estimate_sweeps,
            coupling=_HELD_COUPLING if holds_coupling else settings.coupling,
            background=_BACKGROUND if is_default else 0.0,
            phrase_move="marginal" if is_default else "conditional",
            document_topic_prior=settings.document_topic_prior,
            topic_word_prior=settings.topic_word_prior,
        )


def development_split(corpus: Corpus, settings: Settings) -> tuple[Corpus, Corpus]:
    """The reviews that the topics learn from, and those held out to tune the thresholds."""
    share = min(settings.development_share, _MOST_HELD_OUT / max(len(corpus), 1))
    if share * len(corpus) < _FEWEST_TO_HOLD_OUT:
        share = 0.0
    learning, development = corpus.split(seed=settings.seed, shares=(1 - share, share))
    return learning, development


def prepare(
    corpus: Corpus,
    learning: Sequence[Review],
    settings: Settings,
    pinned: Pinned,
    is_whole_clustering: bool,
    threads: int | None,
    progress: Progress,
) -> Preparation:
    """Every phrase of `corpus` is grouped, and only the text of `learning` is sampled."""
    is_default = settings.method == "default"
    encoder, warnings = find_encoder(settings.embeddings, progress) if is_default else (None, [])
    progress("Counting words and phrases", 0, None)
    phrases = Phrases.of(corpus)
    pins = Pins.of(phrases, by_phrase_id(pinned), is_whole_clustering)
    texts = list(map(text_of, learning))
    known = chain(*map(words, phrases.texts), sorted(PRAISE | BLAME | NEGATIONS))
    vocabulary = Vocabulary.of(texts, known)
    if not (len(phrases) and vocabulary.topical):
        raise InputError(
            f"{corpus.name} has no {'words but stop words' if len(phrases) else 'phrases'} to "
            "learn from. Check which columns are read as the text, the pros and the cons."
        )
    counts, listings = vocabulary.counts(texts)[:, : vocabulary.topical], phrases.listings(learning)
    subjects = find_subjects(texts[:_REVIEWS_FOR_SUBJECTS]) if is_default else []
    if is_default:
        forms = Forms.of(phrases, pins, subjects)
        if encoder is None:
            clauses = Clauses.of(learning[:_REVIEWS_FOR_COMPANY], vocabulary)
            meanings, in_context = counted_meanings(forms, vocabulary, clauses.counts), None
        else:
            embed = partial(
                encoder.encode,
                batch_size=_PHRASES_AT_ONCE,
                threads=threads,
                progress=progress,
                task="Reading the phrases",
            )
            meanings = embedded_meanings(forms, phrases, vocabulary, embed)
            subject = subjects[0] if subjects else "product"
            in_context = partial(meanings_in_context, forms, phrases, subject, embed)
        progress("Proposing clusters", 0, None)
        space = Space(forms.of_phrase, meanings.forms, forms.tones)
        usage = Usage(listings @ membership(space.forms, len(forms.counts)), counts)
        lowest = _MERGE_EMBEDDED if encoder else _MERGE_COUNTED
        proposal = propose(space, forms, usage, in_context, lowest, pins, settings)
        terms = _topical_terms(forms, phrases, vocabulary)
        plan: Plan = plan_by_meaning(space, forms, terms, meanings.words, proposal, settings)
    else:
        plan = plan_as_thesis(learning, phrases, vocabulary, pins, settings)
    problem = _problem(plan, counts, listings)
    return Preparation(
        settings,
        phrases,
        vocabulary,
        subjects,
        pins,
        plan,
        problem,
        embeddings=encoder is not None,
        mined=corpus.mined,
        warnings=warnings,
    )


def _topical_terms(forms: Forms, phrases: Phrases, vocabulary: Vocabulary) -> Sparse:
    """The words of each form's gist. General praise has none, and takes those of its phrases."""
    is_general = np.array([not about for about in forms.gists])[forms.of_phrase]
    rows = np.flatnonzero(is_general)
    shares = phrases.counts[rows] / forms.counts[forms.of_phrase[rows]]
    members = membership(forms.of_phrase[rows], len(forms.counts)) * shares[:, None]
    general = members.T @ vocabulary.counts([phrases.texts[row] for row in rows])
    terms = vocabulary.tokens(forms.gists).counts().sign() + general
    return terms.tocsr()[:, : vocabulary.topical].astype(np.float32)


def _problem(plan: Plan, counts: Sparse, listings: Sparse) -> Problem:
    clusters = plan.allowed.shape[1]
    listed = listings @ membership(plan.space.forms, len(plan.space.tones))
    placed = seeds = None
    if isinstance(plan, DefaultPlan) and plan.initial is not None:
        homes, _ = plan.place(plan.initial[0], np.eye(clusters)[plan.initial[0]], None)
        mentions = membership(homes, clusters) * plan.forms.counts[:, None]
        seeds = _SEED_STRENGTH * dense(mentions.T @ plan.terms)
        homes[plan.sampled] = NOWHERE
        placed = listed @ membership(homes, clusters)
    return Problem(
        words=counts,
        phrases=listed[:, plan.sampled],
        similarity=plan.similarity,
        clusters=clusters,
        initial=plan.initial,
        allowed=plan.allowed,
        seeds=seeds,
        placed=placed,
    )
