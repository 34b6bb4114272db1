"""One draw of a Gibbs sampler, set out for a student."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import softmax

from core.reviews._data.arrays import Floats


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
