"""The thesis's title methods: `hd`, and the baselines `fd`, `hg`, `fg` and `keyword`."""

from core.toc._methods.thesis.titler import unpack
from core.toc._methods.thesis.training import train

__all__ = ["train", "unpack"]
