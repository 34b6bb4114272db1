"""The clauses and listed phrases that a fit learns from."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from core._errors import InputError, Remedy
from core.reviews._data.arrays import NOWHERE, Flags, Integers, owners
from core.reviews._data.clauses import cutter, listed_clauses, text_of, wordings
from core.reviews._data.corpus import Corpus, Review
from core.reviews._data.phrases import Phrases
from core.reviews._methods.base import Task
from core.reviews._methods.clauses.mixture import RATING_LEVELS
from core.text.formatting import counted
from core.text.languages import LANGUAGES, foreign, language_of, languages_of
from core.text.tokens import words

# Embedding takes most of a fit's time. At these sizes a property of 0.2% still has 30 clauses.
_MOST_TEXTS, _MOST_MENTIONS = 16_000, 6_000
_MOST_REVIEWS = 8_000
_CLAUSES_A_REVIEW = 60
_MIXED_SHARE, _RAREST_LANGUAGE = 0.1, 0.02  # of the reviews
_MOST_DETECTED = 500
_WELL_LISTED = 0.1  # of the texts


@dataclass(frozen=True, eq=False)
class Sample:
    """`texts` are the reviews' clauses laid end to end, and then the phrases that they list."""

    languages: tuple[str, ...]  # the main one first
    reviews: Sequence[Review]
    texts: Sequence[str]
    sizes: Integers  # how many clauses each review has
    levels: Integers  # each review's rating, from 0 up, or NOWHERE
    review_of: Integers  # for each text
    is_foreign: Flags  # for each text: not in the main language
    phrases: Phrases  # all that the corpus lists
    phrase_rows: Integers  # for each listed text
    held_out: Sequence[str]  # the ids of reviews whose text is kept for tuning thresholds
    warnings: Sequence[str]

    @property
    def clauses(self) -> int:
        return len(self.texts) - len(self.phrase_rows)

    @property
    def is_well_listed(self) -> bool:
        return len(self.phrase_rows) >= _WELL_LISTED * len(self.texts)

    @property
    def runs(self) -> Integers:
        """How many of the texts are read together: a review's clauses, or one listed phrase."""
        return np.append(self.sizes, np.ones(len(self.phrase_rows), dtype=np.int32))

    @property
    def read(self) -> int:
        """How many reviews gave a text."""
        return len(np.unique(self.review_of))

    @property
    def is_news(self) -> Flags:
        """A wording's 1st, 4th, 16th... use. Else each stock phrase would be a finding.

        Listing is a choice of heading, so there the 2nd, 8th... count too.
        """
        said = pd.Series([" ".join(words(text)) for text in self.texts])
        is_listed = np.arange(len(said)) >= self.clauses
        uses = said.groupby([said, is_listed]).cumcount() + 1
        return np.isin(uses, 4 ** np.arange(8)) | (np.isin(uses, 2 ** np.arange(16)) & is_listed)

    @property
    def signs(self) -> Integers:
        """For each text: 1 for a listed pro, -1 for a listed con, and else 0."""
        return np.append(np.zeros(self.clauses, np.int8), self.phrases.signs[self.phrase_rows])


