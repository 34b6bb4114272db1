"""Gistbench: reviews into properties, and long texts into tables of contents.

    from gistbench import reviews, toc

These are the public modules of the package `core`, under the project's own name.
"""

import sys

from core import (
    InputError,
    LanguageModel,
    Progress,
    Remedy,
    StoppedError,
    charts,
    reviews,
    samples,
    toc,
)
from core import __version__ as __version__

__all__ = [
    "InputError",
    "LanguageModel",
    "Progress",
    "Remedy",
    "StoppedError",
    "charts",
    "reviews",
    "samples",
    "toc",
]

# As with `os.path`, this lets `import gistbench.reviews` work. The stubs tell type checkers.
for _module in (charts, reviews, samples, toc):
    sys.modules[_module.__name__.replace("core", __name__)] = _module
