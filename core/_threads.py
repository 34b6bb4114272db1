"""How many threads to use when the caller does not say."""

import os


def available_cores() -> int:
    # A container often allows fewer cores than the machine has.
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
