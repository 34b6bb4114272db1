"""Moved: import these names from the modules below."""

from core.reviews._methods.thesis.naming import find_subjects, gist

__all__ = ["find_subjects", "gist"]
