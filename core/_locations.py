"""Moved to `core._files`."""

from core._files import SAMPLE_DATA, WORKBENCH

__all__ = ["SAMPLE_DATA", "WORKBENCH"]
