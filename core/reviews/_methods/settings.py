"""The settings of a fit."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from core._archive import saved
from core._errors import InputError
from core.reviews._methods import DEFAULT, METHODS

PRESETS = {
    "quick": "A first look: too short to judge convergence.",
    "standard": "Two chains, until they converge or for 100 sweeps (500 by the thesis).",
    "thorough": "Four chains, until they converge or for 5,000 joint sweeps.",
    "thesis": "The thesis's model and schedule: 5,000, 5,000 and 100,000 sweeps.",
}

_PRESET_CHANGES: dict[str, dict[str, Any]] = {
    "quick": {"phrase_sweeps": 20, "text_sweeps": 20, "sweeps": 40, "estimate_sweeps": 20},
    "standard": {},
    "thorough": {"chains": 4, "phrase_sweeps": 200, "text_sweeps": 200, "max_sweeps": 5000},
    "thesis": {
        "method": "dtm",
        "chains": 1,
        "phrase_sweeps": 5000,
        "text_sweeps": 5000,
        "sweeps": 100_000,
        "estimate_sweeps": 1000,
    },
}
_RANGES: dict[str, tuple[type, float, float]] = {
    "clusters": (int, 1, 500),
    "seed": (int, 0, math.inf),
    "chains": (int, 1, 64),
    "sweeps": (int, 0, math.inf),
    "max_sweeps": (int, 0, math.inf),
    "phrase_sweeps": (int, 0, math.inf),
    "text_sweeps": (int, 0, math.inf),
    "estimate_sweeps": (int, 1, math.inf),
    "min_count": (int, 1, math.inf),
    "coupling": (float, 0, 1),
    "development_share": (float, 0, 0.9),
    "document_topic_prior": (float, 1e-4, 1e6),
    "topic_word_prior": (float, 1e-4, 1e6),
}
_OPTIONAL = ("clusters", "sweeps", "max_sweeps", "coupling")


@saved("Settings")
@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to fit a model. The thesis's symbols are in brackets.

    method: "default", or the thesis's "dtm", "pca" or "gtm".
    clusters: the most properties (K). If None, the thesis's methods take 20, and the default
        keeps up to 100.
    sweeps: the joint phase's length. If None, it ends at convergence or after `max_sweeps`.
    max_sweeps: if None, 100 for the default, and 500 for the thesis's methods.
    phrase_sweeps, text_sweeps: the lengths of the two phases before it.
    estimate_sweeps: how many of the last sweeps the estimates may come from.
    embeddings: whether the method may use the embedding model.
    coupling: holds the share of words that follow the listed phrases (λ). If None, it is
        sampled.
    min_count: the fewest reviews that must list a phrase for the chains to sample it.
    development_share: the share of the reviews that is held out to tune the thresholds.
    document_topic_prior (φ₀), topic_word_prior (θ₀): symmetric Dirichlet priors.
    """

    method: str = "default"
    clusters: int | None = None
    seed: int = 0
    chains: int = 2
    sweeps: int | None = None
    max_sweeps: int | None = None
    phrase_sweeps: int = 50
    text_sweeps: int = 50
    estimate_sweeps: int = 100
    embeddings: bool = True
    coupling: float | None = None
    min_count: int = 2
    development_share: float = 0.15
    document_topic_prior: float = 0.1
    topic_word_prior: float = 0.05

    def __post_init__(self) -> None:
        if self.method not in (names := ["default", *METHODS]):
            raise InputError(f"There is no method {self.method!r}. Choose {_listed(names)}.")
        for name, (kind, lowest, highest) in _RANGES.items():
            value = getattr(self, name)
            if value is None and name in _OPTIONAL:
                continue
            is_number = isinstance(value, Integral if kind is int else Real)
            if not (is_number and lowest <= value <= highest):
                number = "a whole number" if kind is int else "a number"
                top = "up" if highest == math.inf else f"to {highest:g}"
                raise InputError(f"{name} is {value!r}. Choose {number} from {lowest:g} {top}.")
            object.__setattr__(self, name, kind(value))  # NumPy's numbers cannot be saved as JSON

    @property
    def method_name(self) -> str:
        """The key in `METHODS`: for "default", that of this release's default."""
        return DEFAULT if self.method == "default" else self.method

    @property
    def planned_sweeps(self) -> int:
        """Of the joint phase, unless it converges first."""
        usual = METHODS[self.method_name].sweeps
        return next(count for count in (self.sweeps, self.max_sweeps, usual) if count is not None)

    @classmethod
    def preset(cls, name: str, **changes: Any) -> "Settings":
        """The settings called "quick", "standard", "thorough" or "thesis", with any changes."""
        if name not in PRESETS:
            raise InputError(f"There is no preset {name!r}. Choose {_listed(PRESETS)}.")
        return cls(**_PRESET_CHANGES[name] | changes)


def _listed(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}"
