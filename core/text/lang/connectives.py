"""Moved to `core.text.languages`."""

from core.text.languages import Connectives, connectives_of

__all__ = ["Connectives", "connectives_of"]
