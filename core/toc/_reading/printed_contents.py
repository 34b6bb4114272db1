"""A document's own printed table of contents, which is neither a section nor its prose."""

import re

from core.toc._reading.blocks import Block
from core.toc._reading.numbering import title_key

_CONTENTS = re.compile(
    r"(?:(?:brief|detailed|short) )?(?:table of )?contents?(?: at a glance)?|toc"
    r"|list of (?:figures|tables|illustrations|examples|listings)|inhalt(?:sverzeichnis)?"
    r"|table des matières|sommaire|índice(?: general)?|indice|sumário|inhoud(?:sopgave)?"
    r"|содержание|оглавление|目录|目次"
)
_LEADER = re.compile(r"(?:(?:[.·_] ?){3}|…|\t)\s{0,9}(?:\d{1,4}|[ivxlc]{1,7})\s*$")
_PAGE_NUMBER = re.compile(r"(?<=\S)[\s.·_…]{1,200}(?:\d{1,4}|[ivxlc]{1,7})\s*$")
_LONGEST_ENTRY = 200


def is_contents_title(text: str) -> bool:
    return len(text) < _LONGEST_ENTRY and _CONTENTS.fullmatch(title_key(text)) is not None


def has_leader(line: str) -> bool:
    """Whether dots or a tab lead from the line's words to a page number."""
    return _LEADER.search(line[-40:]) is not None


def without_page_number(line: str) -> str:
    return _PAGE_NUMBER.sub("", line) if len(line) < _LONGEST_ENTRY else line


def without_printed_contents(blocks: list[Block]) -> list[Block]:
    """Drop each "Contents" heading and its entries. One that heads prose is a real section."""
    titles = {title_key(block.text) for block in blocks if block.level is not None}
    dropped: set[int] = set()
    for index, block in enumerate(blocks):
        if is_contents_title(block.text):
            end = index + 1
            while end < len(blocks) and not _ends_contents(blocks[end]):
                end += 1
            entries = [i for i in range(index + 1, end) if _lists(blocks[i].text, titles)]
            if 2 * len(entries) >= end - index - 1:
                dropped.update([index, *entries])
    return [block for index, block in enumerate(blocks) if index not in dropped]


def _ends_contents(block: Block) -> bool:
    return block.level is not None or is_contents_title(block.text)


def _lists(paragraph: str, titles: set[str]) -> bool:
    lines = paragraph.split("\n")
    return 2 * sum(_is_entry(line, titles) for line in lines) >= len(lines)


def _is_entry(line: str, titles: set[str]) -> bool:
    if len(line) > _LONGEST_ENTRY:
        return has_leader(line)
    return without_page_number(line) != line or title_key(line) in titles
