"""Gistbench: reviews into properties, and long texts into tables of contents.

The public API is what `core`, `core.reviews`, `core.toc`, `core.charts` and `core.samples` list in
`__all__`, less any attribute that starts with an underscore. The package `gistbench` offers the
same names. Everything else is private, the packages `text`, `workspace` and `cli` included.
"""

from core._errors import InputError, Remedy
from core._progress import Progress, StoppedError
from core.text.language_model import LanguageModel

__version__ = "0.1.0"
__all__ = ["InputError", "LanguageModel", "Progress", "Remedy", "StoppedError"]
