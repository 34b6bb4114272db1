"""The trained default method, and how it proposes titles."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from core._progress import Progress
from core.text.embeddings import Encoder
from core.text.lang import ENGLISH
from core.text.tokens import stem
from core.toc._document.analysis import Analysis
from core.toc._methods.base import Proposal
from core.toc._methods.default.candidates.forms import Forms, WordChances
from core.toc._methods.default.candidates.words import Words
from core.toc._methods.default.features.meaning import embedding_sections_meanwhile
from core.toc._methods.default.pool import Pool
from core.toc._methods.default.priors import Priors
from core.toc._methods.default.ranking import Lengths, ranked_candidates, title_scores
from core.toc._methods.default.relations import RelationScorer
from core.toc._methods.default.text.tokens import Text
from core.toc._network.model import Array, Network

_FEWEST_CAPITALS = 0.001  # automatic captions have none
_SHARE_AS_A_NAME = 0.75
_NO_MEANING = "This title model was trained without embeddings, so it works on words alone."
_SAVED_TAGS = ("words", "forms", "titles", "meaning")  # of the networks; saved files fix them


@dataclass(frozen=True, eq=False)
class DefaultTitler:
    priors: Priors
    words: Network  # the log odds that a stem is in the title
    forms: Network  # ranks a stem's forms
    titles: Network  # ranks all the candidates
    meaning: Network | None  # ranks the finalists again, with embeddings

    methods = ("default",)

    def propose(
        self,
        analysis: Analysis,
        method: str,
        lengths: Lengths,
        encoder: Encoder | None,
        progress: Progress,
    ) -> Proposal:
        with threadpool_limits(1, "blas"):  # sums split among threads round differently
            pool, ranker = self.finalists(analysis, lengths, encoder, progress)
            if not pool.drafts:
                return Proposal([[] for _ in lengths])
            lacks_meaning = encoder and self.meaning is None and analysis.language == ENGLISH
            warnings = (_NO_MEANING,) if lacks_meaning else ()
            return Proposal(ranked_candidates(pool, ranker, lengths), RelationScorer(), warnings)

    def finalists(
        self, analysis: Analysis, lengths: Lengths, encoder: Encoder | None, progress: Progress
    ) -> tuple[Pool, Network]:
        """Each section's best candidates, and the network that has the last word on them."""
        progress("Weighing the words", 0, None)
        text = Text(analysis)
        if analysis.language == ENGLISH and text.capitals.mean() < _FEWEST_CAPITALS:
            text.respell(_names(self.priors))
        chances = WordChances.predicted(Forms(Words(text)), self.priors, self.words, self.forms)
        progress("Composing the titles", 0, None)
        encoder = encoder if self.meaning and analysis.language == ENGLISH else None
        with embedding_sections_meanwhile(chances, encoder):
            composed, ranker = Pool.composed(chances, self.priors, lengths), self.titles
            if not composed.drafts:
                return composed, ranker
            pool = composed.finalists(title_scores(composed, ranker, lengths))
        if encoder and self.meaning and pool.drafts:
            pool, ranker = pool.with_meaning(encoder, progress), self.meaning
        return pool, ranker

    def weights(self, method: str) -> Mapping[str, Mapping[str, float]]:
        return {"local": (self.meaning or self.titles).slopes(), "global": RelationScorer.weights}

    def pack(self) -> tuple[dict[str, Any], dict[str, Array]]:
        data, arrays = {"priors": self.priors.pack()}, dict[str, Array]()
        networks = (self.words, self.forms, self.titles, self.meaning)
        for name, network in zip(_SAVED_TAGS, networks, strict=True):
            if network is not None:
                data[name], own = network.pack(name)
                arrays |= own
        return data, arrays


def unpack(data: dict[str, Any], arrays: Mapping[str, Array]) -> DefaultTitler:
    found = {name: Network.unpack(name, data[name], arrays) for name in _SAVED_TAGS if name in data}
    priors = Priors.unpack(data["priors"])
    return DefaultTitler(
        priors, found["words"], found["forms"], found["titles"], found.get("meaning")
    )


def _names(priors: Priors) -> list[str]:
    """The words that the training books nearly always write with capitals."""
    names = priors.keys("name")
    uses = priors.counts("text", [stem(name.lower()) for name in names])
    usual = priors.counts("name", names) >= _SHARE_AS_A_NAME * uses
    return [name for name, is_name in zip(names, usual & (uses > 0), strict=True) if is_name]
