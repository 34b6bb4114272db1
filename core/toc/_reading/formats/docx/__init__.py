"""Word documents, as they read with every tracked change accepted."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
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
from core.toc._reading.formats.docx.styles import BODY_LEVEL, Look, Styles
from core.toc._reading.formats.zipped_xml import Element, attribute, read_part, unzipped

_CONTENTS_STYLE = re.compile(r"(?:toc|contents) ?(?:\d|heading)|table of figures")
_CODE_STYLE = re.compile(r"(?:source )?code(?: block)?|html preformatted|preformatted text")
_SET_OFF_STYLE = re.compile(r"\b(?:list|quote|quotations?|block text)\b")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = ("footnote", "endnote")
_LONGEST_HEADING = 250  # characters

_Run = tuple[Element, Look]


def read(file: File) -> Draft:
    with unzipped(file) as archive:
        relations = read_part(archive, "_rels/.rels")
        targets = {r.get("Type", "").rpartition("/")[2]: r.get("Target", "") for r in relations}
        document = read_part(archive, targets["officeDocument"].lstrip("/"))
        paragraphs = list(_paragraphs(document, Styles(archive), _notes(archive)))
    title = next((block.text for block, look in paragraphs if look.style == "title"), "")
    blocks = [block for block, look in paragraphs if not _CONTENTS_STYLE.fullmatch(look.style)]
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
    parent: Element, styles: Styles, notes: dict[tuple[str, str], Element]
) -> Iterator[tuple[Block, Look]]:
    """Each paragraph, followed by its text boxes and its notes."""
    runs: list[_Run] = []
    paragraphs = list(_outermost(parent, "p"))
    for paragraph in paragraphs:
        look = styles.of_paragraph(paragraph)
        runs += _runs(paragraph, look, styles)
        if _runs_into_next(paragraph) and paragraph is not paragraphs[-1]:
            continue
        if (block := _block(runs, look, in_cell=_tag(paragraph.getparent()) == "tc")).text:
            yield replace(block, set_off=_is_set_off(paragraph, look)), look
        for child in (child for run, _ in runs for child in run):
            if _tag(child) not in ("t", "rPr", "ruby"):
                note = notes.pop((_tag(child), attribute(child, "id")), None)
                if note is None:
                    yield from _paragraphs(child, styles, notes)
                else:
                    own = _paragraphs(note, styles, notes)
                    yield from ((Block(block.text), Look()) for block, _ in own)
        runs = []


def _is_set_off(paragraph: Element, look: Look) -> bool:
    numbering = attribute(paragraph.find("{*}pPr/{*}numPr/{*}numId"), "val")
    in_cell = _tag(paragraph.getparent()) == "tc"
    return in_cell or numbering not in ("", "0") or bool(_SET_OFF_STYLE.search(look.style))


def _runs_into_next(paragraph: Element) -> bool:
    """Whether its mark was deleted. The two are then one, in the style of the second."""
    mark, after = paragraph.find("{*}pPr/{*}rPr"), paragraph.getnext()
    is_deleted = mark is not None and any(_tag(child) in ("del", "moveFrom") for child in mark)
    return is_deleted and after is not None and _tag(after) != "tbl"


def _runs(parent: Element, look: Look, styles: Styles) -> Iterator[_Run]:
    for run in _outermost(parent, "r"):
        if not (own := styles.of_run(run, look)).hidden:
            yield run, own
            for base in run.iterfind("{*}ruby/{*}rubyBase"):
                yield from _runs(base, own, styles)


def _block(runs: list[_Run], look: Look, in_cell: bool) -> Block:
    pieces: list[str] = []
    letters: Counter[float] = Counter()
    for run, own in runs:
        text = "".join(
            c.text or "" if _tag(c) == "t" else _CHARACTERS.get(_tag(c), "") for c in run
        )
        letters[prominence(own.size, own.bold)] += sum(map(str.isalpha, text))
        pieces.append(text)
    source = "".join(pieces)
    if _CODE_STYLE.fullmatch(look.style):
        return code_block(source)
    text = one_line(source)
    # Authors also give a heading's style to whole paragraphs, for its look or its numbering.
    is_heading = look.level < BODY_LEVEL and len(text) <= _LONGEST_HEADING and look.style != "title"
    # In a cell bold marks a column, and the title is no section either.
    least = 0.0 if in_cell or look.style == "title" else min(+letters, default=0.0)
    level = look.level if is_heading else None
    return Block(text, level, prominence=least, lines=broken_lines(source))
