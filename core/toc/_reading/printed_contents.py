"""A document's own printed table of contents, which is neither a section nor its prose."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from core.toc._document.tree import is_code
from core.toc._reading.blocks import Block
from core.toc._reading.heading_text import ends_sentence, find_label, heading_key, is_titular

_CONTENTS = re.compile(
    r"(?:(?:brief|detailed|short) )?(?:table of )?contents?(?: at a glance)?|toc"
    r"|list of (?:figures|tables|illustrations|examples|listings)|inhalt(?:sverzeichnis)?"
    r"|table des matières|sommaire|índice(?: general)?|indice|sumário|inhoud(?:sopgave)?"
    r"|содержание|оглавление|目录|目次"
)
_PAGE = r"(?:(?:\w{1,2}-)?\d{1,4}|[ivxlc]{1,7})"
_LEADER = re.compile(rf"(?:(?:[.·_] ?){{3}}|…)\s{{0,9}}{_PAGE}\s*$")
_PAGE_NUMBER = re.compile(rf"[\s.·_…]{_PAGE}\s*$")
_BARE_NUMERAL = re.compile(r"^[IVXL]+ (?=[A-Z])")
_BULLETS = "*•-– "
_LONGEST_ENTRY = 300  # characters, with the dots
_LONGEST_STRAY = 100  # in a line among the entries that is none, such as the rest of a title
_MOST_STRAYS = 3  # in a row
_FEWEST_UNANNOUNCED = 4  # entries that make a list of contents with no heading over it
_FRONT_BLOCKS = 10
_COMPARED = 30  # characters of a title, as an entry may be cut short


class _Line(NamedTuple):
    """`recurs` if its title comes again further on, `fits` if it merely looks like an entry."""

    key: str
    name: Hashable
    recurs: bool
    fits: bool
    is_short: bool


def is_contents_title(text: str) -> bool:
    return len(text) < _LONGEST_STRAY and _CONTENTS.fullmatch(heading_key(text)) is not None


def has_leader(line: str) -> bool:
    """Whether dots lead from the line's words to a page number."""
    return _LEADER.search(line[-40:]) is not None


def entry_key(text: str) -> str:
    """What a heading and its entry have in common."""
    return heading_key(text).replace(" ", "")[:_COMPARED] if len(text) <= _LONGEST_ENTRY else ""


def without_printed_contents(blocks: list[Block]) -> tuple[list[Block], set[str]]:
    """The other blocks, and the key of each title that the contents list."""
    lines = _lines(blocks)
    dropped: set[int] = set()
    index = 0
    while index < len(blocks):
        is_announced = is_contents_title(blocks[index].text)
        entries = _entries(blocks, lines, index + is_announced, is_announced)
        end = entries[-1] + 1 if entries else index + 1
        is_list = _are_confirmed if is_announced else _is_list
        if is_list(blocks, lines, entries):
            dropped.update(range(index, end))
        elif is_announced and _heads_nothing(blocks, index):
            dropped.add(index)
        index = end
    kept = [block for index, block in enumerate(blocks) if index not in dropped]
    return kept, {lines[index].key for index in dropped if lines[index].recurs}


def _lines(blocks: Sequence[Block]) -> list[_Line]:
    texts = ["" if is_code(block.text) else block.text.lstrip(_BULLETS) for block in blocks]
    keys = _keys(texts)
    numbers = [label.numbers if (label := find_label(text)) else () for text in texts]
    # The number tells one "Summary" from another, unless only the entry or the heading has it.
    pairs, uses = Counter(zip(numbers, keys, strict=True)), Counter(keys)
    names = [
        (number, key) if number and key and pairs[number, key] > 1 else key
        for number, key in zip(numbers, keys, strict=True)
    ]
    lines = []
    for text, key, name, comes_again, number_returns in zip(
        texts, keys, names, _comes_again(names), _comes_again(numbers), strict=True
    ):
        is_sentence = ends_sentence(text, ".") and not is_titular(text) and not find_label(text)
        recurs = comes_again and not is_sentence
        is_reworded = number_returns and bool(key) and uses[key] == 1
        fits = recurs or is_reworded or _without_page(text) != text or has_leader(text)
        lines.append(_Line(key, name, recurs, fits, 0 < len(text) <= _LONGEST_STRAY))
    return lines


