"""The default title method: likely words, then phrases that hold them, then the whole tree."""

from core.toc._methods.default.titler import unpack
from core.toc._methods.default.training import train

__all__ = ["train", "unpack"]
