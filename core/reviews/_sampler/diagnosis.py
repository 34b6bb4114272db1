"""Moved: import these names from the modules below."""

from core.reviews._methods.diagnosis import (
    FEWEST_DRAWS,
    Diagnosis,
    Mixing,
    Verdict,
    judge_mixing,
    measure_mixing,
)

__all__ = ["FEWEST_DRAWS", "Diagnosis", "Mixing", "Verdict", "judge_mixing", "measure_mixing"]
