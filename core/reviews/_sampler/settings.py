"""Which model is sampled, and for how long."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from core._errors import InputError

Variant = Literal["dtm", "pca", "gtm"]
Phase = Literal["phrases", "text", "joint"]

_LIMITS = {
    "seed": (0, math.inf),
    "chains": (1, 64),
    "phrase_sweeps": (0, math.inf),
    "text_sweeps": (0, math.inf),
    "joint_sweeps": (0, math.inf),
    "averaged_sweeps": (1, math.inf),
    "coupling": (0, 1),
    "similarity_floor": (1e-6, 0.5),
    "cluster_prior": (1e-4, 1e6),
    "document_topic_prior": (1e-4, 1e6),
    "topic_word_prior": (1e-4, 1e6),
    "coupling_prior": (1e-2, 1e9),
    "epsilon": (1e-12, 1),
    "components": (1, math.inf),
}


@dataclass(frozen=True, kw_only=True)
class SamplerSettings:
    """The defaults are the thesis's Document Topic Model, on a shorter schedule."""

    variant: Variant = "dtm"
    seed: int = 0
    chains: int = 2

    phrase_sweeps: int = 200
    text_sweeps: int = 100
    joint_sweeps: int = 500
    stop_at_convergence: bool = True
    averaged_sweeps: int = 100

    coupling: float | None = None  # the value that λ is held at
    similarity_floor: float = 0.01

    cluster_prior: float = 1.0  # ψ₀
    document_topic_prior: float = 0.1  # φ₀
    topic_word_prior: float = 0.05  # θ₀
    coupling_prior: float = 1.0  # λ₀
    epsilon: float = 1e-4  # ε
    components: int | None = None  # A, for the variant "pca"; as many as the clusters if None

    def __post_init__(self) -> None:
        if self.variant not in get_args(Variant):
            raise InputError(f"variant must be one of {', '.join(get_args(Variant))}.")
        for name, (lowest, highest) in _LIMITS.items():
            value = getattr(self, name)
            if value is not None and not lowest <= value <= highest:
                top = "or more" if highest == math.inf else f"to {highest:g}"
                raise InputError(f"{name} is {value}. Choose {lowest:g} {top}.")

    @property
    def warm_up_sweeps(self) -> int:
        return self.phrase_sweeps + self.text_sweeps

    def place_of(self, sweep: int) -> tuple[Phase, int]:
        """The phase of a sweep and its number within the phase. Both numbers count from 1."""
        if sweep <= self.phrase_sweeps:
            return "phrases", sweep
        if sweep <= self.warm_up_sweeps:
            return "text", sweep - self.phrase_sweeps
        return "joint", sweep - self.warm_up_sweeps
