"""Moved: import these names from the modules below."""

from core.reviews._methods.fitted import Seen

__all__ = ["Seen"]
