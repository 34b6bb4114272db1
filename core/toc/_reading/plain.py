"""Plain text, hard-wrapped or not."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from core.toc._reading.blocks import Block, Draft, one_line
from core.toc._reading.inference import ends_sentence, with_inferred_headings
from core.toc._reading.numbering import find_label
from core.toc._reading.printed_contents import has_leader

_RULE = re.compile(r"\s*([=\-*~^+#_.])\1{2,}\s*")
_BULLET = re.compile(r"\s*[-*•+]\s")
_GUTENBERG_START = re.compile(r"^\*{3} ?START OF TH\w+ PROJECT GUTENBERG[^*]{0,300}\*{3}", re.M)
_GUTENBERG_END = re.compile(r"^(\*{3} ?END OF TH\w+|End of( the)?) (?i:Project Gutenberg)", re.M)
_WRAP_WIDTHS = range(30, 133)
_FULL_LINE = 0.8  # of the width, counting the word that did not fit


def read_verbatim(text: str) -> Draft:
    """All of the text as one block, so that a place in it is a place in the file."""
    # Indentation would mark prose as code, so it moves to the end of the line before.
    flush = re.sub(r"\s{2,}", _line_breaks_last, _unwrapped(text))
    return Draft([Block(flush.strip(), position=len(text) - len(text.lstrip()))])


def read_plain(text: str, name: str) -> Draft:
    title, warnings = "", []
    if start := _GUTENBERG_START.search(text):
        field = re.search(r"^Title: *(.+)", text[: start.start()], re.M)
        end = _GUTENBERG_END.search(text, start.end())
        title = field[1].strip() if field else ""
        text = "\n" * start.end() + text[start.end() : end.start() if end else None]
        warnings = [f"Project Gutenberg's header and licence were left out of {name}."]
    draft = Draft(_with_underlined_headings(list(_lines(_unwrapped(text)))), title, warnings)
    draft = with_inferred_headings(draft, name)
    if all(block.level is None for block in draft.blocks):
        return replace(draft, blocks=read_verbatim(text).blocks)
    return draft


def _line_breaks_last(space: re.Match[str]) -> str:
    return space[0].replace("\n", "").ljust(len(space[0]), "\n")


def _unwrapped(text: str) -> str:
    """The text at the same length, with a space for each line break that only wraps a line."""
    lines = text.split("\n")
    width = _wrap_width(lines)
    if width is None:
        return text
    breaks = (" " if _wraps(line, after, width) else "\n" for line, after in pairwise(lines))
    return "".join(line + end for line, end in zip(lines, [*breaks, ""], strict=True))


def _wrap_width(lines: list[str]) -> int | None:
    broken = [line.rstrip() for line, after in pairwise(lines) if line.strip() and after.strip()]
    lengths = sorted(len(line) for line in broken if not ends_sentence(line))
    if 2 * sum(lengths) <= sum(map(len, broken)):
        return None
    width = lengths[len(lengths) * 9 // 10]
    return width if width in _WRAP_WIDTHS else None


def _wraps(line: str, after: str, width: int) -> bool:
    if not line.strip() or not after.strip() or has_leader(line):
        return False
    if _RULE.fullmatch(line) or _RULE.fullmatch(after) or _BULLET.match(after):
        return False
    if find_label(after.lstrip()) and (ends_sentence(line) or find_label(line.lstrip())):
        return False
    first_word = after.split()[0]
    return first_word[0].islower() or len(line.rstrip()) + len(first_word) >= _FULL_LINE * width


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((match.start(), match[0].rstrip()) for match in re.finditer(r"\S.*", text))


def _with_underlined_headings(lines: list[tuple[int, str]]) -> list[Block]:
    """As in reStructuredText, each new way of underlining is one level lower."""
    blocks: list[Block] = []
    levels: dict[tuple[str, bool], int] = {}
    overline = ""
    for (start, line), (next_start, after) in pairwise([*lines, (0, "")]):
        if _RULE.fullmatch(line):
            overline = line if not blocks or blocks[-1].level is None else ""
            continue
        is_adjacent = next_start - start - len(line) <= 2 or len(after) == len(line)
        is_long_enough = len(after) >= min(0.7 * len(line), len(line) - 3) or len(line) < 40
        level = None
        if (
            _RULE.fullmatch(after)
            and is_adjacent
            and is_long_enough
            and not ends_sentence(line, ".")
        ):
            level = levels.setdefault((after[0], overline == after), len(levels))
        blocks.append(Block(one_line(line), level, position=start))
        overline = ""
    return blocks
