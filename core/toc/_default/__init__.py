"""The default title method: likely words, then phrases that hold them, then the whole tree."""

from core.toc._default.titler import unpack
from core.toc._default.training import train

__all__ = ["train", "unpack"]
