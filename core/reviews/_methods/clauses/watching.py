"""The chains as people watch them: findings forming, splits and merges, single draws, a verdict."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from core.reviews._data.arrays import NOWHERE, Flags, Floats, Integers, unit_rows
from core.reviews._data.corpus import Keyphrase, Review
from core.reviews._data.phrases import POLARITIES, Phrases
from core.reviews._methods.base import Draw, Move, draw_from
from core.reviews._methods.clauses.candidates import typicality
from core.reviews._methods.clauses.chain import (
    ChainState,
    Problem,
    aligned,
    cues_given,
    mood_factors,
    overlaps,
)
from core.reviews._methods.clauses.mixture import FIRST_FINDING, MOODS, UNEXPLAINED, UNRELATED
from core.reviews._methods.clauses.sample import Sample
from core.reviews._methods.diagnosis import FEWEST_DRAWS, Diagnosis, Mixing, judge_mixing

_FIRST_PAGE = 15
_LEAST_AGREEMENT = 0.8  # the adjusted Rand index between chains, over the first page's clauses
_LONGEST_SHOWN = 60  # characters
_LEAST_PART = 4  # clauses, for a split or a merge to be told
_PLACES = ("narrative", "general praise", "general blame", "other praise", "other blame")
_CLAUSE = (
    r"p(z = k \mid \dots) \propto \underbrace{q(\text{kind of } k)\ p(\text{tone} \mid m)}"
    r"_\text{wording}\ \underbrace{n_k / n}_\text{size}\ "
    r"\underbrace{p(x \mid \text{other clauses of } k)}_\text{meaning}"
)
_REVIEW = (
    r"p(m \mid \dots) \propto \underbrace{p(m)\ p(r \mid m)}_\text{rating}\ "
    r"\underbrace{\textstyle\prod_\text{clauses} p(\text{tone} \mid m)}_\text{clauses}"
)


class Watcher:
    """A finding goes by its plainest clause, as labels are chosen only at the end."""

    def __init__(self, problem: Problem, sample: Sample, wording: Floats, is_signed: bool) -> None:
        self._problem, self._sample = problem, sample
        self._wording, self._is_signed = wording, is_signed

    def name(self, clauses: Integers) -> str:
        vectors = self._problem.vectors[clauses]
        likeness = vectors @ unit_rows(vectors.sum(axis=0, keepdims=True))[0]
        best = int(clauses[typicality(likeness, self._wording[clauses]).argmax()])
        return self._sample.texts[best][:_LONGEST_SHOWN]

    def draft(self, draw: ChainState) -> pd.DataFrame:
        """The listed phrases, or else the clauses, that are in a finding."""
        sample, findings = self._sample, draw.findings
        rows = np.flatnonzero(findings != NOWHERE)
        rows = listed if len(listed := rows[rows >= sample.clauses]) else rows
        signs = (1 - 2 * draw.sides[findings[rows]]) * self._is_signed
        said = [
            Keyphrase(sample.texts[r], POLARITIES[s])
            for r, s in zip(rows.tolist(), signs, strict=True)
        ]
        finding_of = {phrase.id: k for phrase, k in zip(said, findings[rows], strict=True)}
        phrases = Phrases.of(Review("", "", (phrase,)) for phrase in said)
        places = np.array([finding_of[identity] for identity in phrases.ids], dtype=int)
        names = {place: self._name_at(draw, place) for place in np.unique(places)}
        return phrases.to_frame(np.arange(len(phrases))).assign(
            cluster=places - FIRST_FINDING + 1, label=[names[place] for place in places]
        )

    def moves(self, draws: Mapping[int, ChainState]) -> Iterator[Move]:
        """Between kept draws: a finding that became several, or several that became one."""
        for (_, before), (sweep, after) in pairwise(draws.items()):
            shared = overlaps(before, after)
            shared[:FIRST_FINDING] = shared[:, :FIRST_FINDING] = 0
            is_large = shared >= _LEAST_PART
            # Neighbours trade a few clauses in every sweep, which is no move.
            is_new = is_large & (shared > shared.sum(axis=0) / 2)
            for place in np.flatnonzero(is_new.sum(axis=1) > 1):
                parts = (self._name_at(after, part) for part in np.flatnonzero(is_new[place]))
                yield Move(sweep, (self._name_at(before, place),), tuple(parts))
            is_gone = is_large & (shared > shared.sum(axis=1, keepdims=True) / 2)
            for place in np.flatnonzero(is_gone.sum(axis=0) > 1):
                parts = (self._name_at(before, part) for part in np.flatnonzero(is_gone[:, place]))
                yield Move(sweep, tuple(parts), (self._name_at(after, place),))

    def diagnosis(self, chains: Sequence[Sequence[ChainState]], reference: ChainState) -> Diagnosis:
        """On what the user reads first: the largest findings, and the share of each."""
        if len(chains[0]) < FEWEST_DRAWS:
            message = f"Too few draws to judge. That takes {2 * FEWEST_DRAWS} sweeps."
            return Diagnosis("too few draws", message)
        sizes = np.bincount(reference.places, minlength=len(reference.sides))
        sizes[:FIRST_FINDING] = 0
        first = [k for k in np.argsort(-sizes, kind="stable")[:_FIRST_PAGE].tolist() if sizes[k]]
        found = np.array([[aligned(draw, reference) for draw in draws] for draws in chains], "i2")
        mixing = tuple(
            Mixing(f"share of “{self._name_at(reference, k)}”", (found == k).mean(axis=2).tolist())
            for k in first
        )
        if len(chains) == 1:
            message = "One chain cannot show convergence, as it may be stuck. Run two or more."
            return Diagnosis("one chain", message, None, mixing)
        agreement = _agreement([draws[-1] for draws in chains], np.isin(reference.places, first))
        if agreement < _LEAST_AGREEMENT:
            message = (
                f"Not converged: the chains' largest findings differ (they agree {agreement:.2f}, "
                f"and {_LEAST_AGREEMENT} is enough). More sweeps may help."
            )
            return Diagnosis("not converged", message, agreement, mixing)
        return Diagnosis(*judge_mixing(mixing, agreement), agreement, mixing)

    def single_draws(self, last: ChainState, seed: int) -> Iterator[Draw]:
        """Each review's mood, and then the place of each of its clauses, on a copy of the chain."""
        problem, sample, random = self._problem, self._sample, np.random.default_rng(seed)
        draw = ChainState(last.places.copy(), last.sides.copy(), last.moods.copy())
        of_moods = mood_factors(problem, draw, random)
        for review in np.unique(sample.review_of).tolist():
            clauses = np.flatnonzero(sample.review_of == review).tolist()
            text, chance = " | ".join(sample.texts[c] for c in clauses), random.random()
            table, mood = draw_from({n: f[review] for n, f in of_moods.items()}, MOODS, chance)
            before, draw.moods[review] = MOODS[draw.moods[review]], mood
            subject = f"the mood of review {review + 1}"
            yield Draw(subject, text, _REVIEW, table, chance, before, MOODS[mood])
            for clause in clauses:
                yield self._draw_clause(draw, clause, text, random.random())

    def _draw_clause(self, draw: ChainState, clause: int, context: str, chance: float) -> Draw:
        places, sides, logs = clause_factors(self._problem, draw, clause)
        old, draw.places[clause] = draw.places[clause], 0
        names = [*_PLACES, *(f"{k}: {self._name_at(draw, k)}" for k in places[FIRST_FINDING:-2])]
        names += ["new praise", "new blame"]
        table, row = draw_from(logs, names, chance)
        before = names[places.index(old) if old in places[:-2] else draw.sides[old] - 2]
        draw.places[clause], draw.sides[places[row]] = places[row], sides[row]
        return Draw(self._sample.texts[clause], context, _CLAUSE, table, chance, before, names[row])

    def _name_at(self, draw: ChainState, place: int | np.integer) -> str:
        return self.name(np.flatnonzero(draw.places == place))


