"""What a title method supplies to the one pipeline.

analysis -> a local part proposes ranked candidates for each section -> the global search picks one
for each, by a linear model over each title and its relations to its parent's and its siblings'.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from numpy.typing import NDArray

from core._progress import Progress
from core.text.embeddings import Encoder
from core.toc._analysis import Analysis

Features = Mapping[str, NDArray[Any]]
Relation = Literal["parent", "previous sibling", "earlier sibling"]

# The search itself supplies these two features, over all siblings however many there are.
REPEATS_PARENT = "same title as the parent"
REPEATS_SIBLING = "same title as a sibling"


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


class Proposal(NamedTuple):
    candidates: Sequence[Sequence[Candidate]]  # for each section, best first; none for the root
    scorer: GlobalScorer | None = None  # with none, each section takes its best candidate
    warnings: tuple[str, ...] = ()
    # For a method that grows its titles: a section's partial titles after each word.
    beams: Callable[[int], Sequence[Sequence[Candidate]]] | None = None


class Book(NamedTuple):
    """A training document. A section whose title is empty, as the root's is, teaches nothing."""

    analysis: Analysis
    titles: tuple[str, ...]


class CurvePoint(NamedTuple):
    """One point of a learning curve."""

    part: str
    iteration: int
    measure: str
    value: float


class Lesson(NamedTuple):
    """What to learn, and whom to tell. Once `stop` is set, a trainer wraps up what it has."""

    books: Sequence[Book]
    methods: tuple[str, ...]
    seed: int
    encoder: Encoder | None
    iterations: int | None  # passes or rounds of the local learner; None for the method's own
    progress: Progress
    watch: Callable[[CurvePoint], None]
    stop: threading.Event


class Titler(Protocol):
    """The trained parts of one family of methods."""

    @property
    def methods(self) -> tuple[str, ...]: ...

    def propose(
        self,
        analysis: Analysis,
        method: str,
        lengths: Sequence[int | None],
        encoder: Encoder | None,
        progress: Progress,
    ) -> Proposal:
        """`lengths` has the words wanted in each section's title, or None to leave it open.

        Nobody will read the title of a section whose length is 0, so it needs no candidates.
        """

    def weights(self, method: str) -> Mapping[str, Mapping[str, float]]:
        """For the "local" and the "global" part, each feature's weight or importance."""

    def pack(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """JSON and arrays, for the family's `unpack`."""


class Family(Protocol):
    """A package that trains and restores a `Titler`."""

    def train(self, lesson: Lesson) -> Titler: ...

    def unpack(self, data: dict[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Titler: ...
