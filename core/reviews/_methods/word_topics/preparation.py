"""From a corpus to the sampler's problem."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from core._archive import saved
from core._errors import InputError
from core.reviews._data.arrays import NOWHERE, membership
from core.reviews._data.clauses import text_of
from core.reviews._data.corpus import Corpus, Review
from core.reviews._data.phrases import Phrases
from core.reviews._methods.pins import Pins
from core.reviews._methods.word_topics.gists import find_subjects
from core.reviews._methods.word_topics.plan import Counts, Plan
from core.reviews._methods.word_topics.vocabulary import Vocabulary
from core.reviews._sampler import Problem
from core.text.lang import ENGLISH, language_of
from core.text.lang.en.opinion_words import BLAME, NEGATIONS, PRAISE
from core.text.tokens import words


@saved("Preparation")
@dataclass(frozen=True, eq=False)
class Preparation:
    """All that a run needs beside its chains and its corpus."""

    phrases: Phrases
    vocabulary: Vocabulary
    subjects: Sequence[str]
    pinned_names: Sequence[str]
    plan: Plan
    problem: Problem
    encoder: str | None
    mined: bool
    warnings: Sequence[str]
    language: str | None = None


def count(corpus: Corpus, learning: Sequence[Review], pins: Pins) -> Counts:
    """Every phrase of `corpus` is grouped, and only the text of `learning` is sampled."""
    phrases, texts = Phrases.of(corpus), list(map(text_of, learning))
    pinned, language = pins.rows_in(phrases), language_of(texts)
    known = chain(*map(words, phrases.texts), sorted(PRAISE | BLAME | NEGATIONS))
    vocabulary = Vocabulary.of(texts, known, language.stop_words)
    if not (len(phrases) and vocabulary.topical):
        raise InputError(
            f"{corpus.name} has no {'words but stop words' if len(phrases) else 'phrases'} to "
            "learn from. Check which columns are read as the text, the pros and the cons."
        )
    subjects = find_subjects(texts) if language == ENGLISH else sorted(language.stop_words)
    counts = vocabulary.counts(texts)[:, : vocabulary.topical]
    listings = phrases.listings(learning)
    return Counts(
        corpus.name, language, learning, phrases, vocabulary, subjects, pinned, counts, listings
    )


def problem_of(plan: Plan, counts: Counts) -> Problem:
    clusters = plan.allowed.shape[1]
    listed = counts.listings @ membership(plan.space.forms, len(plan.groups))
    cluster_of, seeds = plan.start()
    cluster_of[plan.sampled] = NOWHERE
    return Problem(
        words=counts.words,
        phrases=listed[:, plan.sampled],
        similarity=plan.similarity,
        clusters=clusters,
        initial=plan.initial,
        allowed=plan.allowed,
        seeds=seeds,
        placed=listed @ membership(cluster_of, clusters),
    )


def cautions(corpus: Corpus, counts: Counts) -> Iterator[str]:
    """What a user should know of the corpus before trusting the model."""
    if corpus.mined:
        yield from corpus.warnings[-1:]
    if counts.language != ENGLISH:
        yield (
            f"The reviews seem to be in {counts.language.name}. Phrases are grouped by their "
            "words alone, and negation is understood only in English, so check the evidence."
        )
    if not any(review.full_text.strip() for review in counts.reviews):
        yield "No review has a body, so the topics were learned from the phrases alone."
