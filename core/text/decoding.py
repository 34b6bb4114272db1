"""From a file's bytes to its text."""

import codecs

from core._errors import InputError

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16's mark, which it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text, with every line end as a line feed, and warnings about what was guessed."""
    marked = [codec for mark, codec in _BYTE_ORDER_MARKS if content.startswith(mark)]
    candidates = [encoding] if encoding else marked[:1] or ["utf-8", "cp1252"]
    for codec in candidates:
        try:
            text = content.decode(codec)
        except UnicodeError:
            continue
        except LookupError as error:
            raise InputError(f"{codec!r} is no known encoding. Try utf-8 or cp1252.") from error
        guessed = codec != candidates[0]
        warnings = [f"{name} is not UTF-8, and was read as {codec}."] if guessed else []
        return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), warnings
    raise InputError(
        f"{name} is not {' or '.join(candidates)} text. Name its encoding (--encoding)."
    )
