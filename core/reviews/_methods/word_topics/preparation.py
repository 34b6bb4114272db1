"""From a corpus to the sampler's problem. Each method is a choice of parts here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
from stop_words import get_stop_words

from core._archive import saved
from core._errors import InputError
from core._progress import Progress
from core.reviews._data.arrays import NOWHERE, dense, membership
from core.reviews._data.corpus import Corpus, Review
from core.reviews._data.phrases import Phrases
from core.reviews._methods.phrases.forms import find_subjects
from core.reviews._methods.phrases.grouping import plan_by_meaning
from core.reviews._methods.phrases.meanings import Embed
from core.reviews._methods.phrases.placing import DefaultPlan
from core.reviews._methods.settings import Settings
from core.reviews._methods.thesis import plan_as_thesis
from core.reviews._methods.word_topics.cautions import about_the_corpus
from core.reviews._methods.word_topics.clauses import text_of
from core.reviews._methods.word_topics.plan import Material, Pinned, Pins, Plan, by_phrase_id
from core.reviews._methods.word_topics.vocabulary import Vocabulary
from core.reviews._mining.terms import find_language
from core.reviews._sampler import Problem, SamplerSettings
from core.reviews._sampler.settings import Variant
from core.text.embeddings import Encoder, find_encoder
from core.text.lang.en.opinion_words import BLAME, NEGATIONS, PRAISE
from core.text.stopwords import STOP_WORDS
from core.text.tokens import words

_FEWEST_TO_HOLD_OUT = 20
_MOST_HELD_OUT = 1000
_PHRASES_AT_ONCE = 32
_LONGEST_PHRASE = 24  # tokens

_VARIANTS: dict[str, Variant] = {"default": "dtm", "dtm": "dtm", "pca": "pca", "gtm": "gtm"}
_HELD_COUPLING = 0.9
_BACKGROUND = 0.6


@saved("Preparation")
@dataclass(frozen=True, eq=False)
class Preparation:
    """All that a run needs beside its chains and its corpus."""

    settings: Settings
    phrases: Phrases
    vocabulary: Vocabulary
    subjects: Sequence[str]
    pinned_names: Sequence[str]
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
            variant=_VARIANTS[settings.method],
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
    progress("Counting words and phrases", 0, None)
    phrases, texts = Phrases.of(corpus), list(map(text_of, learning))
    pins = Pins.of(phrases, by_phrase_id(pinned), is_whole_clustering)
    language = find_language(texts)
    warnings = list(about_the_corpus(corpus, learning, language, pins))
    encoder = None
    if settings.method == "default" and language == "english":
        encoder, without_encoder = find_encoder(settings.embeddings, progress)
        warnings += without_encoder

    stop_words = STOP_WORDS if language == "english" else frozenset(get_stop_words(language))
    known = chain(*map(words, phrases.texts), sorted(PRAISE | BLAME | NEGATIONS))
    vocabulary = Vocabulary.of(texts, known, stop_words)
    if not (len(phrases) and vocabulary.topical):
        raise InputError(
            f"{corpus.name} has no {'words but stop words' if len(phrases) else 'phrases'} to "
            "learn from. Check which columns are read as the text, the pros and the cons."
        )
    subjects = find_subjects(texts) if language == "english" else sorted(stop_words)
    counts = vocabulary.counts(texts)[:, : vocabulary.topical]
    listings = phrases.listings(learning)
    material = Material(
        corpus.name, learning, phrases, vocabulary, subjects, pins, counts, listings
    )
    if settings.method == "default":
        embed = None if encoder is None else _embedder(encoder, threads, progress)
        plan: Plan = plan_by_meaning(material, embed, settings, progress)
    else:
        plan = plan_as_thesis(material, settings)
    return Preparation(
        settings,
        phrases,
        vocabulary,
        subjects,
        pins.names,
        plan,
        _problem(plan, material),
        embeddings=encoder is not None,
        mined=corpus.mined,
        warnings=warnings,
    )


def _embedder(encoder: Encoder, threads: int | None, progress: Progress) -> Embed:
    return partial(
        encoder.encode,
        max_tokens=_LONGEST_PHRASE,
        batch_size=_PHRASES_AT_ONCE,
        threads=threads,
        progress=progress,
        task="Reading the phrases",
    )


def _problem(plan: Plan, material: Material) -> Problem:
    clusters = plan.allowed.shape[1]
    listed = material.listings @ membership(plan.space.forms, len(plan.groups))
    homes, seeds = plan.groups.copy(), None
    if isinstance(plan, DefaultPlan) and plan.initial is not None:
        homes, _ = plan.place(plan.initial[0], np.eye(clusters)[plan.initial[0]], None)
        # Each topic starts from the words of its cluster's phrases.
        seeds = dense((membership(homes, clusters) * plan.forms.counts[:, None]).T @ plan.terms)
    homes[plan.sampled] = NOWHERE
    return Problem(
        words=material.counts,
        phrases=listed[:, plan.sampled],
        similarity=plan.similarity,
        clusters=clusters,
        initial=plan.initial,
        allowed=plan.allowed,
        seeds=seeds,
        placed=listed @ membership(homes, clusters),
    )
