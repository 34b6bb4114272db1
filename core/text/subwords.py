"""Moved to `core.text.embeddings`."""

from core.text.embeddings import Tokenize, read_tokenizer

__all__ = ["Tokenize", "read_tokenizer"]