def _keys(texts: Sequence[str]) -> list[str]:
    """A number at a line's end is a page's, unless the line comes again with it."""
    whole = list(map(entry_key, texts))
    uses = Counter(whole)
    return [
        key
        if uses[key] > 1 and not has_leader(text)
        else entry_key(_BARE_NUMERAL.sub("", _without_page(text)))
        for key, text in zip(whole, texts, strict=True)
    ]


def _without_page(text: str) -> str:
    label = find_label(text)
    is_label_alone = label is not None and not label.title  # as "Chapter 12" is
    return text if is_label_alone else text[:-12] + _PAGE_NUMBER.sub("", text[-12:])


def _comes_again(keys: Sequence[Hashable]) -> Iterator[bool]:
    """Each entry has its heading further on, so only the first half of the uses can be entries."""
    uses, seen = Counter(keys), Counter[Hashable]()
    for key in keys:
        seen[key] += 1
        yield bool(key) and 2 * seen[key] <= uses[key]


def _entries(
    blocks: Sequence[Block], lines: Sequence[_Line], start: int, is_announced: bool
) -> list[int]:
    """The run of entries from `start`. It ends at prose, or at a heading that it has listed."""
    entries: list[int] = []
    for index in range(start, len(blocks)):
        block, line = blocks[index], lines[index]
        strays = index - (entries[-1] + 1 if entries else start)
        if block.level is not None or is_contents_title(block.text):
            break
        is_repeat = any(line.key and line.name == lines[entry].name for entry in entries[:5])
        if is_repeat and not has_leader(block.text) and not _is_among_entries(lines, index):
            break
        if line.fits:
            entries.append(index)
        elif not line.is_short or strays == _MOST_STRAYS or not (entries or is_announced):
            break
    return entries


def _is_among_entries(lines: Sequence[_Line], index: int) -> bool:
    """As "Summary" is, which every chapter has."""
    around = lines[index : index + 3]
    return len(around) == 3 and all(line.recurs for line in around)


def _heads_nothing(blocks: Sequence[Block], index: int) -> bool:
    """As "Contents" does once its links are gone. One that heads prose is a real section."""
    level = blocks[index].level
    if index < _FRONT_BLOCKS and heading_key(blocks[index].text) == "table of contents":
        return True
    after = blocks[index + 1].level if index + 1 < len(blocks) else level
    return after is not None and (level is None or after <= level)


def _are_confirmed(blocks: Sequence[Block], lines: Sequence[_Line], entries: list[int]) -> bool:
    """The contents of a box, such as "Screws 12", head nothing further on."""

    def is_sure(index: int) -> bool:
        text = blocks[index].text
        return lines[index].recurs or has_leader(text) or find_label(text) is not None

    return len(entries) > 1 and 3 * sum(map(is_sure, entries)) >= len(entries)


def _is_list(blocks: Sequence[Block], lines: Sequence[_Line], entries: list[int]) -> bool:
    """A refrain comes again too, so with no heading over them entries need numbers or dots."""

    def is_sure(index: int) -> bool:
        label = find_label(blocks[index].text.lstrip(_BULLETS))
        if lines[index].recurs:
            return label is not None or has_leader(blocks[index].text)
        return label is not None and label.is_named

    sure = {lines[index].name for index in filter(is_sure, entries)}
    span = entries[-1] - entries[0] + 1 if entries else 0
    is_early = bool(entries) and 2 * entries[0] < len(blocks)
    return is_early and len(sure) >= max(_FEWEST_UNANNOUNCED, span * 2 / 3)
