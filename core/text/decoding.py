"""From a file's bytes to its text."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from core._errors import InputError
from core._limits import MEGABYTE
from core._remedies import Remedy

_ENCODING = Remedy("encoding")
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16's mark, which it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BINARY_KINDS = (
    (rb"%PDF-\d", "a PDF", "Copy its text into a text file."),
    (rb"PK\x03\x04|PK\x05\x06", "a zip archive", "Unpack it, or give it its proper extension."),
    (
        rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd",
        "compressed",
        "Unpack it first.",
    ),
    (
        rb"\xd0\xcf\x11\xe0",
        "an old or password-protected Office file",
        "Save it as XLSX or DOCX, without a password.",
    ),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00", "an image", "Choose a file that holds text."),
    (rb"PAR1\x15|SQLite format 3", "a database file", "Export it as CSV."),
)
_OTHER_SCRIPTS = (
    *("cp1251", "koi8_r", "cp866", "cp1253", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5", "cp932", "euc_jp", "cp949"),
)
_LATIN_PAGES = ("cp1252", "cp1250", "mac_roman", "cp850")
_INSIDE_A_WORD = re.compile(r"(?<=[a-z])[^\x00-\x7f’‘“”´–—…•·\xa0\xad®™©°](?=[a-z])")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_MULTIBYTE = re.compile("[^\x00-\x7f\udc80-\udcff]")
_MOJIBAKE = re.compile("[ÂÃÄÅÐÑ][\x80-\xbfŒ-™]|[â-éð][\x80-\xbfŒ-™]{2}")
_SAMPLE_BYTES = 2**16


def _read_as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("gistbench-western", _read_as_western)


class Encoding(NamedTuple):
    codec: str
    warnings: tuple[str, ...] = ()

    def open(self, file: BinaryIO) -> io.TextIOWrapper:
        """The file as text, with every line end as a line feed."""
        return io.TextIOWrapper(file, self.codec, errors="gistbench-western")


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text, with every line end as a line feed, and warnings about what was guessed."""
    found = find_encoding(io.BytesIO(content), name, encoding)
    text = found.open(io.BytesIO(content)).read().removeprefix("\ufeff")
    repaired = repair_mojibake(text)
    garbled = [f"{name} had garbled characters, such as Ã© for é, which were repaired."]
    return repaired, [*found.warnings, *(garbled if repaired != text else [])]


def repair_mojibake(text: str) -> str:
    """Undo an earlier program's reading of UTF-8 as a Western code page."""
    if text.isascii() or not _MOJIBAKE.search(text):
        return text
    from ftfy import fix_encoding

    lines = text.split("\n")
    return "\n".join(fix_encoding(line) if _MOJIBAKE.search(line) else line for line in lines)


def find_encoding(file: BinaryIO, name: str, encoding: str | None = None) -> Encoding:
    """Check the whole of a seekable file, in constant memory. One that is not text is refused."""
    head = file.read(_SAMPLE_BYTES)
    for signature, kind, remedy in _BINARY_KINDS:
        if re.match(signature, head):
            raise InputError(f"{name} is {kind}, not a text file. {remedy}")
    codec = encoding or _wide_codec(head)
    if not encoding and _is_binary(head.decode(codec or "latin-1", "replace")):
        raise InputError(f"{name} is a binary file, not text. Choose a file that holds text.")
    if not codec:
        return _guess(file, name)
    try:
        io.TextIOWrapper(io.BytesIO(), codec)  # refuses codecs that make no text, such as hex
        for _ in codecs.iterdecode(_chunks(file), codec):
            pass
    except LookupError as error:
        raise InputError(f"{codec!r} is no known encoding. Try utf-8 or cp1252.") from error
    except UnicodeError as error:
        raise InputError(
            f"{name} is not {codec} text, or is cut short. Name its encoding {_ENCODING}."
        ) from error
    return Encoding(codec)


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(MEGABYTE), b"")


def _wide_codec(head: bytes) -> str | None:
    """UTF-16 or UTF-32, by its mark or by the zero byte beside each space, digit and line end."""
    for mark, codec in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return codec
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(2, len(head) // 100, 4 * min(even, odd)):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _is_binary(text: str) -> bool:
    return len(_CONTROL.findall(text)) > max(2, len(text) // 50)


def _guess(file: BinaryIO, name: str) -> Encoding:
    stray = valid = 0
    sample = b""
    for text in codecs.iterdecode(_chunks(file), "utf-8", "surrogateescape"):
        if text.isascii():
            continue
        valid += len(_MULTIBYTE.findall(text))
        stray += len(_ESCAPED_BYTE.findall(text))
        if stray and len(sample) < _SAMPLE_BYTES:
            lines = (line for line in text.split("\n") if _ESCAPED_BYTE.search(line))
            sample += "\n".join(lines).encode("utf-8", "surrogateescape")
    if not stray:
        return Encoding("utf-8")
    if _is_western(sample) or valid > 2 * stray:
        codec = "utf-8" if valid else _latin_page(sample)
        how = "a mix of UTF-8 and cp1252" if valid else codec
    else:
        codec = how = _other_script(sample, name)
    advice = f"If letters look wrong, name its encoding {_ENCODING}."
    return Encoding(codec, (f"{name} is not UTF-8, and was read as {how}. {advice}",))


def _is_western(sample: bytes) -> bool:
    """Western text has a high byte here and there. Other scripts have whole words of them."""
    runs = re.findall(rb"[\x80-\xff]+", re.sub(rb"[\x85\x91-\x97\xa0]", b"", sample))
    in_words = sum(len(run) for run in runs if len(set(run)) > 2)
    return in_words <= max(3, sum(map(len, runs)) // 3)


def _latin_page(sample: bytes) -> str:
    """cp1252, unless it leaves signs and capitals inside words where another leaves letters."""

    def oddities(codec: str) -> int:
        text = sample[:_SAMPLE_BYTES].decode(codec, "replace")
        return sum(not letter.islower() for letter in _INSIDE_A_WORD.findall(text))

    best = min(_LATIN_PAGES, key=oddities)
    return best if oddities("cp1252") > 1 + 3 * oddities(best) else "cp1252"


def _other_script(sample: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    whole_lines = sample[: sample.rfind(b"\n", _SAMPLE_BYTES // 2, _SAMPLE_BYTES) + 1 or None]
    best = from_bytes(whole_lines, cp_isolation=list(_OTHER_SCRIPTS)).best()
    if best is None:
        raise InputError(
            f"{name} is neither UTF-8 nor Western text. "
            f"Name its encoding {_ENCODING}, such as cp1251 or shift_jis, or save it as UTF-8."
        )
    return best.encoding
