"""Word documents, as they read with every tracked change accepted."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from zipfile import ZipFile

from core.toc._reading.blocks import (
    Block,
    Draft,
    File,
    broken_lines,
    code_block,
    one_line,
    prominence,
)
from core.toc._reading.formats.zipped_xml import Element, attribute, read_part, unzipped

# The formatting that a paragraph or run has, or inherits from its styles

_BODY_LEVEL = 9  # Word's outline level for text that is no heading

_HEADING_STYLE = re.compile(r"heading ?([1-9])")
_OFF = ("0", "false", "off")
_MOST_ANCESTORS = 20


class _Formatting(NamedTuple):
    style: str = ""
    level: int = _BODY_LEVEL
    size: float = 10.0
    bold: bool = False
    hidden: bool = False


class _Styles:
    def __init__(self, archive: ZipFile) -> None:
        self._styles: dict[str, Element] = {}
        self._resolved: dict[str, _Formatting] = {}
        self._base, self._default = _Formatting(), ""
        if "word/styles.xml" in archive.namelist():
            part = read_part(archive, "word/styles.xml")
            self._styles = {attribute(style, "styleId"): style for style in part.iter("{*}style")}
            self._base = _with_type(_Formatting(), part.find(".//{*}rPrDefault/{*}rPr"))
        for identifier, style in self._styles.items():
            is_default = attribute(style, "default") in ("1", "true")
            if is_default and attribute(style, "type") == "paragraph":
                self._default = identifier

    def of_paragraph(self, paragraph: Element) -> _Formatting:
        identifier = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val") or self._default
        if identifier not in self._resolved:
            formatting = self._base
            for style in self._ancestry(identifier) or self._ancestry(self._default):
                formatting = _named(formatting, attribute(style.find("{*}name"), "val"))
                formatting = _with_type(_with_level(formatting, style), style.find("{*}rPr"))
            self._resolved[identifier] = (
                formatting if identifier in self._styles else _named(formatting, identifier)
            )
        return _with_level(self._resolved[identifier], paragraph)

    def of_run(self, run: Element, formatting: _Formatting) -> _Formatting:
        """`formatting` is that of its paragraph."""
        if (properties := run.find("{*}rPr")) is None:
            return formatting
        for style in self._ancestry(attribute(properties.find("{*}rStyle"), "val")):
            formatting = _with_type(formatting, style.find("{*}rPr"))
        return _with_type(formatting, properties)

    def _ancestry(self, identifier: str) -> list[Element]:
        """The style, after those that it is based on."""
        ancestry: list[Element] = []
        while identifier and identifier in self._styles and len(ancestry) < _MOST_ANCESTORS:
            ancestry.insert(0, self._styles[identifier])
            identifier = attribute(ancestry[0].find("{*}basedOn"), "val")
        return ancestry


def _named(formatting: _Formatting, style: str) -> _Formatting:
    """Word stores its own styles' names in English, whatever language it shows them in."""
    heading = _HEADING_STYLE.fullmatch(style.lower())
    return formatting._replace(
        style=style.lower(), level=int(heading[1]) - 1 if heading else formatting.level
    )


def _with_level(formatting: _Formatting, element: Element) -> _Formatting:
    level = attribute(element.find("{*}pPr/{*}outlineLvl"), "val")
    return formatting._replace(level=int(level)) if level.isdecimal() else formatting


def _with_type(formatting: _Formatting, properties: Element | None) -> _Formatting:
    if properties is None:
        return formatting
    half_points = attribute(properties.find("{*}sz"), "val")
    return formatting._replace(
        size=int(half_points[:4]) / 2 if half_points.isdecimal() else formatting.size,
        bold=_is_on(properties.find("{*}b"), formatting.bold),
        hidden=_is_on(properties.find("{*}vanish"), formatting.hidden),
    )


def _is_on(switch: Element | None, inherited: bool) -> bool:
    return inherited if switch is None else attribute(switch, "val") not in _OFF


# The text

_CONTENTS_STYLE = re.compile(r"(?:toc|contents) ?(?:\d|heading)|table of figures")
_CODE_STYLE = re.compile(r"(?:source )?code(?: block)?|html preformatted|preformatted text")
_SET_OFF_STYLE = re.compile(r"\b(?:list|quote|quotations?|block text)\b")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = ("footnote", "endnote")
_LONGEST_HEADING = 250  # characters

_Run = tuple[Element, _Formatting]


