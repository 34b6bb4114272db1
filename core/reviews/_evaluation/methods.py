"""Moved: import these names from the modules below."""

from core.reviews._evaluation.result import (
    BASELINES,
    MODELS,
    NAMES,
    USUAL_MODELS,
    choose_models,
    settings_for,
)

__all__ = ["BASELINES", "MODELS", "NAMES", "USUAL_MODELS", "choose_models", "settings_for"]
