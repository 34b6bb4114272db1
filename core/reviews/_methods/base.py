"""What a method is: given a task, it starts or resumes a run, which makes a fitted model."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from core._archive import saved
from core._errors import InputError
from core._progress import Progress
from core.reviews._data.arrays import NOWHERE, Flags, Floats, Integers
from core.reviews._data.corpus import Corpus, Keyphrase
from core.reviews._data.phrases import Phrases
from core.reviews._methods import METHODS
from core.reviews._methods.diagnosis import Diagnosis
from core.reviews._methods.fitted import Fitted
from core.reviews._methods.settings import Settings

Pinned = Mapping[str, str | None] | Mapping[Keyphrase, str | None]

Ending = Literal["converged", "budget", "stopped"]

_FEWEST_TO_HOLD_OUT = 20
_MOST_HELD_OUT = 1000


@dataclass(frozen=True, eq=False)
class PinnedRows:
    """Pins in terms of the rows of some phrases."""

    groups: Integers  # for each phrase, or NOWHERE
    excluded: Flags  # the phrases that are to stay unplaced
    names: Sequence[str]  # of the groups
    only: bool  # the groups are the whole clustering
    unknown: int  # how many of the pinned phrases have no row


@saved("Pins")
@dataclass(frozen=True)
class Pins:
    """By phrase id: the name of the property that a phrase must be in, or None for none.

    With `only`, there are to be no other properties, and no other phrase in these.
    """

    names: Mapping[str, str | None] = field(default_factory=dict)
    only: bool = False

    def rows_in(self, phrases: Phrases) -> PinnedRows:
        """A name that is given to both pros and cons makes a group of each."""
        groups, excluded = np.full(len(phrases), NOWHERE), np.full(len(phrases), self.only)
        numbers: dict[tuple[str, int], int] = {}
        for row, identity in enumerate(phrases.ids):
            if identity in self.names:
                name = self.names[identity]
                excluded[row] = name is None
                if name is not None:
                    groups[row] = numbers.setdefault((name, phrases.signs[row]), len(numbers))
        if self.only and not numbers:
            raise InputError(
                "The given clustering has none of the reviews' phrases. "
                "Check that its phrases and their polarities are the corpus's."
            )
        unknown = len(self.names.keys() - phrases.rows.keys())
        return PinnedRows(groups, excluded, [name for name, _ in numbers], self.only, unknown)


def by_phrase_id(pinned: Pinned) -> dict[str, str | None]:
    return {key if isinstance(key, str) else key.id: name for key, name in pinned.items()}


@dataclass(frozen=True, eq=False)
class Draw:
    """An unknown, the distribution that it has given all the others, and the value that it took.

    subject: the phrase, word or clause whose cluster or topic is drawn.
    context: the review that it stands in, if it has one.
    formula: the conditional, in LaTeX.
    conditional: a row for each `value`, likeliest first. Each factor has a column, scaled to sum
        to 1. `probability` is their product, scaled again, and `cumulative` its running sum.
    chance: the uniform random number. The first value whose `cumulative` passes it is `drawn`.
    before: the value that it had, where the sampler keeps one.
    """

    subject: str
    context: str = field(repr=False)
    formula: str = field(repr=False)
    conditional: pd.DataFrame = field(repr=False)
    chance: float
    before: str | None
    drawn: str


def draw_from(
    log_factors: Mapping[str, Floats], values: Sequence[str], chance: float
) -> tuple[pd.DataFrame, int]:
    """The table of a `Draw`, and the position in `values` that `chance` falls on."""
    shares = {name: softmax(factor.astype(float)) for name, factor in log_factors.items()}
    probability = softmax(np.sum(list(log_factors.values()), axis=0, dtype=float))
    table = pd.DataFrame({"value": values, **shares, "probability": probability})
    table = table.sort_values("probability", ascending=False, kind="stable")
    table["cumulative"] = table["probability"].cumsum()
    row = min(int((table["cumulative"] <= chance).sum()), len(table) - 1)
    return table.reset_index(drop=True), int(table.index[row])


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
