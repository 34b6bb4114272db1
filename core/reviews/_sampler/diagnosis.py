"""Have the chains converged? Judged on the later half of the joint phase, free of labels."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import combinations
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

import numpy as np

from core.reviews._sampler.kernels.arrays import Floats, Integers

if TYPE_CHECKING:
    import pandas as pd

Verdict = Literal["converged", "not converged", "stuck", "too few draws", "one chain"]

FEWEST_DRAWS = 50
_FROZEN = 0.9  # a chain's adjusted Rand index with its own past, above which it has barely moved
_APART = 0.05  # how much less like each other than like their own pasts the chains may be


class Mixing(NamedTuple):
    """R-hat and ESS are None where they are not defined."""

    quantity: str
    r_hat: float | None
    ess: float | None


@dataclass(frozen=True)
class Diagnosis:
    """`agreement` is the mean adjusted Rand index between the chains' clusterings."""

    HIGHEST_R_HAT: ClassVar = 1.05
    LOWEST_ESS: ClassVar = 100

    verdict: Verdict
    message: str
    agreement: float | None = None
    _mixing: tuple[Mixing, ...] = field(default=(), repr=False)

    def to_frame(self) -> "pd.DataFrame":
        """Each quantity's rank-normalised split R-hat and bulk effective sample size."""
        import pandas as pd

        frame = pd.DataFrame(list(self._mixing), columns=list(Mixing._fields))
        return frame.astype({"r_hat": "Float64", "ess": "Float64"}).replace(math.inf, None)

    def _repr_html_(self) -> str:
        table = self.to_frame().round(2).to_html(index=False) if self._mixing else ""
        return f"<p>{escape(self.message)}</p>{table}"


def diagnose(
    draws: Mapping[str, Floats], earlier: Sequence[Integers], latest: Sequence[Integers]
) -> Diagnosis:
    """`draws` are (chains, draws). The clusterings are each chain's, at their start and end."""
    chains, length = next(iter(draws.values())).shape
    if length < FEWEST_DRAWS:
        return Diagnosis(
            "too few draws",
            f"Too few draws to judge. That takes {2 * FEWEST_DRAWS} sweeps of the joint phase.",
        )
    mixing = tuple(measure_mixing(name, values) for name, values in draws.items())
    if chains == 1:
        message = "One chain cannot show convergence, as it may be stuck. Run two or more."
        return Diagnosis("one chain", message, None, mixing)
    between = float(np.mean([_likeness(*pair) for pair in combinations(latest, 2)]))
    within = float(np.mean(list(map(_likeness, earlier, latest))))
    return Diagnosis(*_judge(mixing, between, within), between, mixing)


def _likeness(first: Integers, second: Integers) -> float:
    from sklearn.metrics import adjusted_rand_score  # slow to import

    return float(adjusted_rand_score(first, second))


def measure_mixing(name: str, draws: Floats) -> Mixing:
    """`draws` are (chains, draws)."""
    from arviz_stats.base import array_stats  # type: ignore[attr-defined]  # slow to import

    if not np.ptp(draws):
        return Mixing(name, None, None)
    with np.errstate(divide="ignore", invalid="ignore"):
        r_hat = float(array_stats.rhat(draws, method="rank")) if len(draws) > 1 else math.nan
        ess = float(array_stats.ess(draws, method="bulk"))
    if not np.ptp(draws, axis=1).any():  # each chain keeps a value of its own
        r_hat = math.inf
    return Mixing(name, *(None if math.isnan(value) else value for value in (r_hat, ess)))


def _judge(mixing: Sequence[Mixing], between: float, within: float) -> tuple[Verdict, str]:
    never_met = within == 1 and between < 1
    if never_met or (within > _FROZEN and between < within - _APART):
        return "stuck", (
            f"Stuck: each chain keeps to a clustering of its own (they agree {between:.2f}, where "
            "1 is fully). More sweeps are unlikely to help. The likeliest chain is used."
        )
    if between < within - 2 * _APART:
        return "not converged", (
            f"Not converged: the chains still group the phrases differently (they agree "
            f"{between:.2f}, where 1 is fully). More sweeps may help."
        )
    return judge_mixing(mixing, between)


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
