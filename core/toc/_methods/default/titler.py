"""The trained default method, and how it proposes titles."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from core._progress import Progress
from core.text.embeddings import Encoder
from core.text.tokens import stem
from core.toc._document.analysis import Analysis, Section, title_words_of
from core.toc._methods.base import Proposal
from core.toc._methods.default.candidates.forms import Forms, WordChances
from core.toc._methods.default.candidates.words import Words
from core.toc._methods.default.features.absence import with_lacking_together
from core.toc._methods.default.features.lexical import EXPECTED_OVERLAP
from core.toc._methods.default.pool import FINALISTS, Pool
from core.toc._methods.default.priors import Priors
from core.toc._methods.default.relations import RelationScorer
from core.toc._methods.default.text.tokens import Text
from core.toc._network.model import Array, Network, as_matrix
from core.toc._search.scoring import AVERAGE_CANDIDATE, Candidate, Reason

_WEIGHT_OF_OVERLAP = 0.8  # more gives longer titles, with a higher ROUGE and fewer exactly right
_COST_OF_A_WORD = 20.0  # too many or too few, where the user gave a length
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
        lengths: Sequence[int | None],
        encoder: Encoder | None,
        progress: Progress,
    ) -> Proposal:
        with threadpool_limits(1, "blas"):  # sums split among threads round differently
            progress("Weighing the words", 0, None)
            text = Text(analysis)
            if text.capitals.mean() < _FEWEST_CAPITALS:
                text.respell(_names(self.priors))
            forms = Forms(Words(text))
            chances = WordChances.predicted(forms, self.priors, self.words, self.forms)
            progress("Composing the titles", 0, None)
            pool, ranker = Pool.composed(chances, self.priors, lengths), self.titles
            if not pool.drafts:
                return Proposal([[] for _ in lengths])
            pool = pool.finalists(
                title_scores(pool, ranker) - _COST_OF_A_WORD * _misfit(pool, lengths)
            )
            if encoder is not None and self.meaning is not None:
                pool, ranker = pool.with_meaning(encoder, progress), self.meaning
            warnings = (_NO_MEANING,) if encoder is not None and self.meaning is None else ()
            found = _candidates(pool, ranker, lengths)
            _number_duplicates(found, analysis.sections)
            return Proposal(found, RelationScorer(), warnings)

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


def title_scores(pool: Pool, ranker: Network) -> Array:
    """How like an author's title each candidate is, and how much of that title it should hold."""
    return np.asarray(ranker.score(pool.columns) + _for_overlap(pool))


def _names(priors: Priors) -> list[str]:
    """The words that the training books nearly always write with capitals."""
    names = priors.keys("name")
    uses = priors.counts("text", [stem(name.lower()) for name in names])
    usual = priors.counts("name", names) >= _SHARE_AS_A_NAME * uses
    return [name for name, is_name in zip(names, usual & (uses > 0), strict=True) if is_name]


def _for_overlap(pool: Pool) -> Array:
    return np.asarray(_WEIGHT_OF_OVERLAP * np.log(pool.columns[EXPECTED_OVERLAP] + 0.01))


def _misfit(pool: Pool, lengths: Sequence[int | None]) -> Array:
    """By how many words each candidate misses the length wanted of it."""
    if not any(lengths):
        return np.zeros(len(pool.drafts))
    wanted = np.array([length or 0 for length in lengths])[pool.sections]
    sizes = np.array([len(title_words_of(title)) for title in pool.titles()])
    return np.where(wanted, np.abs(sizes - wanted), 0)


def _candidates(
    pool: Pool, ranker: Network, lengths: Sequence[int | None]
) -> list[list[Candidate]]:
    names = ranker.scale.names
    values, misfit, for_overlap = (
        as_matrix(pool.columns, names),
        _misfit(pool, lengths),
        _for_overlap(pool),
    )
    scores = title_scores(pool, ranker) - _COST_OF_A_WORD * misfit
    bounds = np.searchsorted(pool.sections, np.arange(len(lengths) + 1)).tolist()

    def explain(first: int, end: int, row: int) -> list[Reason]:
        rivals, usual_overlap = ranker.scale(values[first:end]), for_overlap[first:end].mean()
        usual, shares = ranker.contributions(rivals[row - first], rivals.mean(axis=0))
        shares[names.index(EXPECTED_OVERLAP)] += for_overlap[row] - usual_overlap
        reasons = [
            Reason(AVERAGE_CANDIDATE, 1.0, usual + usual_overlap),
            Reason("words off the wanted length", misfit[row], -_COST_OF_A_WORD * misfit[row]),
            *with_lacking_together(map(Reason, names, values[row].tolist(), shares.tolist())),
        ]
        return [reason for reason in reasons if abs(reason.contribution) > 1e-6]

    titles = pool.titles()
    found: list[list[Candidate]] = [[] for _ in lengths]
    for row in np.argsort(-scores, kind="stable").tolist():
        section = pool.sections[row]
        reasons = partial(explain, bounds[section], bounds[section + 1], row)
        found[section].append(Candidate(titles[row], float(scores[row]), reasons))
    return found


def _number_duplicates(found: list[list[Candidate]], sections: Sequence[Section]) -> None:
    """Siblings with much the same text can run out of titles, so they may also count themselves."""
    for section in sections:
        duplicates = defaultdict(list)
        for own in filter(None, (found[child] for child in section.children)):
            duplicates[own[0].text].append(own)
        for title, lists in duplicates.items():
            for number, own in enumerate(lists[1:], 2):
                if len(own) <= 2 * len(lists):
                    score = own[-1].score - 1
                    reasons = [Reason("numbered, as a last resort", 1.0, score)].copy
                    own[FINALISTS - 1 :] = [Candidate(f"{title} ({number})", score, reasons)]
