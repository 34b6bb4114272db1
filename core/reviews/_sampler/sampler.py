"""Several chains in step: running, stopping, watching and saving them."""

import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from core._errors import InputError
from core._progress import Progress, resolve_progress
from core._threads import available_cores
from core.reviews._sampler.chain import Chain, Estimate
from core.reviews._sampler.conditionals import Conditionals
from core.reviews._sampler.diagnosis import FEWEST_DRAWS, Diagnosis, diagnose
from core.reviews._sampler.kernels.arrays import Integers
from core.reviews._sampler.problem import Problem
from core.reviews._sampler.records import TraceRow
from core.reviews._sampler.settings import Phase, SamplerSettings
from core.reviews._sampler.similarity import choose_similarity_model
from core.reviews._sampler.workers import Workers

if TYPE_CHECKING:
    import pandas as pd

Ending = Literal["converged", "budget", "stopped"]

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


class Sampler:
    """One thread runs it, and any thread may read it meanwhile. Chains count from 1."""

    def __init__(self, problem: Problem, settings: SamplerSettings) -> None:
        self.problem, self.settings = problem, settings
        self.sweep = 0
        self.ending: Ending | None = None
        model = choose_similarity_model(problem, settings)
        self._chains = [Chain(problem, settings, model, 1 + n) for n in range(settings.chains)]
        self._lock, self._queue = threading.Lock(), threading.Lock()

    @property
    def planned_sweeps(self) -> int:
        return self.settings.warm_up_sweeps + self.settings.joint_sweeps

    @property
    def text_sweeps(self) -> int:
        return max(0, self.sweep - self.settings.phrase_sweeps)

    @property
    def tokens(self) -> int:
        return self.problem.tokens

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
        if threads < 1 or (sweeps or 0) < 0:
            raise InputError("Choose 1 or more threads, and 0 or more sweeps.")
        report = resolve_progress(progress)
        goal = self.planned_sweeps if sweeps is None else self.sweep + sweeps
        watching = sweeps is None and self.settings.stop_at_convergence and len(self._chains) > 1
        self.ending, ending, batch = None, self._ending(goal, watching, stop), 1
        try:
            with self._pools(threads) as (conductor, runners, workers):
                while ending is None:
                    start = time.perf_counter()  # a slow callback gets every sweep: slow motion
                    report(_TASKS[self.settings.place_of(self.sweep + 1)[0]], self.sweep, goal)
                    batch = min(batch, goal - self.sweep, self._next_pause() - self.sweep)
                    # In another thread, so that Ctrl-C cannot land in the middle of a sweep.
                    conductor.submit(self._advance, batch, runners, workers).result()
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
        abreast = min(threads, len(self._chains))
        with (
            ThreadPoolExecutor(threads) as helpers,
            ThreadPoolExecutor(abreast) as runners,
            ThreadPoolExecutor(1) as conductor,
        ):
            yield conductor, runners, Workers(threads // abreast, helpers)

    def _advance(self, sweeps: int, runners: Executor, workers: Workers) -> None:
        def advance(chain: Chain) -> None:
            for _ in range(sweeps):
                chain.sweep(workers)

        with self._between_sweeps():
            list(runners.map(advance, self._chains))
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

    def traces(self, most: int | None = None) -> "pd.DataFrame":
        """A row for each chain and sweep, or for about `most` sweeps of each phase."""
        import pandas as pd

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

    def _history(self, chain: Chain) -> tuple[Integers, Integers]:
        kept = chain.history.rows
        rows = np.vstack([kept[kept[:, 0] < self.sweep], [self.sweep, *chain.clustering.clusters]])
        return rows[:, 0], rows[:, 1:]

    def conditionals(self, from_start: bool, random: np.random.Generator) -> Conditionals:
        """Of the first chain, as it began or as it stands."""
        with self._between_sweeps():
            state = self._chains[0].arrays()
            clusters = state["history"][0, 1:] if from_start else state["clusters"]
            counts = state if self.text_sweeps and not from_start else None
            return Conditionals(self.problem, self.settings, clusters, counts, random)

    def diagnosis(self) -> Diagnosis:
        with self._between_sweeps():
            done = self.sweep
            histories = [self._history(chain) for chain in self._chains]
        start = done - max(0, done - self.settings.warm_up_sweeps) // 2
        traces = np.stack([chain.trace.rows[start:done] for chain in self._chains])
        draws = {name: traces[..., TraceRow._fields.index(key)] for key, name in _DIAGNOSED.items()}
        earlier = [clusterings[sweeps <= start][-1] for sweeps, clusterings in histories]
        return diagnose(draws, earlier, [clusterings[-1] for _, clusterings in histories])

    def estimate(self) -> Estimate:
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
        cls, problem: Problem, settings: SamplerSettings, arrays: Mapping[str, NDArray[Any]]
    ) -> "Sampler":
        """A sampler that goes on exactly as the one whose `state()` this is would have."""
        sampler = cls(problem, settings)
        for number, chain in enumerate(sampler._chains):
            chain.restore({name: arrays[f"sampler/{number}/{name}"] for name in chain.arrays()})
        (sampler.sweep,) = {len(chain.trace.rows) for chain in sampler._chains}
        sampler.ending = _ENDINGS[int(arrays["sampler/ending"])]
        return sampler
