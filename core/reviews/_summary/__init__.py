"""Summaries: each review's mentions, their tally, what follows from it, and its files."""

# Former names
from core.reviews._summary.summary import summarize_matches as summarize_matches
