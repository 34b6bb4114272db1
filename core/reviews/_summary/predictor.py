"""What a summary needs of a model."""

from collections.abc import Iterator
from typing import Protocol

import pandas as pd

from core._progress import Progress
from core.reviews._prediction.predictor import Batch, Reviews


class Predictor(Protocol):
    @property
    def thresholds(self) -> dict[str, float]: ...

    @property
    def warnings(self) -> tuple[str, ...]: ...

    def clusters(self) -> pd.DataFrame: ...

    def phrases(self) -> pd.DataFrame: ...

    def _batches(self, reviews: Reviews, progress: Progress | None = None) -> Iterator[Batch]: ...
