"""The title methods, and the family of parts that each belongs to."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

from core._errors import InputError

if TYPE_CHECKING:
    from core.toc._methods.base import Family

METHODS = {
    "default": "Default",
    "hd": "Hierarchical discriminative",
    "fd": "Flat discriminative",
    "hg": "Hierarchical generative",
    "fg": "Flat generative",
    "keyword": "Keyword",
}
THESIS_METHODS = ("hd", "fd", "hg", "fg", "keyword")
FAMILIES = {"default": "core.toc._methods.default", "thesis": "core.toc._methods.thesis"}
"""The tag under which each family is saved, which never changes, and its package, which may."""


def family_of(method: str) -> str:
    if method not in METHODS:
        raise InputError(f"{method!r} is no title method. Choose one of {', '.join(METHODS)}.")
    return "default" if method == "default" else "thesis"


def family(name: str) -> "Family":
    """Imported only now, so that no method pays for another's libraries."""
    return cast("Family", import_module(FAMILIES[name]))
