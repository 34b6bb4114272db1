"""Moved: import these names from the modules below."""

from core.reviews._summary.scoring import Matches

__all__ = ["Matches"]
