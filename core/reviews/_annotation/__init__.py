"""People's corrections and labels, kept as a log over a fitted model that itself never changes.

`log` holds the entries, and `ballot` says whose decision counts. `clustering` and `labels` replay
them into a `state`. An `annotator` writes entries, and `annotations` is the way in.
"""
