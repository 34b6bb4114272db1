"""Moved: import these names from the modules below."""

from core.reviews._summary.shares import (
    SIDES,
    find_name,
    find_properties,
    side_of,
    sides_of,
    signed_names,
)

__all__ = ["SIDES", "find_name", "find_properties", "side_of", "sides_of", "signed_names"]
