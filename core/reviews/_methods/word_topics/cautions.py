"""What a user should know before trusting a model."""

from collections.abc import Iterator, Sequence

from core.reviews._data.corpus import Corpus, Review
from core.reviews._methods.settings import Settings
from core.reviews._methods.word_topics.plan import Pins
from core.text.plurals import counted

_FEW_REVIEWS = 50
_PARTED = 0.1  # the λ below which the topics no longer follow the clusters


def about_the_corpus(
    corpus: Corpus, learning: Sequence[Review], language: str, pins: Pins
) -> Iterator[str]:
    if corpus.mined:
        yield from corpus.warnings[-1:]
    if language != "english":
        yield (
            f"The reviews seem to be in {language.title()}. Phrases are grouped by their words "
            "alone, and negation is understood only in English, so check the evidence."
        )
    if len(corpus) < _FEW_REVIEWS:
        yield (
            f"{corpus.name} has only {counted(len(corpus), 'review')}, so the "
            "clusters and thresholds are rough. A few hundred give much better ones."
        )
    if not any(review.text.strip() for review in learning):
        yield "No review has a body, so the topics were learned from the phrases alone."
    if pins.unknown and not pins.only:
        yield f"{pins.unknown:,} pinned phrases are in no review, and were left out."


def about_the_fit(settings: Settings, clusters: int, sweeps: int, coupling: float) -> Iterator[str]:
    if settings.clusters is not None and clusters < settings.clusters:
        yield f"The phrases fill {clusters} of the {settings.clusters} clusters asked for."
    if not sweeps:
        yield "Sampling ended before it reached the text, so the topics are unlearned. Run it on."
    elif settings.coupling is None and coupling < _PARTED:
        yield (
            f"λ fell to {coupling:.3f}, so the topics have parted from the clusters and "
            "predictions are near chance. Use the default method, or hold λ (--coupling 0.9)."
        )
