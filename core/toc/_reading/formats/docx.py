"""Word documents, as they read with every tracked change accepted."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from zipfile import ZipFile

from core.toc._reading.blocks import Block, Draft, File, code_block, one_line, prominence
from core.toc._reading.formats.zipped_xml import Element, attribute, read_part, unzipped

_HEADING_STYLE = re.compile(r"heading ?([1-9])")
_CONTENTS_STYLE = re.compile(r"(?:toc|contents) ?(?:\d|heading)|table of figures")
_CODE_STYLE = re.compile(r"(?:source )?code(?: block)?|html preformatted|preformatted text")
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_BODY_LEVEL = 9  # Word's outline level for text that is no heading
_OFF = ("0", "false", "off")
_LONGEST_HEADING = 250  # characters


class _Look(NamedTuple):
    """The formatting that a paragraph or a run has, or inherits from its styles."""

    style: str = ""
    level: int = _BODY_LEVEL
    size: float = 10.0
    bold: bool = False


def read(file: File) -> Draft:
    with unzipped(file) as archive:
        return _document(archive)


def _document(archive: ZipFile) -> Draft:
    relations = read_part(archive, "_rels/.rels")
    targets = {r.get("Type", "").rpartition("/")[2]: r.get("Target", "") for r in relations}
    document = read_part(archive, targets["officeDocument"].lstrip("/"))
    looks = _style_looks(archive)
    blocks: list[Block] = []
    title = ""
    for paragraph in _paragraphs(document):
        style = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
        look = _with_level(looks.get(style) or _named(looks[""], style), paragraph)
        block = _block(paragraph, look, looks)
        if look.style == "title" and not title:
            title = block.text
            blocks.append(Block(title))
        elif not _CONTENTS_STYLE.fullmatch(look.style):
            blocks.append(block)
    return Draft(blocks, title)


def _style_looks(archive: ZipFile) -> dict[str, _Look]:
    """By the style's id. The empty id is the default style's."""
    if "word/styles.xml" not in archive.namelist():
        return {"": _Look()}
    part = read_part(archive, "word/styles.xml")
    styles = {attribute(style, "styleId"): style for style in part.iter("{*}style")}
    base = _with_type(_Look(), part.find(".//{*}rPrDefault/{*}rPr"))
    looks = {"": base}
    for identifier, style in styles.items():
        lineage = [style]
        while (parent := styles.get(attribute(lineage[0].find("{*}basedOn"), "val"))) is not None:
            if parent in lineage:
                break
            lineage.insert(0, parent)
        look = base
        for ancestor in lineage:
            look = _named(look, attribute(ancestor.find("{*}name"), "val"))
            look = _with_type(_with_level(look, ancestor), ancestor.find("{*}rPr"))
        looks[identifier] = look
        if attribute(style, "default") in ("1", "true") and attribute(style, "type") == "paragraph":
            looks[""] = look
    return looks


def _named(look: _Look, style: str) -> _Look:
    """Word stores its own styles' names in English, whatever language it shows them in."""
    heading = _HEADING_STYLE.fullmatch(style.lower())
    return look._replace(style=style.lower(), level=int(heading[1]) - 1 if heading else look.level)


def _with_level(look: _Look, element: Element) -> _Look:
    level = attribute(element.find("{*}pPr/{*}outlineLvl"), "val")
    return look._replace(level=int(level)) if level.isdecimal() else look


def _with_type(look: _Look, properties: Element | None) -> _Look:
    if properties is None:
        return look
    half_points, bold = attribute(properties.find("{*}sz"), "val"), properties.find("{*}b")
    return look._replace(
        size=int(half_points) / 2 if half_points.isdecimal() else look.size,
        bold=look.bold if bold is None else attribute(bold, "val") not in _OFF,
    )


def _tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _is_left_out(element: Element) -> bool:
    if _tag(element) == "sdt":
        gallery = element.find("{*}sdtPr/{*}docPartObj/{*}docPartGallery")
        return attribute(gallery, "val") == "Table of Contents"
    return _tag(element) in ("del", "moveFrom", "Fallback")  # a fallback repeats a text box


def _paragraphs(parent: Element) -> Iterator[Element]:
    for child in parent:
        if _tag(child) == "p":
            yield child
            for box in child.iter("{*}txbxContent"):
                if box.xpath("not(ancestor::*[local-name()='Fallback'])"):
                    yield from box.iterchildren("{*}p")
        elif not _is_left_out(child):
            yield from _paragraphs(child)


def _runs(parent: Element) -> Iterator[Element]:
    for child in parent:
        if _tag(child) == "r":
            hidden = child.find("{*}rPr/{*}vanish")
            if hidden is None or attribute(hidden, "val") in _OFF:
                yield child
        elif _tag(child) not in ("pPr", "txbxContent") and not _is_left_out(child):
            yield from _runs(child)


def _block(paragraph: Element, look: _Look, looks: dict[str, _Look]) -> Block:
    pieces: list[str] = []
    letters: Counter[float] = Counter()
    for run in _runs(paragraph):
        text = "".join(
            c.text or "" if _tag(c) == "t" else _CHARACTERS.get(_tag(c), "") for c in run
        )
        style = looks.get(attribute(run.find("{*}rPr/{*}rStyle"), "val") or "?", look)
        own = _with_type(look._replace(bold=look.bold or style.bold), run.find("{*}rPr"))
        letters[prominence(own.size, own.bold)] += sum(map(str.isalpha, text))
        pieces.append(text)
    if _CODE_STYLE.fullmatch(look.style):
        return code_block("".join(pieces))
    text = one_line("".join(pieces))
    # Authors also give a heading's style to whole paragraphs, for its look or its numbering.
    is_heading = look.level < _BODY_LEVEL and len(text) <= _LONGEST_HEADING
    in_cell = _tag(paragraph.getparent()) == "tc"  # where bold marks a column, not a section
    least = 0.0 if in_cell else min(+letters, default=0.0)
    return Block(text, look.level if is_heading else None, prominence=least)
