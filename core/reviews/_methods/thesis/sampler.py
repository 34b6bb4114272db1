"""Several chains in step: running, stopping, watching and saving them.

Convergence is judged on the later half of the joint phase, by quantities that do not depend on how
the clusters are numbered.
"""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import combinations, pairwise
from typing import Any, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core._progress import Progress, available_cores, resolve_progress
from core.reviews._data.arrays import Floats, Integers
from core.reviews._methods.base import Ending
from core.reviews._methods.diagnosis import (
    FEWEST_DRAWS,
    Diagnosis,
    Mixing,
    Verdict,
    judge_mixing,
)
from core.reviews._methods.thesis.chain import TopicChain, TopicEstimate, TraceRow, Workers
from core.reviews._methods.thesis.model import (
    Observed,
    Phase,
    SamplerSettings,
    choose_similarity_model,
)

_ENDINGS: tuple[Ending | None, ...] = (None, *get_args(Ending))
_SECONDS_A_BATCH = 0.1
_TASKS = {
    "phrases": "Grouping the phrases",
    "text": "Learning the topics",
    "joint": "Refining phrases and topics together",
}
_DIAGNOSED = {
    "log_joint": "log joint",
    "coupling": "coupling λ",
    "occupied": "number of clusters",
    "together": "share of phrase pairs together",
}

_FROZEN = 0.9  # a chain's adjusted Rand index with its own past, above which it has barely moved
_APART = 0.05  # how much less like each other than like their own pasts the chains may be


