"""Candidate titles, and the linear model by which the global step chooses among them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from numpy.typing import NDArray

Features = Mapping[str, NDArray[Any]]
Relation = Literal["parent", "previous sibling", "earlier sibling"]

# The search itself supplies these two features, over all siblings however many there are.
REPEATS_PARENT = "same title as the parent"
REPEATS_SIBLING = "same title as a sibling"

# These make the contributions add up to the score, and are no features of the title itself.
LOCAL_SCORE = "local score"
AVERAGE_CANDIDATE = "the section's average candidate"
LACKING = "features that only other candidates have"


class Reason(NamedTuple):
    """What one feature added to a score."""

    feature: str
    value: float
    contribution: float


@dataclass(frozen=True, eq=False)
class Candidate:
    """A title and its local score. `explain` is called only when someone asks why.

    A method may subclass this to carry what its global features need. A title that the user pinned,
    and the stand-in for a section with no candidates, are always plain `Candidate`s.
    """

    text: str
    score: float = 0.0
    explain: Callable[[], Sequence[Reason]] = tuple
    origin: str = field(default="", kw_only=True)  # who proposed it, if Gistbench did not


class Advert(Candidate):
    """The title that marks a sponsor's message, which no written title replaces."""


class GlobalScorer(Protocol):
    """A linear model over named features. A feature that `weights` lacks counts for nothing."""

    @property
    def weights(self) -> Mapping[str, float]: ...

    @property
    def choices(self) -> int:
        """How many of each section's best candidates the search considers."""

    @property
    def reach(self) -> int:
        """How many of the nearest earlier siblings `link` is asked about."""

    def own(self, section: int, candidates: Sequence[Candidate]) -> Features:
        """Features of each candidate alone, of shape (candidates,). Not asked of pinned titles."""

    def link(
        self, relation: Relation, candidates: Sequence[Candidate], others: Sequence[Candidate]
    ) -> Features:
        """Features of each candidate beside each of its relative's: (candidates, others)."""
