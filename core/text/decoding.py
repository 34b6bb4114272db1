"""From a file's bytes to its text."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from core._errors import InputError, Remedy

# Among all that chardet knows, a rare one sometimes wins on a text with few accents.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "mac-roman", "cp1250", "iso8859-2", "cp1254", "cp1253"),
    *("cp1251", "koi8-r", "cp866", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
)
_SEVERAL_BYTES = re.compile(r"[^\0-\x7f]{2}|[ÂÃ] ")  # what one character of UTF-8 is garbled into
_NAME_IT = f"name its encoding {Remedy('encoding')}"


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text, with every line end as a line feed, and warnings about what was guessed."""
    encoding, warnings = (encoding, []) if encoding else find_encoding(content, name)
    lines = list(decoded_lines(io.BytesIO(content), name, encoding))
    repaired = list(map(repair_mojibake, lines))
    if repaired != lines:
        warnings.append(f"{name} had garbled characters, such as Ã© for é, which were repaired.")
    return "".join(repaired), warnings


def find_encoding(content: bytes, name: str) -> tuple[str, list[str]]:
    """The encoding, with a warning if it is a guess. A known binary format is refused."""
    import chardet

    found = chardet.detect(
        content, max_bytes=len(content) or 1, compat_names=False, include_encodings=_ENCODINGS
    )
    encoding, kind = found["encoding"], found["mime_type"]
    if encoding is None and kind != "application/octet-stream":
        raise InputError(f"{name} is not text, but {kind}. Unpack it, or save it as a text file.")
    # chardet names none for text with many control codes, such as a terminal's colours.
    if encoding in (None, "ascii"):
        return "utf-8", []
    warning = f"{name} is not UTF-8, and was read as {encoding}. If letters look wrong, {_NAME_IT}."
    return encoding, [] if encoding.startswith("utf") or content.isascii() else [warning]


def decoded_lines(file: BinaryIO, name: str, encoding: str) -> Iterator[str]:
    """Each line, ending in a line feed. A byte that the encoding lacks is refused."""
    try:
        with file, io.TextIOWrapper(file, encoding) as text:
            # Files that were joined have a byte-order mark inside.
            yield from (line.lstrip("\ufeff") or "\n" for line in text)
    except LookupError as error:
        raise InputError(f"{encoding!r} is no known encoding. Try utf-8 or cp1252.") from error
    except UnicodeError as error:
        raise InputError(
            f"{name} is not {encoding} text{_place(error)}. Save it as UTF-8, or {_NAME_IT}."
        ) from error


def repair_mojibake(text: str) -> str:
    """Undo an earlier program's reading of UTF-8 as another encoding."""
    if text.isascii() or not _SEVERAL_BYTES.search(text):  # ftfy takes half a second a megabyte
        return text
    from ftfy import fix_encoding

    return fix_encoding(text)


def _place(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    around = error.object[max(error.start - 20, 0) : error.end + 10]
    return f" at {around.decode(error.encoding, 'replace')!r}"
