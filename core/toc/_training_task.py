"""What a title method is trained on, and how its training reports back."""

import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

from core._progress import Progress
from core.toc._document.analysis import Analysis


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


class TrainingTask(NamedTuple):
    """What to learn, and whom to tell. Once `stop` is set, a trainer wraps up what it has."""

    books: Sequence[Book]
    methods: tuple[str, ...]
    seed: int
    iterations: int | None  # passes or rounds of the local learner; None for the method's own
    progress: Progress
    watch: Callable[[CurvePoint], None]
    stop: threading.Event