def clause_factors(
    problem: Problem, draw: ChainState, clause: int
) -> tuple[list[int], Integers, dict[str, Floats]]:
    """The places that a clause may take, their sides and log factors. The last two are new."""
    mixture, vector = problem.mixture, problem.vectors[clause]
    others = ChainState(draw.places.copy(), draw.sides, draw.moods)
    others.places[clause] = 0
    state = others.counted(problem)
    is_found = state.sizes[FIRST_FINDING:] > 0
    places = [*range(FIRST_FINDING), *(FIRST_FINDING + np.flatnonzero(is_found)).tolist()]
    sides = np.r_[draw.sides[places], 0, 1]
    columns = np.r_[range(UNEXPLAINED), UNEXPLAINED + sides[UNEXPLAINED:]]
    sizes = np.r_[state.sizes[places], mixture.novelty, mixture.novelty]
    found = slice(FIRST_FINDING, None)
    sizes[found] *= (mixture.explained / np.bincount(sides[found], sizes[found]))[sides[found]]
    sizes[:UNEXPLAINED], sizes[UNEXPLAINED:FIRST_FINDING] = 1, mixture.unexplained
    meaning = np.zeros(len(sides))
    for row, place in enumerate(places[FIRST_FINDING:], FIRST_FINDING):
        lengths = np.linalg.norm([state.sums[place] + vector, state.sums[place], vector], axis=1)
        is_related = state.sums[place] @ vector >= UNRELATED * lengths[1]
        gain = np.dot(list(map(mixture.evidence, lengths)), [1, -1, -1])
        meaning[row] = gain if is_related else -np.inf
    if not vector.any():
        meaning[found] = -np.inf
    with np.errstate(divide="ignore"):
        wording = np.log(cues_given(problem, draw.moods)[clause, columns])
    places += [FIRST_FINDING + int(is_found.argmin())] * 2
    return places, sides, {"wording": wording, "size": np.log(sizes), "meaning": meaning}


def _agreement(draws: Sequence[ChainState], clauses: Flags) -> float:
    from sklearn.metrics import adjusted_rand_score  # slow to import

    pairs = combinations([draw.places[clauses] for draw in draws], 2)
    return float(np.mean([adjusted_rand_score(*pair) for pair in pairs]))
