"""Whether a sampler's chains have converged, by R-hat and the effective sample size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

Verdict = Literal["converged", "not converged", "stuck", "too few draws", "one chain"]

FEWEST_DRAWS = 50


@dataclass(frozen=True)
class Mixing:
    """R-hat and ESS are None where they are not defined. Many a verdict needs neither."""

    quantity: str
    draws: list[list[float]] = field(repr=False)  # of each chain

    @cached_property
    def r_hat(self) -> float | None:
        if np.ptp(self.draws) and not np.ptp(self.draws, axis=1).any():
            return math.inf  # each chain keeps a value of its own
        return self._measured("rhat", "rank") if len(self.draws) > 1 else None

    @cached_property
    def ess(self) -> float | None:
        return self._measured("ess", "bulk")

    def _measured(self, statistic: str, method: str) -> float | None:
        from arviz_stats.base import array_stats  # type: ignore[attr-defined]  # slow to import

        if not np.ptp(self.draws):
            return None
        with np.errstate(divide="ignore", invalid="ignore"):
            value = float(getattr(array_stats, statistic)(np.array(self.draws), method=method))
        return None if math.isnan(value) else value


@dataclass(frozen=True)
class Diagnosis:
    """`agreement` is the mean adjusted Rand index between the chains' clusterings."""

    HIGHEST_R_HAT: ClassVar = 1.05
    LOWEST_ESS: ClassVar = 100

    verdict: Verdict
    message: str
    agreement: float | None = None
    _mixing: tuple[Mixing, ...] = field(default=(), repr=False)

    def to_frame(self) -> pd.DataFrame:
        """Each quantity's rank-normalised split R-hat and bulk effective sample size."""
        rows = [(each.quantity, each.r_hat, each.ess) for each in self._mixing]
        frame = pd.DataFrame(rows, columns=["quantity", "r_hat", "ess"])
        return frame.astype({"r_hat": "Float64", "ess": "Float64"}).replace(math.inf, None)

    def _repr_html_(self) -> str:
        table = self.to_frame().round(2).to_html(index=False) if self._mixing else ""
        return f"<p>{escape(self.message)}</p>{table}"


def judge_mixing(mixing: Sequence[Mixing], agreement: float) -> tuple[Verdict, str]:
    """For chains whose clusters are alike enough. Every quantity must pass."""
    r_hat, quantity = max(((m.r_hat, m.quantity) for m in mixing if m.r_hat), default=(1.0, ""))
    if r_hat == math.inf:
        return "stuck", f"Stuck: the {quantity} differs between chains, and never changes."
    if r_hat > Diagnosis.HIGHEST_R_HAT:
        return "not converged", (
            f"Not converged: the {quantity} still drifts, or differs between chains (R-hat "
            f"{r_hat:.2f}, and {Diagnosis.HIGHEST_R_HAT} is enough). The chains' clusters "
            f"agree {agreement:.2f}, where 1 is fully. More sweeps may help."
        )
    ess, quantity = min(((m.ess, m.quantity) for m in mixing if m.ess), default=(math.inf, ""))
    if ess < Diagnosis.LOWEST_ESS:
        return "not converged", (
            f"Nearly converged: the chains agree, but the {quantity} has only {ess:.0f} "
            f"independent draws, and {Diagnosis.LOWEST_ESS} are enough. More sweeps will help."
        )
    return "converged", f"Converged: the chains agree with each other (R-hat at most {r_hat:.2f})."