class Sampler:
    """One thread runs it, and any thread may read it meanwhile. Chains count from 1."""

    def __init__(self, problem: Observed, settings: SamplerSettings) -> None:
        self.problem, self.settings = problem, settings
        self.sweep = 0
        self.ending: Ending | None = None
        model = choose_similarity_model(problem, settings)
        self._chains = [TopicChain(problem, settings, model, 1 + n) for n in range(settings.chains)]
        self._lock, self._queue = threading.Lock(), threading.Lock()

    @property
    def planned_sweeps(self) -> int:
        return self.settings.warm_up_sweeps + self.settings.joint_sweeps

    @property
    def text_sweeps(self) -> int:
        return max(0, self.sweep - self.settings.phrase_sweeps)

    @property
    def phase(self) -> Phase:
        return self.settings.place_of(max(1, self.sweep))[0]

    def run(
        self,
        sweeps: int | None = None,
        *,
        threads: int | None = None,
        progress: Progress | None = None,
        stop: threading.Event | None = None,
    ) -> Ending:
        """Make `sweeps` more sweeps, or go on to convergence or the end of the schedule."""
        threads = available_cores() if threads is None else threads
        report = resolve_progress(progress)
        goal = self.planned_sweeps if sweeps is None else self.sweep + sweeps
        watching = sweeps is None and self.settings.stop_at_convergence and len(self._chains) > 1
        self.ending, ending, batch = None, self._ending(goal, watching, stop), 1
        try:
            with self._pools(threads) as (batch_pool, chain_pool, workers):
                while ending is None:
                    # `report` is timed too, so that a slow one is called after every sweep.
                    start = time.perf_counter()
                    report(_TASKS[self.settings.place_of(self.sweep + 1)[0]], self.sweep, goal)
                    batch = min(batch, goal - self.sweep, self._next_pause() - self.sweep)
                    # In another thread, so that Ctrl-C cannot land in the middle of a sweep.
                    batch_pool.submit(self._advance, batch, chain_pool, workers).result()
                    seconds = time.perf_counter() - start
                    batch = max(1, min(4 * batch, int(batch * _SECONDS_A_BATCH / seconds)))
                    ending = self._ending(goal, watching, stop)
        finally:
            self.ending = ending or "stopped"
        report(_TASKS[self.phase], self.sweep, goal if ending == "stopped" else self.sweep)
        return ending

    @contextmanager
    def _pools(self, threads: int) -> Iterator[tuple[Executor, Executor, Workers]]:
        """Chains go side by side, and each shares its sweeps among the threads left over."""
        parallel_chains = min(threads, len(self._chains))
        with (
            ThreadPoolExecutor(threads) as sweep_pool,
            ThreadPoolExecutor(parallel_chains) as chain_pool,
            ThreadPoolExecutor(1) as batch_pool,
        ):
            yield batch_pool, chain_pool, Workers(threads // parallel_chains, sweep_pool)

    def _advance(self, sweeps: int, chain_pool: Executor, workers: Workers) -> None:
        def advance(chain: TopicChain) -> None:
            for _ in range(sweeps):
                chain.sweep(workers)

        with self._between_sweeps():
            list(chain_pool.map(advance, self._chains))
            self.sweep += sweeps

    @contextmanager
    def _between_sweeps(self) -> Iterator[None]:
        with self._queue:  # or the running thread would take the lock back before a reader woke
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    def _next_pause(self, after: int | None = None) -> int:
        """The next sweep that ends a phase, or at which convergence is checked."""
        after, settings = self.sweep if after is None else after, self.settings
        phase, number = settings.place_of(after + 1)
        if phase != "joint":
            return settings.phrase_sweeps if phase == "phrases" else settings.warm_up_sweeps
        step = FEWEST_DRAWS << max(0, (number // FEWEST_DRAWS).bit_length() - 4)
        return settings.warm_up_sweeps + -(-number // step) * step

    def _ending(self, goal: int, watching: bool, stop: threading.Event | None) -> Ending | None:
        due = self.phase == "joint" and self.sweep == self._next_pause(self.sweep - 1)
        if watching and due and self.diagnosis().verdict == "converged":
            return "converged"
        if self.sweep >= goal:
            return "budget"
        return "stopped" if stop is not None and stop.is_set() else None

    def traces(self, most: int | None = None) -> pd.DataFrame:
        """A row for each chain and sweep, or for about `most` sweeps of each phase."""
        done, settings = self.sweep, self.settings
        edges = np.minimum([0, settings.phrase_sweeps, settings.warm_up_sweeps, done], done)
        by_phase = [
            np.linspace(start, end - 1, min(end - start, most or done)).round().astype(int)
            for start, end in pairwise(edges)
        ]
        rows, chains = np.concatenate(by_phase), len(self._chains)
        values = np.concatenate([chain.trace.rows[rows] for chain in self._chains])
        frame = pd.DataFrame(
            {
                "chain": np.repeat(np.arange(1, chains + 1), len(rows)),
                "sweep": np.tile(rows + 1, chains),
                "phase": np.tile(np.repeat(get_args(Phase), list(map(len, by_phase))), chains),
                **dict(zip(TraceRow._fields, values.T, strict=True)),
            }
        )
        return frame.astype({"moved": int, "occupied": int})

    def history(self, chain: int = 1) -> tuple[Integers, Integers]:
        """The sweeps whose clusterings were kept, from 0 to the latest, and those clusterings."""
        with self._between_sweeps():
            return self._history(self._chains[chain - 1])

    def _history(self, chain: TopicChain) -> tuple[Integers, Integers]:
        kept = chain.history.rows
        rows = np.vstack([kept[kept[:, 0] < self.sweep], [self.sweep, *chain.clustering.clusters]])
        return rows[:, 0], rows[:, 1:]

    def first_chain(self) -> dict[str, NDArray[Any]]:
        """A copy of its state."""
        with self._between_sweeps():
            return {name: array.copy() for name, array in self._chains[0].arrays().items()}

    def diagnosis(self) -> Diagnosis:
        with self._between_sweeps():
            done = self.sweep
            histories = [self._history(chain) for chain in self._chains]
        start = done - max(0, done - self.settings.warm_up_sweeps) // 2
        traces = np.stack([chain.trace.rows[start:done] for chain in self._chains])
        draws = {name: traces[..., TraceRow._fields.index(key)] for key, name in _DIAGNOSED.items()}
        earlier = [clusterings[sweeps <= start][-1] for sweeps, clusterings in histories]
        return diagnose(draws, earlier, [clusterings[-1] for _, clusterings in histories])

    def estimate(self) -> TopicEstimate:
        """From the likeliest chain alone: another's cluster 3 need not be this one's."""
        with self._between_sweeps():
            return max(self._chains, key=lambda chain: chain.recent_trace().log_joint).estimate()

    def state(self) -> dict[str, NDArray[Any]]:
        with self._between_sweeps():
            return {"sampler/ending": np.array(_ENDINGS.index(self.ending))} | {
                f"sampler/{number}/{name}": array.copy()
                for number, chain in enumerate(self._chains)
                for name, array in chain.arrays().items()
            }

    @classmethod
    def restore(
        cls, problem: Observed, settings: SamplerSettings, arrays: Mapping[str, NDArray[Any]]
    ) -> "Sampler":
        """A sampler that goes on exactly as the one whose `state()` this is would have."""
        sampler = cls(problem, settings)
        for number, chain in enumerate(sampler._chains):
            chain.restore({name: arrays[f"sampler/{number}/{name}"] for name in chain.arrays()})
        (sampler.sweep,) = {len(chain.trace.rows) for chain in sampler._chains}
        sampler.ending = _ENDINGS[int(arrays["sampler/ending"])]
        return sampler


def diagnose(
    draws: Mapping[str, Floats], earlier: Sequence[Integers], latest: Sequence[Integers]
) -> Diagnosis:
    """`draws` are (chains, draws). The clusterings are each chain's, at their start and end."""
    from sklearn.metrics import adjusted_rand_score  # slow to import

    chains, length = next(iter(draws.values())).shape
    if length < FEWEST_DRAWS:
        return Diagnosis(
            "too few draws",
            f"Too few draws to judge. That takes {2 * FEWEST_DRAWS} sweeps of the joint phase.",
        )
    mixing = tuple(Mixing(name, values.tolist()) for name, values in draws.items())
    if chains == 1:
        message = "One chain cannot show convergence, as it may be stuck. Run two or more."
        return Diagnosis("one chain", message, None, mixing)
    between = float(np.mean([adjusted_rand_score(*pair) for pair in combinations(latest, 2)]))
    within = float(np.mean(list(map(adjusted_rand_score, earlier, latest))))
    return Diagnosis(*_judge(mixing, between, within), between, mixing)


def _judge(mixing: Sequence[Mixing], between: float, within: float) -> tuple[Verdict, str]:
    never_met = within == 1 and between < 1
    if never_met or (within > _FROZEN and between < within - _APART):
        return "stuck", (
            f"Stuck: each chain keeps to a clustering of its own (they agree {between:.2f}, where "
            "1 is fully). More sweeps are unlikely to help. The likeliest chain is used."
        )
    if between < within - 2 * _APART:
        return "not converged", (
            f"Not converged: the chains still group the phrases differently (they agree "
            f"{between:.2f}, where 1 is fully). More sweeps may help."
        )
    return judge_mixing(mixing, between)
