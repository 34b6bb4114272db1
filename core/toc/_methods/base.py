"""What a title method is trained on, and what it supplies to the one pipeline.

From a document's analysis, the method's local part proposes ranked candidates for each section. The
global search then picks one for each, by how it relates to its parent's and its siblings' titles.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from core._progress import Progress
from core.toc._document.analysis import AnalysedDocument
from core.toc._search import Candidate, GlobalScorer

Lengths = Sequence[int | None]
"""The words wanted in each section's title, or None to leave it to the method."""


class Book(NamedTuple):
    """A training document. A section whose title is empty, as the root's is, teaches nothing."""

    analysis: AnalysedDocument
    titles: tuple[str, ...]


class CurvePoint(NamedTuple):
    """One point of a learning curve."""

    part: str
    iteration: int
    measure: str
    value: float


class TrainingTask(NamedTuple):
    """What to learn, and whom to tell. Once `stop` is set, a trainer wraps up what it has."""

    books: Sequence[Book]
    methods: tuple[str, ...]
    seed: int
    iterations: int | None  # passes or rounds of the local learner; None for the method's own
    progress: Progress
    watch: Callable[[CurvePoint], None]
    stop: threading.Event


class Proposal(NamedTuple):
    candidates: Sequence[Sequence[Candidate]]  # for each section, best first; none for the root
    scorer: GlobalScorer | None = None  # with none, each section takes its best candidate
    warnings: tuple[str, ...] = ()
    # For a method that grows its titles: a section's partial titles after each word.
    beams: Callable[[int], Sequence[Sequence[Candidate]]] | None = None


class Titler(Protocol):
    """The trained parts of one family of methods."""

    @property
    def methods(self) -> tuple[str, ...]: ...

    def propose(
        self, analysis: AnalysedDocument, method: str, lengths: Lengths, progress: Progress
    ) -> Proposal:
        """Nobody will read the title of a section whose length is 0, so it needs no candidates."""

    def weights(self, method: str) -> Mapping[str, Mapping[str, float]]:
        """For the "local" and the "global" part, each feature's weight or importance."""

    def pack(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """JSON and arrays, for the family's `unpack`."""


class Family(Protocol):
    """A package that trains and restores a `Titler`."""

    def train(self, task: TrainingTask) -> Titler: ...

    def unpack(self, data: dict[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Titler: ...
