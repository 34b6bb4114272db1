"""Sizes past which input is refused."""

MEGABYTE = 2**20

LARGEST_FILE = 200 * MEGABYTE  # for a file that is read whole; streamed reviews have no limit
LARGEST_UNPACKED = 1024 * MEGABYTE
DEEPEST_TREE = 32
MOST_COLUMNS = 2000
LONGEST_CELL = 5_000_000  # characters
