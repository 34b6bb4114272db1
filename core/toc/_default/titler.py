"""The trained default method, and how it proposes titles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from core._progress import Progress
from core.text.embeddings import Encoder
from core.toc._analysis import Analysis, title_words_of
from core.toc._default.harmony import WEIGHTS, Harmony
from core.toc._default.network import Network, as_matrix
from core.toc._default.pool import Pool
from core.toc._default.priors import Priors
from core.toc._default.text import Array, Text
from core.toc._default.words import Words
from core.toc._parts import Candidate, Proposal, Reason

_COST_OF_A_WORD = 20.0  # too many or too few, where the user gave a length
_NO_MEANING = "This title model was trained without embeddings, so it works on words alone."


@dataclass(frozen=True, eq=False)
class DefaultTitler:
    priors: Priors
    words: Network  # the log odds that a stem is in the title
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
            words = Words(Text(analysis))
            chances = expit(self.words.score(words.features(self.priors)))
            progress("Composing the titles", 0, None)
            pool = Pool.composed(words, chances, self.priors, lengths)
            found: list[list[Candidate]] = [[] for _ in lengths]
            if pool.drafts:
                judge = self.titles
                pool = pool.finalists(judge.score(pool.columns) + _length_scores(pool, lengths))
                if encoder is not None and self.meaning is not None:
                    pool, judge = pool.with_meaning(encoder, progress), self.meaning
                found = _candidates(pool, judge, lengths)
        warnings = (_NO_MEANING,) if encoder is not None and self.meaning is None else ()
        return Proposal(found, Harmony(WEIGHTS), warnings)

    def weights(self, method: str) -> Mapping[str, Mapping[str, float]]:
        return {"local": (self.meaning or self.titles).slopes(), "global": WEIGHTS}

    def pack(self) -> tuple[dict[str, Any], dict[str, Array]]:
        data, arrays = {"priors": self.priors.pack()}, {}
        for name in ("words", "titles", "meaning"):
            if network := getattr(self, name):
                data[name], own = network.pack(name)
                arrays |= own
        return data, arrays


def unpack(data: dict[str, Any], arrays: Mapping[str, Array]) -> DefaultTitler:
    words, titles = (Network.unpack(name, data[name], arrays) for name in ("words", "titles"))
    meaning = Network.unpack("meaning", data["meaning"], arrays) if "meaning" in data else None
    return DefaultTitler(Priors.unpack(data["priors"]), words, titles, meaning)


def _length_scores(pool: Pool, lengths: Sequence[int | None]) -> Array:
    if not any(lengths):
        return np.zeros(len(pool.drafts))
    wanted = np.array([length or 0 for length in lengths])[pool.sections]
    sizes = np.array([len(title_words_of(title)) for title in pool.titles()])
    return np.where(wanted, -_COST_OF_A_WORD * np.abs(sizes - wanted), 0)


def _candidates(pool: Pool, judge: Network, lengths: Sequence[int | None]) -> list[list[Candidate]]:
    values = as_matrix(pool.columns, judge.scale.names)
    inputs = judge.scale(values)
    for_length = _length_scores(pool, lengths)
    scores = judge.layers(inputs)[-1][:, 0] + for_length
    bounds = np.searchsorted(pool.sections, np.arange(len(lengths) + 1))

    def explain(rivals: slice, row: int) -> list[Reason]:
        usual, shares = judge.contributions(inputs[row], inputs[rivals].mean(axis=0))
        reasons = [
            Reason("the section's average candidate", 1.0, usual),
            Reason(
                "words off the wanted length", -for_length[row] / _COST_OF_A_WORD, for_length[row]
            ),
            *map(Reason, judge.scale.names, values[row].tolist(), shares.tolist()),
        ]
        return [reason for reason in reasons if abs(reason.contribution) > 1e-6]

    titles = pool.titles()
    found: list[list[Candidate]] = [[] for _ in lengths]
    for row in np.argsort(-scores, kind="stable").tolist():
        section = pool.sections[row]
        rivals = slice(bounds[section], bounds[section + 1])
        found[section].append(
            Candidate(titles[row], float(scores[row]), partial(explain, rivals, row))
        )
    return found
AVERAGE_CANDIDATE = "the section's average candidate"
