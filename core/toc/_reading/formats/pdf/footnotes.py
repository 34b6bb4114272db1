"""Footnotes, moved from the middle of a sentence to after the paragraph that cites them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from core.toc._reading.blocks import Block
from core.toc._reading.formats.pdf.lines import RAISED, Line

_OPENING = re.compile(r"([⁰¹²³⁴-⁹]{1,3}|\d{1,3}(?![\d.]\d)|[*†‡])\.? ?(?=\S)")
_CITATION = re.compile(r" ?([⁰¹²³⁴-⁹]+)")


class Footnote(NamedTuple):
    mark: str
    lines: list[Line]


def split_footnotes(lines: list[Line], body: float) -> tuple[list[Line], list[Footnote]]:
    """A page's text, and the notes in small type below all of it."""
    foot = min((line.y for line in lines if line.prominence >= body - 0.5), default=0.0)
    small = [line for line in lines if line.y < foot and line.prominence < body - 0.5]
    cited = {mark for line in lines if line.y >= foot for mark in _CITATION.findall(line.text)}
    notes: list[Footnote] = []
    for line in small:
        opening = _OPENING.match(line.text)
        mark = opening[1].translate(RAISED) if opening else ""
        # A line inside a note may start with a number too.
        if opening and (mark in cited or mark == opening[1] or not (notes or cited)):
            notes.append(Footnote(mark, [line]))
        elif notes:
            notes[-1].lines.append(line)
    moved = {line for note in notes for line in note.lines}
    return [line for line in lines if line not in moved], notes


def with_footnotes(blocks: list[Block], notes: list[tuple[str, Block]]) -> Iterator[Block]:
    """`notes` have their marks. One that nothing cites follows its page's last paragraph."""
    waiting: dict[int | None, list[tuple[str, Block]]] = defaultdict(list)
    for mark, note in notes:
        waiting[note.page].append((mark, note))
    due: list[Block] = []
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        own = waiting[block.page]
        for mark, note in [pair for pair in own if pair[0] in _CITATION.findall(block.text)]:
            own.remove((mark, note))
            uncited = re.sub(rf" ?(?<![⁰¹²³⁴-⁹]){mark}(?![⁰¹²³⁴-⁹])", "", block.text, count=1)
            block = replace(block, text=uncited, lines=())
            due.append(replace(note, text=_OPENING.sub("", note.text, count=1)))
        if after is None or after.page != block.page:
            due += (note for _, note in waiting.pop(block.page))
        yield block
        if after is None or not after.continues:
            yield from due
            due = []
    yield from (note for own in waiting.values() for _, note in own)
