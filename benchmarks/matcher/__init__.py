"""The training of the matcher. `benchmarks.rebuild_matcher` runs it."""
