"""Have the chains converged on what the user reads: the properties, and the share of each?"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from core.reviews._data.arrays import Floats, Integers
from core.reviews._methods.clauses.sampler.chain import Draw
from core.reviews._methods.clauses.sampler.estimate import Estimate, estimate
from core.reviews._methods.clauses.sampler.problem import Problem
from core.reviews._methods.clauses.selection import Claim
from core.reviews._sampler.diagnosis import (
    FEWEST_DRAWS,
    Diagnosis,
    Mixing,
    Verdict,
    judge_mixing,
    measure_mixing,
)

_LEAST_AGREEMENT = 0.9  # the adjusted Rand index between chains, over the clauses
_TOPIC_COPIES = 2000  # in all, so that each topic weighs as its clauses do


def diagnose(
    problem: Problem,
    chains: Sequence[Sequence[Draw]],
    pooled: Estimate,
    claims: Sequence[Claim],
    names: Sequence[str],
) -> Diagnosis:
    """`chains` are the later half of each one's draws."""
    if len(chains[0]) < FEWEST_DRAWS:
        message = f"Too few draws to judge. That takes {2 * FEWEST_DRAWS} sweeps."
        return Diagnosis("too few draws", message)
    stacked = [Draw.stacked(draws) for draws in chains]
    quantities = {"log likelihood": np.array([draws.log_likelihood for draws in stacked])}
    for claim, name in zip(claims, names, strict=True):
        largest = int((problem.shares * (pooled.subjects == claim.subject)).argmax())
        quantities[f"share of {name}"] = np.array([_sizes(d, largest, claim) for d in stacked])
    mixing = tuple(measure_mixing(name, values) for name, values in quantities.items())
    if len(chains) == 1:
        message = "One chain cannot show convergence, as it may be stuck. Run two or more."
        return Diagnosis("one chain", message, None, mixing)
    agreement = _agreement(problem, [estimate(problem, draws).subjects for draws in chains])
    return Diagnosis(*_judge(mixing, agreement), agreement, mixing)


def _sizes(draws: Draw, topic: int, claim: Claim) -> Floats:
    """In each draw, the clauses of the claim's stances whose subject is that of `topic`."""
    together = draws.subjects == draws.subjects[:, [topic]]
    return np.asarray((draws.counts[:, list(claim.stances)].sum(1) * together).sum(1), dtype=float)


def _agreement(problem: Problem, groupings: Sequence[Integers]) -> float:
    from sklearn.metrics import adjusted_rand_score  # slow to import

    copies = np.ceil(problem.shares * _TOPIC_COPIES).astype(int)
    pairs = combinations([subjects.repeat(copies) for subjects in groupings], 2)
    return float(np.mean([adjusted_rand_score(*pair) for pair in pairs]))


def _judge(mixing: Sequence[Mixing], agreement: float) -> tuple[Verdict, str]:
    if agreement < _LEAST_AGREEMENT:
        return "not converged", (
            f"Not converged: the chains find different properties (they agree {agreement:.2f}, "
            f"and {_LEAST_AGREEMENT} is enough). More sweeps may help."
        )
    verdict, message = judge_mixing(mixing, agreement)
    if verdict == "converged":
        message += " They find the same properties, and the same share of each."
    return verdict, message
