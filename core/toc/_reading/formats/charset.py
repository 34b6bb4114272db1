"""The encoding that a web page or an XML file says it is in."""

import codecs
import re

_DECLARATION = re.compile(
    rb"""<(?:\?xml[^<>]*encoding|meta[^<>]*charset) ?= ?["']?([\w-]{1,30})""", re.IGNORECASE
)
_WELL_GUESSED = ("iso8859-1", "cp1252")


def declared_encoding(content: bytes) -> str | None:
    """Nothing if the bytes belie it, as they do when an editor has saved the page as UTF-8."""
    declaration = _DECLARATION.search(content[:2048])
    if declaration is None or _decodes(content, "utf-8"):
        return None
    encoding = declaration[1].decode()
    if not _decodes(content, encoding):
        return None
    name = codecs.lookup(encoding).name
    return None if name in _WELL_GUESSED or name.startswith("utf") else name


def _decodes(content: bytes, encoding: str) -> bool:
    try:
        content.decode(encoding)
    except (LookupError, UnicodeError):
        return False
    return True
