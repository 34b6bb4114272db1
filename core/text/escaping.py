"""Moved to `core.text.formatting`."""

from core.text.formatting import escape_formula, escape_markdown, unescape_formula

__all__ = ["escape_formula", "escape_markdown", "unescape_formula"]
