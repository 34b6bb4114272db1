"""Phrases grouped by meaning, and properties found clause by clause."""
