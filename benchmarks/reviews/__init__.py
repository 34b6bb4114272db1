"""The parts of the review benchmarks: the methods compared, and how they are scored."""
