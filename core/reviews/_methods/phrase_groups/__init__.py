"""Grouping listed phrases by their meaning, which two methods start from."""
