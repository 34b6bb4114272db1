"""Summaries: each review's mentions, their tally, what follows from it, and its files."""