def read(file: File) -> Draft:
    with unzipped(file) as archive:
        relations = read_part(archive, "_rels/.rels")
        targets = {r.get("Type", "").rpartition("/")[2]: r.get("Target", "") for r in relations}
        document = read_part(archive, targets["officeDocument"].lstrip("/"))
        paragraphs = list(_paragraphs(document, _Styles(archive), _notes(archive)))
    title = next(
        (block.text for block, formatting in paragraphs if formatting.style == "title"), ""
    )
    blocks = [
        block for block, formatting in paragraphs if not _CONTENTS_STYLE.fullmatch(formatting.style)
    ]
    return Draft(blocks, title)


def _notes(archive: ZipFile) -> dict[tuple[str, str], Element]:
    """By the tag that refers to each, and its id."""
    return {
        (f"{kind}Reference", attribute(note, "id")): note
        for kind in _NOTES
        if f"word/{kind}s.xml" in archive.namelist()
        for note in read_part(archive, f"word/{kind}s.xml")
    }


def _tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _is_left_out(element: Element) -> bool:
    tag = _tag(element)
    if tag == "sdt":
        gallery = element.find("{*}sdtPr/{*}docPartObj/{*}docPartGallery")
        return attribute(gallery, "val") == "Table of Contents"
    if tag == "tr":
        return element.find("{*}trPr/{*}del") is not None
    # A fallback repeats a text box, and ruby text spells out the word below it.
    return tag in ("del", "moveFrom", "Fallback", "rt")


def _outermost(parent: Element, tag: str) -> Iterator[Element]:
    for child in parent:
        if _tag(child) == tag:
            yield child
        elif len(child) and not _is_left_out(child):
            yield from _outermost(child, tag)


def _paragraphs(
    parent: Element, styles: _Styles, notes: dict[tuple[str, str], Element]
) -> Iterator[tuple[Block, _Formatting]]:
    """Each paragraph, followed by its text boxes and its notes."""
    runs: list[_Run] = []
    paragraphs = list(_outermost(parent, "p"))
    for paragraph in paragraphs:
        formatting = styles.of_paragraph(paragraph)
        runs += _runs(paragraph, formatting, styles)
        if _runs_into_next(paragraph) and paragraph is not paragraphs[-1]:
            continue
        if (block := _block(runs, formatting, in_cell=_tag(paragraph.getparent()) == "tc")).text:
            yield replace(block, set_off=_is_set_off(paragraph, formatting)), formatting
        for child in (child for run, _ in runs for child in run):
            if _tag(child) not in ("t", "rPr", "ruby"):
                note = notes.pop((_tag(child), attribute(child, "id")), None)
                if note is None:
                    yield from _paragraphs(child, styles, notes)
                else:
                    own = _paragraphs(note, styles, notes)
                    yield from ((Block(block.text), _Formatting()) for block, _ in own)
        runs = []


def _is_set_off(paragraph: Element, formatting: _Formatting) -> bool:
    numbering = attribute(paragraph.find("{*}pPr/{*}numPr/{*}numId"), "val")
    in_cell = _tag(paragraph.getparent()) == "tc"
    return in_cell or numbering not in ("", "0") or bool(_SET_OFF_STYLE.search(formatting.style))


def _runs_into_next(paragraph: Element) -> bool:
    """Whether its mark was deleted. The two are then one, in the style of the second."""
    mark, after = paragraph.find("{*}pPr/{*}rPr"), paragraph.getnext()
    is_deleted = mark is not None and any(_tag(child) in ("del", "moveFrom") for child in mark)
    return is_deleted and after is not None and _tag(after) != "tbl"


def _runs(parent: Element, formatting: _Formatting, styles: _Styles) -> Iterator[_Run]:
    for run in _outermost(parent, "r"):
        if not (own := styles.of_run(run, formatting)).hidden:
            yield run, own
            for base in run.iterfind("{*}ruby/{*}rubyBase"):
                yield from _runs(base, own, styles)


def _block(runs: list[_Run], formatting: _Formatting, in_cell: bool) -> Block:
    pieces: list[str] = []
    letters: Counter[float] = Counter()
    for run, own in runs:
        text = "".join(
            c.text or "" if _tag(c) == "t" else _CHARACTERS.get(_tag(c), "") for c in run
        )
        letters[prominence(own.size, own.bold)] += sum(map(str.isalpha, text))
        pieces.append(text)
    source = "".join(pieces)
    if _CODE_STYLE.fullmatch(formatting.style):
        return code_block(source)
    text = one_line(source)
    # Authors also give a heading's style to whole paragraphs, for its look or its numbering.
    is_heading = (
        formatting.level < _BODY_LEVEL
        and len(text) <= _LONGEST_HEADING
        and formatting.style != "title"
    )
    # In a cell bold marks a column, and the title is no section either.
    least = 0.0 if in_cell or formatting.style == "title" else min(+letters, default=0.0)
    level = formatting.level if is_heading else None
    return Block(text, level, prominence=least, lines=broken_lines(source))
