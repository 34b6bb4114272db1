"""What a method learns: phrases, their properties, and a scorer that finds those in text."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from core._archive import require, saved
from core._progress import Progress
from core.reviews._data.answers import Answer
from core.reviews._data.arrays import Flags, Floats, Integers, Sparse
from core.reviews._data.clauses import cutter
from core.reviews._data.corpus import Corpus, Keyphrase, Review, Side
from core.reviews._data.phrases import POLARITIES, Phrases
from core.reviews._data.properties import BriefChoices, OwnProperty, Properties
from core.reviews._methods.settings import Settings
from core.text.tokens import words

_OWN_CHARACTERS = 80  # from which no two authors write the same


@saved("Seen")
@dataclass(frozen=True, eq=False)
class Seen:
    digests: Integers  # one for each review, sorted
    columns: Mapping[str, str | tuple[str, ...]]
    headers: tuple[str, ...]
    side: Side | None
    count: int  # of the reviews, by which a record that was cut short is known

    def __post_init__(self) -> None:
        require(self.digests.shape == (self.count,), "sizes differ")
        require(self.side in (None, "pros", "cons"), "no such side")

    @classmethod
    def of(cls, corpus: Corpus) -> "Seen":
        digests = np.sort(np.fromiter(map(_digest, corpus), np.int64))
        return cls(digests, dict(corpus.columns), corpus.headers, corpus.side, len(digests))

    def with_reviews(self, added: Corpus) -> "Seen":
        latest = Seen.of(added)
        digests = np.sort(np.r_[self.digests, latest.digests])
        layout = latest if added.columns else self
        return replace(layout, digests=digests, side=self.side, count=len(digests))

    def layout(self) -> Corpus:
        """With no reviews. A file that is read after it is read as the last was."""
        return Corpus((), "", columns=self.columns, headers=self.headers, side=self.side)

    def split(self, corpus: Corpus) -> tuple[Corpus, Corpus]:
        """The reviews that came before, and the rest. Each earlier one answers for one like it."""
        left = Counter(self.digests.tolist())
        earlier: list[Review] = []
        added: list[Review] = []
        for review in corpus:
            left[digest := _digest(review)] -= 1
            (earlier if left[digest] >= 0 else added).append(review)
        return corpus._with(earlier), corpus._with(added)


def _digest(review: Review) -> int:
    """Many write "Good app", so a short review is known by its day too, or else by its id."""
    text = review.text or review.title
    said = " ".join((text or " ".join(p.id for p in review.keyphrases)).casefold().split())
    mark = f"{review.rating or 0:g} {review.date or review.id}" * (len(text) < _OWN_CHARACTERS)
    content = ascii([said, review.product, mark]).encode()
    return int.from_bytes(blake2b(content, digest_size=8).digest(), "little", signed=True)


@saved("Sampling")
@dataclass(frozen=True)
class Sampling:
    """How the chains ran.

    tokens: in one sweep.
    sweeps: over the text, by one chain.
    ending: "converged", "budget" or "stopped".
    verdict, message: whether the chains converged, in a word or two and in a sentence.
    coupling: the estimate of λ, or in a model of clauses the share of them that state a finding.
    """

    tokens: int
    sweeps: int
    chains: int
    ending: str
    verdict: str
    message: str
    coupling: float | None = None


class Reading(NamedTuple):
    """Some reviews' scores, and their clauses laid end to end. Columns are the properties."""

    scores: Floats  # (reviews, properties), from 0 to 1
    sizes: Integers  # how many clauses each review has
    spans: Integers  # (clauses, 2), into `text_of` the review
    support: Floats  # (clauses, properties). A review's quote is its clause with the most.
    sentences: Integers | None = None  # as `spans`: what to quote for each clause, if not itself
    clarity: Floats | None = None  # as `support`: how plainly the clause says it, if that differs
    unread: Flags | None = None  # the reviews in a language that the reader does not know


class Reader(ABC):
    """A scorer at work on the properties as they stand. Threads share it."""

    @abstractmethod
    def read(self, reviews: Sequence[Review]) -> Reading:
        """From `text_of` each review alone, and never from its rating."""

    @abstractmethod
    def top_words(self) -> Sequence[str]:
        """For each property, some words that are particular to it, joined by commas."""

    @property
    def has_encoder(self) -> bool:
        """Whether it reads with one. Offline, a scorer that uses embeddings may get none."""
        return False

    def aspects(self) -> Sequence[str] | None:
        """For each property, the name to nest it under if it has none saved."""
        return None

    def word_shares(self, lowered: Sequence[str]) -> Floats:
        """(words, properties): the share of its clause's support that each word carries."""
        return np.ones((len(lowered), 1))


class Scorer(ABC):
    """A `saved` record, which no edit changes. It is pickled for worker processes."""

    @abstractmethod
    def reader(self, phrases: Phrases, properties: Properties) -> Reader:
        """Annotators' merges, moves and splits show as phrases that have changed property.

        So a scorer keeps each phrase's fitted property, and shares out its support accordingly.
        """

    @abstractmethod
    def vectors(self, rows: Integers) -> Floats | Sparse:
        """For these phrases, rows whose dot products are similarities."""

    @abstractmethod
    def with_phrases(self, added: Phrases) -> "Scorer":
        """A scorer for its own phrases and then these, which had no fitted property.

        That is how an annotator's phrases come to a model whose fit did not choose them.
        """

    @abstractmethod
    def check(self, phrases: Phrases) -> None:
        """`require` that what a file gave is a scorer of these phrases."""

    @property
    def uses_embeddings(self) -> bool:
        return False

    def without_embeddings(self) -> "Scorer":
        """One that reads on words alone, with scores that suit the same thresholds."""
        return self

    def find_phrases(
        self, corpus: Corpus, phrases: Phrases, progress: Progress
    ) -> list[tuple[Keyphrase, ...]]:
        """For each review, the phrases that a fit would take from its text: here, whole clauses."""
        known = {
            _said(text): Keyphrase(text, POLARITIES[sign])
            for text, sign in zip(phrases.texts, phrases.signs.tolist(), strict=True)
        }
        return [
            tuple(known[each] for each in dict.fromkeys(map(_said, clauses)) if each in known)
            for clauses in self.clauses(corpus)
        ]

    def clauses(self, reviews: Iterable[Review]) -> Iterator[list[str]]:
        """Each review's, as the fit would cut them."""
        return cutter(("en",)).texts_by_review(reviews)


def _said(text: str) -> tuple[str, ...]:
    return tuple(words(text))


@saved("Fitted")
@dataclass(frozen=True, eq=False, kw_only=True)
class Fitted:
    method: str
    settings: Settings
    sampling: Sampling
    phrases: Phrases
    properties: Properties
    scorer: Scorer
    mined: bool  # the phrases come from the reviews' text, and not from their authors' lists
    language: str | None = None  # its ISO 639-1 code
    encoder: str | None = None  # the name of the embedding model that the fit used
    warnings: Sequence[str] = ()
    development_ids: Sequence[str] = ()  # of the reviews that it did not learn from
    own_properties: Mapping[str, OwnProperty] = field(default_factory=dict)  # by id
    own_on_words_alone: bool = False  # although the fit had an encoder
    seen: Seen | None = None  # without which it cannot be updated
    new_findings: Sequence[str] = ()  # the ids that the last update added
    answers: Mapping[str, Answer] = field(default_factory=dict)  # numbered, the oldest first
    brief_choices: BriefChoices = field(default_factory=BriefChoices)

    def __post_init__(self) -> None:
        require(len(self.properties.cluster_of) == len(self.phrases), "sizes differ")
        self.scorer.check(self.phrases)
