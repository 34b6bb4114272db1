"""What a method is: it starts or resumes a run, and the run makes a fitted model."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from core._progress import Progress
from core.reviews._data.corpus import Corpus
from core.reviews._methods.draws import Draw
from core.reviews._methods.fitted import Fitted
from core.reviews._methods.pins import Pins
from core.reviews._methods.settings import Settings
from core.reviews._methods.table import METHODS
from core.reviews._sampler import Diagnosis, Ending

_FEWEST_TO_HOLD_OUT = 20
_MOST_HELD_OUT = 1000


@dataclass(frozen=True, eq=False)
class Task:
    """What the user asked for. The corpus is as it was read, and has at least one review."""

    method: str  # its name in the table, where the settings may say "default"
    settings: Settings
    corpus: Corpus
    development: Corpus | None
    pins: Pins
    threads: int | None

    def split(self) -> tuple[Corpus, Corpus]:
        """The reviews to learn from, and those held out to choose thresholds on."""
        if self.development is not None:
            return self.corpus, self.development
        share = min(self.settings.development_share, _MOST_HELD_OUT / len(self.corpus))
        if share * len(self.corpus) < _FEWEST_TO_HOLD_OUT:
            share = 0.0
        learning, held_out = self.corpus.split(seed=self.settings.seed, shares=(1 - share, share))
        return learning, held_out


class Quantity(NamedTuple):
    """How to draw a column of the traces."""

    title: str
    limits: tuple[float, float] | None = None  # of the axis, where they are fixed
    apart: str | None = None  # a phase on another scale, which is drawn only until the next begins


class Move(NamedTuple):
    """A property that split, or two that merged, by their labels."""

    sweep: int
    before: tuple[str, ...]
    after: tuple[str, ...]


class Run(ABC):
    """A fit in progress. One thread runs it, and others may call its other methods meanwhile."""

    phases: Sequence[str]  # in order
    quantities: Mapping[str, Quantity]  # the columns of the traces that are worth a chart
    warnings: Sequence[str]  # those known before the end

    @property
    @abstractmethod
    def sweep(self) -> int:
        """How many sweeps each chain has made."""

    @abstractmethod
    def advance(self, sweeps: int | None, progress: Progress, stop: threading.Event) -> Ending:
        """Make `sweeps` more, or follow the schedule.

        Call `progress` between sweeps with no lock held: it may save the state, or wait.
        """

    @abstractmethod
    def traces(self, most: int | None) -> pd.DataFrame:
        """`chain`, `sweep`, `phase` and the quantities, for about `most` sweeps of each phase."""

    @abstractmethod
    def diagnosis(self) -> Diagnosis: ...

    @abstractmethod
    def draft(self, sweep: int | None, chain: int) -> pd.DataFrame:
        """`Phrases.to_frame` and a `cluster` number, at the last kept sweep up to `sweep`.

        A `label` column may name each phrase's cluster. Chains count from 1.
        """

    def draws(self, from_start: bool, seed: int) -> Mapping[str, Iterator[Draw]]:
        """Lazy single draws on a copy of the first chain, by what they are for."""
        return {}

    def moves(self, chain: int) -> Sequence[Move]:
        """The splits and merges so far, oldest first."""
        return ()

    @abstractmethod
    def state(self) -> Mapping[str, Any]:
        """For a checkpoint: arrays, JSON values, `saved` records, and mappings of these."""

    @abstractmethod
    def finish(self, progress: Progress) -> Fitted:
        """The model that the sweeps so far give, be they none. The run can go on afterwards."""


class Method(ABC):
    @abstractmethod
    def start(self, task: Task, progress: Progress) -> Run: ...

    @abstractmethod
    def resume(self, task: Task, state: Mapping[str, Any]) -> Run:
        """Goes on exactly as the saved run would have.

        Pages resume a run just to look at it, so slow work should wait until it is needed.
        """


def method_named(name: str) -> Method:
    """This also lets archives name the method's own records."""
    method: Method = METHODS[name].load()
    return method
