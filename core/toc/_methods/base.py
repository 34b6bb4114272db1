"""What a title method supplies to the one pipeline.

analysis -> a local part proposes ranked candidates for each section -> the global search picks one
for each, by a linear model over each title and its relations to its parent's and its siblings'.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from core._progress import Progress
from core.toc._document.analysis import Analysis
from core.toc._search.scoring import Candidate, GlobalScorer
from core.toc._training_task import TrainingTask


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
        self,
        analysis: Analysis,
        method: str,
        lengths: Sequence[int | None],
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

    def train(self, task: TrainingTask) -> Titler: ...

    def unpack(self, data: dict[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Titler: ...
