"""A run of the clause model, from the corpus to the fitted model."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, cached_property
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from core._errors import Remedy
from core._progress import Progress, StoppedError, available_cores, stoppable
from core.reviews._data.arrays import NOWHERE, Floats
from core.reviews._methods.base import Draw, Ending, Method, Move, Quantity, Run, Task
from core.reviews._methods.clauses import examples  # noqa: F401  # so that archives can name it
from core.reviews._methods.clauses.candidates import statement_bank
from core.reviews._methods.clauses.chain import (
    Chain,
    ChainState,
    Estimate,
    Problem,
    Record,
    estimate,
)
from core.reviews._methods.clauses.finishing import MOST_FINDINGS, finish, fitted_findings
from core.reviews._methods.clauses.matcher import (
    BASES,
    NO_ENCODINGS,
    Encoded,
    Encodings,
    encoder_name,
    find_matcher,
)
from core.reviews._methods.clauses.mixture import Mixture
from core.reviews._methods.clauses.projection import Projection
from core.reviews._methods.clauses.quick import QuickMatcher
from core.reviews._methods.clauses.sample import Sample, draw_sample
from core.reviews._methods.clauses.scorer import Encoding
from core.reviews._methods.clauses.selection import Selection
from core.reviews._methods.clauses.watching import Watcher
from core.reviews._methods.diagnosis import FEWEST_DRAWS, Diagnosis
from core.reviews._methods.fitted import Fitted, Sampling, Seen
from core.text.english import is_noun
from core.text.languages import ENGLISH, LANGUAGES, Language

MIXTURE = Mixture()

_TASK = "Grouping clauses into findings"
_WARM_UP_SWEEPS = 20
_SWEEPS_BETWEEN_CHECKS = 2 * FEWEST_DRAWS
_DRAWS_AVERAGED = 25  # of each chain
_QUANTITIES = {
    "log_joint": Quantity("Fit (log joint)"),
    "occupied": Quantity("Findings of three clauses or more"),
    "moved": Quantity("Clauses moved"),
    "coupling": Quantity("Clauses that state a finding", (0, 1)),  # the counterpart of λ
}
_SIDES = {"pros": 1, "cons": -1, None: 0}


class ClauseMethod(Method):
    def start(self, task: Task, progress: Progress) -> Run:
        """On words alone, which gives a draft at once. Encoding waits for the first sweep."""
        progress("Cutting the reviews into clauses", 0, None)
        sample = draw_sample(task)
        return ClauseRun(task, Chains(task, sample), sample.warnings, is_draft=True)

    def resume(self, task: Task, state: Mapping[str, Any]) -> Run:
        if not state:
            sample = draw_sample(task)
            note = "An earlier release saved this run, with a sampler that is gone. It starts anew."
            return ClauseRun(task, Chains(task, sample), [*sample.warnings, note], is_draft=True)
        chains = list(state["chains"].values())
        resumed = Chains(task, draw_sample(task), state["encoder"], state["known"], chains)
        run = ClauseRun(task, resumed, state["warnings"], state["is_draft"])
        run.ending = state["ending"]
        return run


class Chains:
    """The clauses' vectors and the chains on them, which are replaced together."""

    def __init__(
        self,
        task: Task,
        sample: Sample,
        encoder: str | None = None,
        known: Encodings = NO_ENCODINGS,
        records: Sequence[Record] = (),
    ) -> None:
        self._task, self.sample, self.encoder, self.known = task, sample, encoder, known
        self._chains: list[Chain] = []
        self._starting = threading.Lock()
        self.diagnosed: tuple[int, Diagnosis] | None = None
        if records:
            self._start(records)

    @property
    def chains(self) -> list[Chain]:
        with self._starting:
            return self._chains or self._start([None] * self._task.settings.chains)

    def _start(self, records: Sequence[Record | None]) -> list[Chain]:
        seed = self._task.settings.seed
        self._chains = [Chain(self.problem, (seed, n), each) for n, each in enumerate(records)]
        return self._chains

    @property
    def sweep(self) -> int:
        return min((len(chain.trace) for chain in self._chains), default=0)

    def records(self) -> dict[str, Record]:
        sweep = self.sweep
        return {str(number): chain.record(sweep) for number, chain in enumerate(self._chains)}

    @cached_property
    def is_signed(self) -> bool:
        """Whether anything tells praise from blame. Plain keyphrases are not opinions."""
        sample = self.sample
        if self._task.corpus.side is not None or len(sample.phrases):
            return self._task.corpus.side is not None or bool(sample.phrases.signs.any())
        return bool(self.encoder or sample.languages[0] == "en" or (sample.levels >= 0).any())

    @cached_property
    def encoding(self) -> Encoding:
        corpus, (quick, encoded) = self._task.corpus, self._unprojected
        sample = self.sample
        with threadpool_limits(1):
            projection = Projection.of(sample.texts, encoded, sample.languages[0])
        side, is_named = _SIDES[corpus.side], corpus.language is not None
        languages = self.sample.languages
        return Encoding(
            languages, is_named, side, self.is_signed, self.encoder, self.known, quick, projection
        )

    @cached_property
    def encoded(self) -> Encoded:
        with threadpool_limits(1):
            return self.encoding.projection(self.sample.texts, self._unprojected[1])

    @cached_property
    def _unprojected(self) -> tuple[QuickMatcher, Encoded]:
        texts = self.sample.texts
        quick = QuickMatcher.untaught(LANGUAGES[self.sample.languages[0]], texts)
        with threadpool_limits(1):  # which adds in one order, on any number of cores
            return quick, self.known.of(texts) if self.encoder else quick.encode(texts)

    @property
    def vectors(self) -> Floats:
        return MIXTURE.in_context(self.encoded.vectors, self.sample.runs)

    @cached_property
    def problem(self) -> Problem:
        sample, encoded = self.sample, self.encoded
        review_of = np.where(
            np.arange(len(sample.texts)) < sample.clauses, sample.review_of, NOWHERE
        )
        cues = self.encoding.cues(encoded, sample.signs)
        whole = Problem(self.vectors, cues, review_of, sample.levels, MIXTURE)
        return whole.without_vectors(~sample.is_news)

    @cached_property
    def watcher(self) -> Watcher:
        return Watcher(self.problem, self.sample, self.encoded.wording, self.is_signed)

    def likeliest(self, sweep: int) -> ChainState:
        """The latest draw of the chain that has fitted best."""
        fits = [sum(row[0] for row in chain.trace[sweep // 2 : sweep]) for chain in self.chains]
        return self.chains[int(np.argmax(fits))].at(sweep)

    def pooled(self) -> Estimate:
        halves = [chain.later_half(self.sweep) for chain in self.chains]
        draws = [draw for half in halves for draw in half[:: 1 + len(half) // _DRAWS_AVERAGED]]
        return estimate(self.likeliest(self.sweep), draws)

    def warmed_up(self) -> "Chains":
        """The state, or a copy that goes on until its findings have formed."""
        if self.sweep >= _WARM_UP_SWEEPS:
            return self
        records = list(self.records().values())
        copy = Chains(self._task, self.sample, self.encoder, self.known, records)
        for chain in copy.chains:
            while len(chain.trace) < _WARM_UP_SWEEPS:
                chain.sweep()
        return copy


class ClauseRun(Run):
    phases, quantities = ("warm-up", "joint"), _QUANTITIES

    def __init__(self, task: Task, state: Chains, warnings: Sequence[str], is_draft: bool) -> None:
        self._task, self._state, self.warnings, self._is_draft = task, state, warnings, is_draft
        self.ending: Ending | None = None

    @property
    def sweep(self) -> int:
        return self._state.sweep

    def advance(self, sweeps: int | None, progress: Progress, stop: threading.Event) -> Ending:
        settings = self._task.settings
        goal = settings.planned_sweeps if sweeps is None else self.sweep + sweeps
        until_converged = sweeps is None and settings.sweeps is None and settings.chains > 1
        self.ending = "stopped"
        with suppress(StoppedError):
            self._encode(stoppable(progress, stop))
        with ThreadPoolExecutor(self._task.threads or available_cores()) as pool:
            while self.sweep < goal and not stop.is_set():
                progress(_TASK, self.sweep, goal)
                # Ctrl-C may have fallen between two chains.
                due = [chain for chain in self._state.chains if len(chain.trace) == self.sweep]
                list(pool.map(Chain.sweep, due))
                is_due = until_converged and self.sweep % _SWEEPS_BETWEEN_CHECKS == 0
                if is_due and self.diagnosis().verdict == "converged":
                    goal, self.ending = self.sweep, "converged"
        if self.ending != "converged" and self.sweep >= goal and not self._is_draft:
            self.ending = "budget"
        progress(_TASK, self.sweep, goal)
        return self.ending

    def traces(self, most: int | None) -> pd.DataFrame:
        state, done = self._state, self._state.sweep
        warm = min(done, _WARM_UP_SWEEPS)
        sweeps = [
            int(sweep)
            for first, last in ((1, warm), (warm + 1, done))
            for sweep in np.linspace(first, last, min(last - first + 1, most or done)).round()
        ]
        rows = [
            (number, sweep, self.phases[sweep > _WARM_UP_SWEEPS], *chain.trace[sweep - 1])
            for number, chain in enumerate(state.chains if done else (), 1)
            for sweep in sweeps
        ]
        table = pd.DataFrame(rows, columns=["chain", "sweep", "phase", *_QUANTITIES])
        return table.astype({"occupied": int, "moved": int})

    def diagnosis(self) -> Diagnosis:
        state, sweep = self._state, self._state.sweep
        if state.diagnosed is None or state.diagnosed[0] != sweep:
            chains = [chain.later_half(sweep) for chain in state.chains]
            state.diagnosed = sweep, state.watcher.diagnosis(chains, state.likeliest(sweep))
        return state.diagnosed[1]

    def draft(self, sweep: int | None, chain: int) -> pd.DataFrame:
        state = self._state
        shown = state.sweep if sweep is None else max(0, min(sweep, state.sweep))
        return state.watcher.draft(state.chains[chain - 1].at(shown))

    def draws(self, from_start: bool, seed: int) -> Mapping[str, Iterator[Draw]]:
        state = self._state
        last = state.chains[0].at(0 if from_start else state.sweep)
        return {"clause": state.watcher.single_draws(last, seed)}

    def moves(self, chain: int) -> Sequence[Move]:
        state = self._state
        return list(state.watcher.moves(state.chains[chain - 1].draws))

    def state(self) -> Mapping[str, Any]:
        is_draft, state = self._is_draft, self._state
        return {
            "encoder": state.encoder,
            "known": state.known,
            "chains": state.records(),
            "warnings": self.warnings,
            "is_draft": is_draft,
            "ending": self.ending,
        }

    def selection(self) -> Selection:
        state = self._state.warmed_up()
        with threadpool_limits(1):
            findings = fitted_findings(state.pooled(), state.vectors, MIXTURE)
            read = state.sample, state.encoding, state.encoded
            return Selection(*read, findings, self._task.threads)

    def finish(self, progress: Progress) -> Fitted:
        if self.ending != "stopped":
            self._encode(progress)
        task, sample, encoder = self._task, self._state.sample, self._state.encoder
        progress("Naming the findings", 0, None)
        selection = self.selection()
        with threadpool_limits(1):
            most = task.settings.clusters or MOST_FINDINGS
            phrases, properties, scorer = finish(selection, task.corpus, most, task.pins)
        diagnosis = self.diagnosis()
        return Fitted(
            method=task.method,
            settings=task.settings,
            sampling=Sampling(
                len(sample.texts),
                self.sweep,
                task.settings.chains,
                self.ending or "stopped",
                diagnosis.verdict,
                diagnosis.message,
                float(selection.posterior.findings.sum() / len(sample.texts)),
            ),
            phrases=phrases,
            properties=properties,
            scorer=scorer,
            mined=task.corpus.mined or not len(sample.phrases),
            language=sample.languages[0],
            encoder=encoder and BASES[encoder].repository,
            warnings=[*self.warnings, *self._cautions(properties.kinds)],
            development_ids=sample.held_out,
            seen=Seen.of(task.corpus),
        )

    def _encode(self, progress: Progress) -> None:
        if not self._is_draft:
            return
        task, sample = self._task, self._state.sample
        progress("Finding the embedding model", 0, None)
        name, wanted = encoder_name(sample.languages), task.settings.embeddings
        matcher, warnings = find_matcher(
            name, wanted=wanted, progress=progress, threads=task.threads
        )
        if matcher is not None:
            # Once it is running, the encoder leaves the interpreter idle for loading the rest.
            with threadpool_limits(1), ThreadPoolExecutor(1) as spare:
                load = cache(lambda: spare.submit(_load_the_rest, LANGUAGES[sample.languages[0]]))

                def report(doing: str, done: int, total: int | None) -> None:
                    load()
                    progress(doing, done, total)

                self._state = Chains(task, sample, name, matcher.encodings(sample.texts, report))
        self.warnings, self._is_draft = [*self.warnings, *warnings], False

    def _cautions(self, kinds: Sequence[str | None]) -> Iterator[str]:
        wanted, found = self._task.settings.clusters, sum(kind != "general" for kind in kinds)
        if wanted is not None and found < wanted:
            yield f"The reviews fill {found} of the {wanted} clusters asked for."
        if self._task.settings.coupling is not None:
            yield f"This method has no λ, so that setting was not used {Remedy('coupling')}."
        if not (self._state.is_signed or len(self._state.sample.phrases)):
            yield (
                "With no embedding model, ratings or lists, praise cannot be told from complaint "
                "in this language, so the properties have no side."
            )
        if self._is_draft:
            yield "The fit was stopped early, so these are the first draft's properties. Run it on."


def _load_the_rest(language: Language) -> None:
    language.stem("")
    import_module("core.reviews._methods.clauses.kernels")
    if language == ENGLISH:
        statement_bank()
        is_noun("theme")


METHOD = ClauseMethod()
