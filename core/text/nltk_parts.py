"""The parts of NLTK and TextBlob that Gistbench uses, imported in a fifth of the usual time.

Importing any part of NLTK imports all of it, and with it SciPy's statistics, scikit-learn and
pandas, which take longer than titling a chapter. They are optional to NLTK, so they are withheld.
That copy of NLTK is then kept private, and a program that imports NLTK itself gets a whole one.
"""

import sys
import threading
from functools import cache
from importlib import import_module
from importlib.abc import MetaPathFinder
from types import ModuleType
from typing import Any

_PARTS = ("nltk.stem.snowball", "nltk.tokenize.punkt", "textblob.en")
_PACKAGES, _WITHHELD = {"nltk", "textblob"}, {"scipy", "sklearn"}
_importing = threading.Lock()


def nltk_part(name: str) -> Any:
    """One of the modules in `_PARTS`."""
    with _importing:
        return _parts()[name]


class _Withholding(MetaPathFinder):
    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def find_spec(self, fullname: str, path: object, target: object = None) -> None:
        if threading.get_ident() == self._thread and fullname.partition(".")[0] in _WITHHELD:
            raise ModuleNotFoundError(f"{fullname} is withheld from NLTK", name=fullname)


@cache
def _parts() -> dict[str, ModuleType]:
    if "nltk" in sys.modules:
        return {name: import_module(name) for name in _PARTS}
    finder = _Withholding()
    # New lists, as another thread may be walking the old one.
    sys.meta_path = [finder, *sys.meta_path]
    try:
        return {name: import_module(name) for name in _PARTS}
    finally:
        sys.meta_path = [each for each in sys.meta_path if each is not finder]
        for name in [each for each in list(sys.modules) if each.partition(".")[0] in _PACKAGES]:
            del sys.modules[name]
