"""The trained default method, and how it proposes titles."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from core._progress import Progress
from core.text.languages import ENGLISH
from core.text.tokens import stem
from core.toc._document.analysis import AnalysedDocument
from core.toc._methods.base import Lengths, Proposal
from core.toc._methods.default.counts import Priors
from core.toc._methods.default.ranking import (
    Pool,
    RelationScorer,
    ranked_candidates,
    title_scores,
)
from core.toc._methods.default.text import TaggedText
from core.toc._methods.default.words import Forms, WordChances, Words
from core.toc._network import Array, Network
from core.toc._search import Advert, Candidate, Reason
from core.toc._segmentation.fixed_cuts import is_advert

_FEWEST_CAPITALS = 0.001  # automatic captions have none
_SHARE_AS_A_NAME = 0.75
_SAVED_TAGS = ("words", "forms", "titles")  # of the networks; saved files fix them
_LEAD_OF_ADVERT = 5.0  # more than the global step takes off for a sibling's like title


@dataclass(frozen=True, eq=False)
class DefaultTitler:
    priors: Priors
    words: Network  # the log odds that a stem is in the title
    forms: Network  # ranks a stem's forms
    titles: Network  # ranks all the candidates

    methods = ("default",)

    def propose(
        self, analysis: AnalysedDocument, method: str, lengths: Lengths, progress: Progress
    ) -> Proposal:
        with threadpool_limits(1, "blas"):  # sums split among threads round differently
            progress("Weighing the words", 0, None)
            text = TaggedText(analysis)
            if analysis.language == ENGLISH and text.capitals.mean() < _FEWEST_CAPITALS:
                text.respell(_names(self.priors))
            chances = WordChances.predicted(Forms(Words(text)), self.priors, self.words, self.forms)
            progress("Composing the titles", 0, None)
            pool = Pool.composed(chances, self.priors, lengths)
            if pool.drafts:
                pool = pool.finalists(title_scores(pool, self.titles, lengths))
            if not pool.drafts:
                return Proposal([[] for _ in lengths])
            candidates = ranked_candidates(pool, self.titles, lengths)
        _mark_adverts(candidates, analysis)
        return Proposal(candidates, RelationScorer())

    def weights(self, method: str) -> Mapping[str, Mapping[str, float]]:
        return {"local": self.titles.slopes(), "global": RelationScorer.weights}

    def pack(self) -> tuple[dict[str, Any], dict[str, Array]]:
        data, arrays = {"priors": self.priors.pack()}, dict[str, Array]()
        for name, network in zip(_SAVED_TAGS, (self.words, self.forms, self.titles), strict=True):
            data[name], own = network.pack(name)
            arrays |= own
        return data, arrays


def unpack(data: dict[str, Any], arrays: Mapping[str, Array]) -> DefaultTitler:
    networks = (Network.unpack(name, data[name], arrays) for name in _SAVED_TAGS)
    return DefaultTitler(Priors.unpack(data["priors"]), *networks)


def _mark_adverts(candidates: list[list[Candidate]], analysis: AnalysedDocument) -> None:
    """A sponsor's message gets "Ad", "Ad 2" and so on as its best candidate."""
    count = 0
    for section, own in zip(analysis.sections, candidates, strict=True):
        is_leaf = own and not section.children and section.end > section.start
        if is_leaf and is_advert(analysis.quote(section.start, section.end)):
            count += 1
            score = own[0].score + _LEAD_OF_ADVERT
            reasons = [Reason("is a sponsor's message", 1.0, score)]
            own.insert(0, Advert("Ad" if count == 1 else f"Ad {count}", score, reasons.copy))


def _names(priors: Priors) -> list[str]:
    """The words that the training books nearly always write with capitals."""
    names = priors.keys("name")
    uses = priors.counts("text", [stem(name.lower()) for name in names])
    usual = priors.counts("name", names) >= _SHARE_AS_A_NAME * uses
    return [name for name, is_name in zip(names, usual & (uses > 0), strict=True) if is_name]
