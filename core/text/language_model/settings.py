"""Moved to `core.text.language_model`."""

from core.text.language_model import ENDPOINT, KEY, MODEL, TIMEOUT, Chat, LanguageModel

__all__ = ["ENDPOINT", "KEY", "MODEL", "TIMEOUT", "Chat", "LanguageModel"]
