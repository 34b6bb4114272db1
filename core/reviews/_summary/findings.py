"""Moved: import these names from the modules below."""

from core.reviews._summary.analysis import (
    TITLES,
    change_in_short,
    differences,
    findings,
    listed,
    notes,
)

__all__ = ["TITLES", "change_in_short", "differences", "findings", "listed", "notes"]
