"""Moved: import these names from the modules below."""

from core.reviews._methods.base import Draw, draw_from

__all__ = ["Draw", "draw_from"]
