"""A run of the clause model, from the corpus to the fitted model."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from core._progress import Progress, StoppedError, stoppable
from core._remedies import Remedy
from core.reviews._methods.base import Method, Move, Quantity, Run, Task
from core.reviews._methods.clauses.finishing import finish
from core.reviews._methods.clauses.listed import group_listed
from core.reviews._methods.clauses.preparation import Preparation, prepare
from core.reviews._methods.clauses.sampler.chain import WARM_UP_SWEEPS, Chain, Draw
from core.reviews._methods.clauses.sampler.estimate import Estimate, estimate
from core.reviews._methods.clauses.selection import select
from core.reviews._methods.clauses.stepping import subject_draws, text_draws
from core.reviews._methods.clauses.text import encoding
from core.reviews._methods.clauses.text.learning import Encodings, learn_features
from core.reviews._methods.clauses.text.sample import Sample, draw_sample
from core.reviews._methods.clauses.verdict import diagnose
from core.reviews._methods.clauses.watching import Watcher
from core.reviews._methods.draws import Draw as SingleDraw
from core.reviews._methods.fitted import Fitted, Sampling
from core.reviews._sampler import Diagnosis, Ending
from core.reviews._sampler.diagnosis import FEWEST_DRAWS

_TASK = "Grouping topics into properties"
_SWEEPS_BETWEEN_CHECKS = 2 * FEWEST_DRAWS
_QUANTITIES = {
    "log_joint": Quantity("Fit (log likelihood)"),
    "occupied": Quantity("Subjects"),
    "moved": Quantity("Topics regrouped"),
    "coupling": Quantity("Clauses that have a topic", (0, 1)),  # the counterpart of λ
}


class ClauseMethod(Method):
    def start(self, task: Task, progress: Progress) -> Run:
        """On words alone, which gives a draft at once. Embedding waits for the first sweep."""
        progress("Cutting the reviews into clauses", 0, None)
        sample = draw_sample(task)
        prepared = _prepared(task, sample, None, progress)
        return ClauseRun(task, _State(task, prepared, None, sample), is_draft=True)

    def resume(self, task: Task, state: Mapping[str, Any]) -> Run:
        draws = [state["chains"][str(n)].unstacked() for n in range(task.settings.chains)]
        run = ClauseRun(task, _State(task, state["preparation"], draws, None), state["is_draft"])
        run.ending = state["ending"]
        return run


class _State:
    """A preparation and the chains on it, which are replaced together."""

    def __init__(
        self,
        task: Task,
        prepared: Preparation,
        draws: Sequence[list[Draw]] | None,
        sample: Sample | None,
    ) -> None:
        self._task, self.prepared, self._sample = task, prepared, sample
        self.chains = [
            Chain(
                prepared.problem, task.settings.seed, number + 1, draws[number] if draws else None
            )
            for number in range(task.settings.chains)
        ]
        self.moves: list[list[list[Move]]] = [[] for _ in self.chains]  # by chain and sweep
        self.diagnosed: tuple[int, Diagnosis] | None = None

    @property
    def sweep(self) -> int:
        return len(self.chains[-1].draws) - 1  # the last chain is the last to make each sweep

    @cached_property
    def sample(self) -> Sample:
        return self._sample or draw_sample(self._task)

    @cached_property
    def watcher(self) -> Watcher:
        return Watcher(self.prepared, self.sample, self._task.settings.clusters)

    def later_half(self, sweep: int) -> list[list[Draw]]:
        return [chain.draws[sweep // 2 + 1 : sweep + 1] for chain in self.chains]

    def estimate(self, sweep: int) -> Estimate:
        """Until the warm-up is well past, that is the draft."""
        pooled = [draw for draws in self.later_half(sweep) for draw in draws]
        is_warm = sweep >= 2 * WARM_UP_SWEEPS
        return estimate(self.prepared.problem, pooled if is_warm else self.chains[0].draws[:1])


class ClauseRun(Run):
    phases, quantities = ("warm-up", "joint"), _QUANTITIES

    def __init__(self, task: Task, state: _State, is_draft: bool) -> None:
        self._task, self._state, self._is_draft = task, state, is_draft
        self.ending: Ending | None = None
        self.warnings = state.prepared.warnings
        self._watching = threading.Lock()

    @property
    def sweep(self) -> int:
        return self._state.sweep

    def advance(self, sweeps: int | None, progress: Progress, stop: threading.Event) -> Ending:
        settings = self._task.settings
        planned = settings.max_sweeps if settings.sweeps is None else settings.sweeps
        goal = planned if sweeps is None else self.sweep + sweeps
        until_converged = sweeps is None and settings.sweeps is None and settings.chains > 1
        self.ending = "stopped"
        with suppress(StoppedError):
            self._embed(stoppable(progress, stop))
        while self.sweep < goal and not stop.is_set():
            progress(_TASK, self.sweep, goal)
            for chain in self._state.chains:
                if len(chain.draws) == self.sweep + 1:  # or Ctrl-C fell between two chains
                    chain.sweep()
            is_due = until_converged and self.sweep % _SWEEPS_BETWEEN_CHECKS == 0
            if is_due and self.diagnosis().verdict == "converged":
                goal, self.ending = self.sweep, "converged"
        if self.ending != "converged" and self.sweep >= goal and not self._is_draft:
            self.ending = "budget"
        progress(_TASK, self.sweep, goal)
        return self.ending

    def traces(self, most: int | None) -> pd.DataFrame:
        state, done = self._state, self._state.sweep
        warm, clauses = min(done, WARM_UP_SWEEPS), len(state.prepared.cues)
        sweeps = [
            sweep
            for first, last in ((1, warm), (warm + 1, done))
            for sweep in np.linspace(first, last, min(last - first + 1, most or done)).round()
        ]
        rows = [
            (
                number,
                sweep,
                self.phases[sweep > WARM_UP_SWEEPS],
                *_traced(chain.draws, sweep, clauses),
            )
            for number, chain in enumerate(state.chains, 1)
            for sweep in map(int, sweeps)
        ]
        return pd.DataFrame(rows, columns=["chain", "sweep", "phase", *_QUANTITIES])

    def diagnosis(self) -> Diagnosis:
        state, sweep = self._state, self._state.sweep
        if state.diagnosed is None or state.diagnosed[0] != sweep:
            prepared, pooled = state.prepared, state.estimate(sweep)
            claims = select(prepared, pooled.subjects, pooled.counts, self._task.settings.clusters)
            names = [state.watcher.claim_name(claim, pooled.subjects) for claim in claims]
            chains = state.later_half(sweep)
            state.diagnosed = sweep, diagnose(prepared.problem, chains, pooled, claims, names)
        return state.diagnosed[1]

    def draft(self, sweep: int | None, chain: int) -> pd.DataFrame:
        state = self._state
        shown = state.sweep if sweep is None else max(0, min(sweep, state.sweep))
        return state.watcher.draft(state.chains[chain - 1].draws[shown])

    def draws(self, from_start: bool, seed: int) -> Mapping[str, Iterator[SingleDraw]]:
        state = self._state
        problem, last = state.prepared.problem, state.chains[0].draws[0 if from_start else -1]
        return {
            "clause": text_draws(problem, last, state.sample, state.watcher, seed),
            "topic": subject_draws(problem, last, state.watcher, seed),
        }

    def moves(self, chain: int) -> Sequence[Move]:
        state = self._state
        draws, by_sweep = state.chains[chain - 1].draws, state.moves[chain - 1]
        with self._watching:
            for sweep in range(len(by_sweep) + 1, state.sweep + 1):
                by_sweep.append(list(state.watcher.moves(sweep, *draws[sweep - 1 : sweep + 1])))
            return [move for moves in by_sweep for move in moves]

    def state(self) -> Mapping[str, Any]:
        is_draft, state = self._is_draft, self._state
        kept = state.sweep + 1
        return {
            "preparation": state.prepared,
            "chains": {str(n): Draw.stacked(c.draws[:kept]) for n, c in enumerate(state.chains)},
            "is_draft": is_draft,
            "ending": self.ending,
        }

    def finish(self, progress: Progress) -> Fitted:
        if self.ending != "stopped":
            self._embed(progress)
        task, state, sweep = self._task, self._state, self.sweep
        part, sample, pooled = state.prepared.features.encoder, state.sample, state.estimate(sweep)
        found = encoding.find_encoding(encoding.BY_NAME[part.name].clauses)[0] if part else None
        progress("Naming the properties", 0, None)
        with threadpool_limits(1):
            phrases, properties, scorer = finish(
                task.corpus,
                sample,
                state.prepared,
                pooled,
                task.settings.clusters,
                found,
            )
        diagnosis = self.diagnosis()
        return Fitted(
            method=task.method,
            settings=task.settings,
            sampling=Sampling(
                len(sample.texts),
                sweep,
                task.settings.chains,
                self.ending or "stopped",
                diagnosis.verdict,
                diagnosis.message,
                float(pooled.counts.sum() / len(sample.texts)),
            ),
            phrases=phrases,
            properties=properties,
            scorer=scorer,
            mined=task.corpus.mined or not len(sample.phrases),
            language=sample.languages.codes[0],
            encoder=part.name if part else None,
            warnings=[*self.warnings, *self._cautions(properties.kinds)],
            development_ids=sample.held_out,
        )

    def _embed(self, progress: Progress) -> None:
        if not self._is_draft:
            return
        task, sample = self._task, self._state.sample
        models = encoding.ENGLISH if sample.languages.codes == ("en",) else encoding.MULTILINGUAL
        progress("Finding the embedding model", 0, None)
        found = []
        for model in models:
            one, warnings = encoding.find_encoding(
                model, task.settings.embeddings, progress, task.threads
            )
            if one is None:
                prepared = replace(self._state.prepared, warnings=[*self.warnings, *warnings])
                break
            found.append(one)
        else:
            prepared = _prepared(task, sample, Encodings(*found), progress)
        self._state, self._is_draft = _State(task, prepared, None, sample), False
        self.warnings = prepared.warnings

    def _cautions(self, kinds: Sequence[str | None]) -> Iterator[str]:
        wanted, found = self._task.settings.clusters, sum(kind != "general" for kind in kinds)
        if wanted is not None and found < wanted:
            yield f"The reviews fill {found} of the {wanted} clusters asked for."
        if self._task.settings.coupling is not None:
            yield f"This method has no λ, so that setting was not used {Remedy('coupling')}."
        if self._is_draft:
            yield "The fit was stopped early, so these are the first draft's properties. Run it on."


def _prepared(
    task: Task,
    sample: Sample,
    encodings: Encodings | None,
    progress: Progress,
) -> Preparation:
    # One thread adds in one order, so that the result is the same on any number of cores.
    with threadpool_limits(1):
        learned = learn_features(sample, task.corpus.side, encodings, progress)
        groups = group_listed(task, sample, encodings and encodings.words, progress)
        return prepare(task, sample, learned, groups)


def _traced(draws: Sequence[Draw], sweep: int, clauses: int) -> tuple[float, int, int, float]:
    before, now = draws[sweep - 1].subjects, draws[sweep].subjects
    regrouped = ((before[:, None] == before) != (now[:, None] == now)).any(axis=1)
    topical = draws[sweep].counts.sum() / clauses
    return float(draws[sweep].log_likelihood), len(set(now.tolist())), int(regrouped.sum()), topical


METHOD = ClauseMethod()
