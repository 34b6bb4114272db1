"""People's corrections and labels, kept as a log over a fitted model that itself never changes.

The log's entries are replayed into a state. Where people differ, `Votes` says whose counts.
"""
