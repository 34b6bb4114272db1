"""A quicker start, for a process that runs none of the user's code: a command, or a worker."""

import gc
import sys
import threading
from contextlib import suppress
from importlib import import_module

from core.text.languages import detector

# NLTK imports these if it can, for parts that we never use. They take nine tenths of its time.
_OPTIONAL_FOR_NLTK = ("scipy.stats", "sklearn")
# More than waiting batches hold. Otherwise they age, and set off a search of all memory.
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def preload(detects_language: bool) -> None:
    """Call it before any other thread runs."""
    if "nltk" in sys.modules:
        return
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    hidden = [name for name in _OPTIONAL_FOR_NLTK if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None fails an import
    try:
        import_module("nltk")
    finally:
        for name in hidden:
            del sys.modules[name]
    if detects_language:  # unpacking it leaves the interpreter free for the other imports
        threading.Thread(target=_load_detector, daemon=True).start()


def _load_detector() -> None:
    with suppress(OSError):  # whoever needs it will try again, and report that
        detector()
