"""Moved: import these names from the modules below."""

from core.reviews._summary.scoring import Predictor, all_properties, counted_properties

__all__ = ["Predictor", "all_properties", "counted_properties"]
