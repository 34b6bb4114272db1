"""Moved: import these names from the modules below."""

from core.reviews._data.properties import OWN_PREFIX, OwnProperty, own_table
from core.reviews._data.properties import OwnSide as Side

__all__ = ["OWN_PREFIX", "OwnProperty", "Side", "own_table"]
