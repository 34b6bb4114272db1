"""Everything that a model holds, and its file."""

from collections.abc import Sequence
from dataclasses import dataclass

from core._archive import unpacking
from core._files import Source
from core.reviews._arrays import NOWHERE, Integers
from core.reviews._grouping.plan import Space
from core.reviews._packing import Packer, require
from core.reviews._phrases import Phrases
from core.reviews._properties import Properties
from core.reviews._sampler import Topics
from core.reviews._scoring.default import ClauseScorer
from core.reviews._scoring.polarity import Polarity
from core.reviews._scoring.topical import TopicScorer
from core.reviews._settings import Settings
from core.reviews._vocabulary import Vocabulary

Scorer = TopicScorer | ClauseScorer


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
        return _PACKER.pack(self)


_PACKER = Packer(
    "review model",
    1,
    *(Fitted, Settings, Sampling, Phrases, Vocabulary, Space, Properties),
    *(TopicScorer, ClauseScorer, Topics, Polarity),
)


def read_fitted(source: Source, name: str | None) -> Fitted:
    with unpacking(source, _PACKER.kind, _PACKER.version, name) as archive:
        return _PACKER.unpack(archive, Fitted)
