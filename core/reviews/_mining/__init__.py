"""Keyphrases for reviews whose authors listed none, mined from their text (thesis, 2.1.1)."""

from collections.abc import Sequence
from dataclasses import replace

from core._errors import InputError
from core._progress import Progress, silent
from core._remedies import Remedy
from core.reviews._data.corpus import Corpus, Keyphrase
from core.reviews._mining import opinions, pruning, terms
from core.text.lang import ENGLISH, Language, language_of
from core.text.masking import masked

_FEWEST_WITH_LISTS = 0.05  # of the reviews
_FEWEST_WITH_OPINIONS = 0.2
_SAMPLED = 2000  # reviews, to learn which words are nouns here
_TASK = "Mining opinion phrases"


def with_phrases(corpus: Corpus, *, progress: Progress = silent) -> Corpus:
    """The corpus itself, or with mined phrases if hardly any of its reviews list their own."""
    listing = sum(bool(review.keyphrases) for review in corpus)
    if listing and listing >= _FEWEST_WITH_LISTS * len(corpus):
        return corpus
    return mine_phrases(corpus, progress=progress)


def mine_phrases(corpus: Corpus, *, progress: Progress = silent) -> Corpus:
    """The same reviews, with mined phrases in those that list none, and a warning that says so."""
    texts, ratings = [masked(r.full_text) for r in corpus], [r.rating for r in corpus]
    language = language_of(texts)
    found = _opinions(texts, ratings, progress) if language == ENGLISH else []
    how = "opinion phrases were mined from their text"
    if sum(map(bool, found)) <= _FEWEST_WITH_OPINIONS * len(corpus):
        recurring = terms.recurring_terms(texts, ratings, language)
        if sum(map(bool, recurring)) > sum(map(bool, found)):
            found, how = recurring, _how_terms_were_mined(language, recurring)
    if not any(found) and not any(review.keyphrases for review in corpus):
        raise InputError(
            f"{corpus.name} lists no pros, cons or keyphrases, and its text has no opinions or "
            "recurring terms to mine. Add more reviews, or name the column of phrases "
            f"{Remedy('columns', key='pros')}."
        )
    reviews = tuple(
        review if review.keyphrases else replace(review, keyphrases=phrases)
        for review, phrases in zip(corpus, found or [()] * len(corpus), strict=True)
    )
    unlisted = sum(not review.keyphrases for review in corpus)
    warning = f"{unlisted:,} of the {len(corpus):,} reviews list no pros or cons, so {how}."
    return replace(corpus, reviews=reviews, mined=True, warnings=(*corpus.warnings, warning))


def _opinions(
    texts: Sequence[str], ratings: Sequence[float | None], progress: Progress
) -> list[tuple[Keyphrase, ...]]:
    progress(_TASK, 0, len(texts))
    nouns = opinions.find_nouns(map(opinions.as_words, texts[:: 1 + len(texts) // _SAMPLED]))
    found = []
    for done, text in enumerate(texts, 1):
        found.append(opinions.find_opinions(opinions.as_words(text), nouns))
        if done % 200 == 0:
            progress(_TASK, done, len(texts))
    progress(_TASK, len(texts), len(texts))
    return pruning.keyphrases(found, ratings)


def _how_terms_were_mined(language: Language, found: Sequence[Sequence[Keyphrase]]) -> str:
    cause = (
        "The text holds few opinions that Gistbench can read"
        if language == ENGLISH
        else f"The text seems to be {language.name}, and opinions are read only in English"
    )
    rated = any(phrase.polarity for phrases in found for phrase in phrases)
    effect = "only the ratings tell pros from cons" if rated else "no term is a pro or a con"
    return f"recurring terms were mined from their text. {cause}, so {effect}"