def draw_sample(task: Task, known: tuple[str, ...] = ()) -> Sample:
    """`known` are the languages, where a model has settled them."""
    corpus, phrases = task.corpus, Phrases.of(task.corpus)
    can_be_tuned = task.development is not None or any(r.keyphrases or r.gold for r in corpus)
    held_out = [review.id for review in task.split()[1]] if can_be_tuned else []
    unread = set() if task.development is not None else set(held_out)
    reviews = random.Random(task.settings.seed).sample(
        corpus.reviews, min(len(corpus), _MOST_REVIEWS)
    )
    languages, is_foreign = _languages(corpus, reviews, known)
    if len(languages) > 1:  # a review that is too short to be plainly foreign must give no label
        likeliest = languages_of(list(map(text_of, reviews)))
        is_foreign = np.array([each.code != languages[0] for each in likeliest])
    is_unread = is_foreign & (languages == ("en",))  # the other encoder reads every language
    most = max(_CLAUSES_A_REVIEW, _MOST_TEXTS // len(reviews))
    clauses: list[str] = []
    sizes, listed, listers, read = [], list[int](), list[int](), 0
    cut = cutter(languages).texts_by_review(reviews)
    for number, (review, said) in enumerate(zip(reviews, cut, strict=True)):
        has_room = len(clauses) + len(listed) < _MOST_TEXTS
        is_read = has_room and not (
            listed_clauses(review) or is_unread[number] or review.id in unread
        )
        taken = said[:: len(said) // (most + 1) + 1] if is_read else []
        clauses += taken
        sizes.append(len(taken))
        read += has_room
        if len(listed) < _MOST_MENTIONS or (has_room and not taken):
            rows = sorted({phrases.rows.get(p.id, NOWHERE) for p in review.keyphrases} - {NOWHERE})
            listed += rows
            listers += [number] * len(rows)
    if not (clauses or listed):
        raise InputError(
            f"{corpus.name} has no words to learn from. "
            f"Check which column holds the text {Remedy('columns', key='text')}."
        )
    review_of = np.r_[owners(sizes), listers].astype(np.int32)
    return Sample(
        languages,
        reviews,
        [*clauses, *wordings(phrases.texts[row] for row in listed)],
        np.array(sizes, dtype=np.int32),
        _rating_levels(reviews),
        review_of,
        is_foreign[review_of],
        phrases,
        np.array(listed, dtype=np.int32),
        held_out,
        _cautions(corpus, len(reviews), read, int(is_unread.sum())),
    )


def _languages(
    corpus: Corpus, reviews: Sequence[Review], known: tuple[str, ...]
) -> tuple[tuple[str, ...], Flags]:
    """Those of the corpus, and which reviews are not in the main one."""
    if corpus.language is not None:
        if corpus.language not in LANGUAGES:
            raise InputError(
                f"Gistbench knows no language {corpus.language!r}. "
                f"Give another code, or none {Remedy('language')}."
            )
        return (corpus.language,), np.zeros(len(reviews), dtype=bool)
    texts = list(map(text_of, reviews))
    if known:
        return known, foreign(texts, known[:1])
    main = language_of(texts).code
    is_foreign = foreign(texts, [main])
    if (share := is_foreign.mean()) < _MIXED_SHARE:
        return (main,), is_foreign
    others = list(compress(texts, is_foreign))[:_MOST_DETECTED]
    uses = Counter(language.code for language in languages_of(others)).most_common()
    common = [code for code, count in uses if share * count >= _RAREST_LANGUAGE * len(others)]
    return tuple(dict.fromkeys([main, *common])), is_foreign


def _rating_levels(reviews: Sequence[Review]) -> Integers:
    """Stars from 1 to 5 keep their meaning, and any other scale is stretched to fit."""
    ratings = np.array([np.nan if r.rating is None else r.rating for r in reviews])
    if np.isnan(ratings).all():
        return np.full(len(reviews), NOWHERE, dtype=np.int8)
    lowest, highest = min(np.nanmin(ratings), 1), np.nanmax(ratings)
    highest = 1 if (lowest, highest) == (0, 1) else max(highest, RATING_LEVELS)
    levels = np.round((ratings - lowest) / (highest - lowest) * (RATING_LEVELS - 1))
    return np.asarray(np.nan_to_num(levels, nan=NOWHERE), dtype=np.int8)


def _cautions(corpus: Corpus, drawn: int, read: int, unread: int) -> list[str]:
    cautions = []
    if read < len(corpus):
        cautions.append(
            f"The properties were learned from a random {read:,} of the {len(corpus):,} reviews. "
            "Summaries still count them all."
        )
    if unread:
        cautions.append(
            f"The fit left out {counted(unread, 'review')} of {drawn:,} that seem not to be in "
            "English."
        )
    return cautions
