"""Moved: import these names from the modules below."""

from core.reviews._annotation.log import defining, own_properties, removing

__all__ = ["defining", "own_properties", "removing"]
