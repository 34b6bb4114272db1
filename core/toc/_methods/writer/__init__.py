"""Titles that a language model writes: the local one, or the user's own."""
