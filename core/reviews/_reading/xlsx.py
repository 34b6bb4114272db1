"""The cells of an XLSX file that calamine would read as empty or as bare numbers, made text."""

import io
import re
import zipfile
from functools import partial

from core.reviews._reading.values import NO_RESULT

_ATTRIBUTES = rb"<c ([^<>]{0,200})(?<!/)>"
_ERROR = re.compile(rb'(<c [^<>]{0,200})t="e"')
_UNCOMPUTED = re.compile(_ATTRIBUTES + rb"<f(?: [^<>]*)?>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>")
_WHOLE_NUMBER = re.compile(_ATTRIBUTES + rb"<v>(\d+)</v></c>")
_COMPUTES = re.compile(rb"[A-Z][A-Z.\d]+\(|\$?[A-Z]{1,3}\$?\d+(?![\w ])|^[\d\W]+$")
_ZEROS = re.compile(rb'<numFmt (?=[^<>]*formatCode="(00+)")[^<>]*numFmtId="(\d+)"')


def with_cells_as_shown(archive: zipfile.ZipFile) -> bytes | None:
    """A copy of the workbook with those cells rewritten, or None if it has none."""
    members = archive.namelist()
    widths = _padded_styles(archive.read("xl/styles.xml")) if "xl/styles.xml" in members else {}
    changed: dict[str, bytes] = {}
    for member in members:
        if member.startswith("xl/worksheets/"):
            sheet = archive.read(member)
            if (shown := _as_shown(sheet, widths)) != sheet:
                changed[member] = shown
    if not changed:
        return None
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as copy:
        for member in dict.fromkeys(members):
            copy.writestr(member, changed.pop(member, b"") or archive.read(member))
    return packed.getvalue()


def _as_shown(sheet: bytes, widths: dict[bytes, int]) -> bytes:
    if b't="e"' in sheet:
        sheet = _ERROR.sub(rb'\1t="str"', sheet)
    if b"</f>" in sheet:
        sheet = _UNCOMPUTED.sub(_formula_as_text, sheet)
    return _WHOLE_NUMBER.sub(partial(_padded, widths), sheet) if widths else sheet


def _formula_as_text(cell: re.Match[bytes]) -> bytes:
    """Programs store any text that starts with "=", such as "=) fine", as a formula."""
    attributes, formula = cell.groups()
    if b't="str"' in attributes:
        return cell[0]  # it was computed, and its result is empty
    return _text(attributes, NO_RESULT.encode() if _COMPUTES.search(formula) else b"=" + formula)


def _padded(widths: dict[bytes, int], cell: re.Match[bytes]) -> bytes:
    """7 that is shown as 007."""
    style = re.search(rb'\bs="(\d+)"', cell[1])
    if style is None or style[1] not in widths or re.search(rb'\bt="[^n]', cell[1]):
        return cell[0]
    return _text(cell[1], cell[2].zfill(widths[style[1]]))


def _text(attributes: bytes, text: bytes) -> bytes:
    untyped = re.sub(rb'\bt="\w+"', b"", attributes)
    return b'<c %b t="inlineStr"><is><t>%b</t></is></c>' % (untyped, text)


def _padded_styles(styles: bytes) -> dict[bytes, int]:
    """The digits that each style pads a number to."""
    digits = {number: len(zeros) for zeros, number in _ZEROS.findall(styles)}
    cell_styles = styles.partition(b"<cellXfs")[2].partition(b"</cellXfs>")[0]
    formats = re.findall(rb'<xf\b(?:[^<>]*?numFmtId="(\d+)")?', cell_styles)
    return {b"%d" % at: digits[number] for at, number in enumerate(formats) if number in digits}
