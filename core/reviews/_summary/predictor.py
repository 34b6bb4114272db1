"""What a summary needs of a model."""

from collections.abc import Iterator
from typing import Protocol

import pandas as pd

from core._progress import Progress
from core.reviews._data.own_property import OwnProperty, own_table
from core.reviews._methods.clauses.matcher import Matcher
from core.reviews._prediction.adaptation import Adaptation
from core.reviews._prediction.predictor import Batch, Reviews

_DESCRIPTION = ["id", "label", "polarity", "aspect", "kind"]


class Predictor(Protocol):
    @property
    def thresholds(self) -> dict[str, float]: ...

    @property
    def warnings(self) -> tuple[str, ...]: ...

    @property
    def language(self) -> str | None: ...

    @property
    def reads_with_embeddings(self) -> bool: ...

    @property
    def own_properties(self) -> tuple[OwnProperty, ...]: ...

    @property
    def _own_encoder(self) -> Matcher | None: ...

    @property
    def _lacks_encoder(self) -> bool: ...

    @property
    def _adaptation(self) -> Adaptation: ...

    def clusters(self) -> pd.DataFrame: ...

    def phrases(self) -> pd.DataFrame: ...

    def _batches(self, reviews: Reviews, progress: Progress | None = None) -> Iterator[Batch]: ...


def all_properties(predictor: Predictor) -> pd.DataFrame:
    """The clusters, general ones too, and then the user's own properties."""
    tables = [predictor.clusters()[_DESCRIPTION], own_table(predictor.own_properties)]
    return pd.concat(tables, ignore_index=True).rename(columns={"id": "cluster"})


def counted_properties(predictor: Predictor) -> pd.DataFrame:
    """A summary's columns. Praise or blame of the whole is no property."""
    table = all_properties(predictor)
    return table[table["kind"] != "general"].reset_index(drop=True)
