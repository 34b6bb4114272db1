"""Moved to `core._progress`."""

from core._progress import available_cores

__all__ = ["available_cores"]
