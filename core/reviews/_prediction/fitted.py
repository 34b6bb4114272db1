"""Everything that a model holds, and its file."""

from collections.abc import Sequence
from dataclasses import dataclass

from core._archive import Format, require, saved
from core._files import Source
from core.reviews._data.arrays import NOWHERE, Integers
from core.reviews._data.phrases import Phrases
from core.reviews._data.properties import Properties
from core.reviews._methods.phrases.scorer import ClauseScorer
from core.reviews._methods.settings import Settings
from core.reviews._methods.word_topics.plan import Space
from core.reviews._methods.word_topics.topical import TopicScorer
from core.reviews._methods.word_topics.vocabulary import Vocabulary

Scorer = TopicScorer | ClauseScorer

_FORMAT = Format("review model")


@saved("Sampling")
@dataclass(frozen=True)
class Sampling:
    """How the chains ran.

    tokens: in one sweep.
    sweeps: over the text, by one chain.
    ending: "converged", "budget" or "stopped".
    verdict, message: whether the chains converged, in a word or two and in a sentence.
    coupling: the estimate of λ.
    """

    tokens: int
    sweeps: int
    chains: int
    ending: str
    verdict: str
    message: str
    coupling: float


@saved("Fitted")
@dataclass(frozen=True, eq=False)
class Fitted:
    settings: Settings
    sampling: Sampling
    embeddings: bool
    mined: bool
    warnings: Sequence[str]
    development_ids: Sequence[str]
    phrases: Phrases
    vocabulary: Vocabulary
    subjects: Sequence[str]
    space: Space
    scorer: Scorer
    topic_of: Integers  # each phrase's cluster as the scorer numbers them, which no edit changes
    properties: Properties

    def __post_init__(self) -> None:
        topics, words = self.scorer.topics.words.shape
        by_phrase = (self.topic_of, self.properties.homes, self.space.forms)
        require(all(part.shape == (len(self.phrases),) for part in by_phrase), "sizes differ")
        require(NOWHERE <= self.topic_of.min() <= self.topic_of.max() < topics, "no such topic")
        require(words == self.vocabulary.topical, "the topics are of other words")
        if isinstance(self.scorer, ClauseScorer):
            by_term = (self.scorer.specificity, self.scorer.polarity.negations)
            require(all(len(part) == len(self.vocabulary) for part in by_term), "sizes differ")

    def to_bytes(self) -> bytes:
        return _FORMAT.pack_record(self)


def read_fitted(source: Source, name: str | None) -> Fitted:
    with _FORMAT.open(source, name) as archive:
        return archive.record(Fitted)
