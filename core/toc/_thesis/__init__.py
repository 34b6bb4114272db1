"""The thesis's title methods: `hd`, and the baselines `fd`, `hg`, `fg` and `keyword`."""

from core.toc._thesis.titler import unpack
from core.toc._thesis.training import train

__all__ = ["train", "unpack"]
