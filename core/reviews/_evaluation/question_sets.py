"""Moved: import these names from the modules below."""

from core.reviews._evaluation.questions import MOST_ASKED, QuestionSets

__all__ = ["MOST_ASKED", "QuestionSets"]
