"""Plain text, hard-wrapped or not."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from core.toc._reading.blocks import Block, Draft, File, one_line
from core.toc._reading.heading_text import ends_sentence, find_label, is_titular, is_usual_title
from core.toc._reading.printed_contents import has_leader, is_contents_title
from core.toc._reading.time_stamps import timed_text
from core.toc._reading.transcript import with_untimed_speakers
from core.toc._reading.unmarked_headings import with_inferred_headings

_BULLET = re.compile(r"\s*[-*•+]\s")
_GUTENBERG_START = re.compile(r"^\*{3} ?START OF TH\w+ PROJECT GUTENBERG[^*]{0,300}\*{3}", re.M)
_GUTENBERG_END = re.compile(r"^(\*{3} ?END OF TH\w+|End of( the)?) (?i:Project Gutenberg)", re.M)
_PAGE_END = re.compile(r"(?<=\f)")
_RUN = re.compile(r"^[^\S\n]*+\S.*(?:\n[^\S\n]*+\S.*)*", re.M)  # of lines that are not blank
_SET_OFF_INDENTS = range(2, 13)  # a line that stands further in is centred
_WRAP_WIDTHS = range(30, 133)
_FULL_LINE = 0.8  # of the width, counting the word that did not fit


def read(file: File) -> Draft:
    lines = [Block(one_line(line)) for line in file.text.split("\n") if line]
    if timed := timed_text(Draft(lines), file.name):
        return timed
    draft = _with_headings(file.text, file.name) if file.headings else _verbatim(file.text)
    return replace(draft, is_final=True)


def _verbatim(text: str) -> Draft:
    """All of the text as one block, so that a place in it is a place in the file."""
    unwrapped = "\n".join(map(" ".join, _grouped(text.split("\n"), ())))
    # Indentation would mark prose as code, so it moves to the end of the line before.
    flush = re.sub(r"\s{2,}", _line_breaks_last, unwrapped)
    start = len(text) - len(text.lstrip())
    edges = tuple(max(edge - start, 0) for span in _indented(text) for edge in span)
    return Draft([Block(flush.strip(), position=start, set_off_edges=edges)])


def _indented(text: str) -> Iterator[tuple[int, int]]:
    """The paragraphs that stand further in than the prose: code, quotations and lists."""
    margins = Counter[int]()
    paragraphs = [(found, min(map(_indent, found[0].split("\n")))) for found in _RUN.finditer(text)]
    for found, indent in paragraphs:
        margins[indent] += len(found[0]) * ends_sentence(found[0].rstrip())
    usual = max(margins, key=lambda indent: (margins[indent], -indent), default=0)
    return (found.span() for found, indent in paragraphs if indent - usual in _SET_OFF_INDENTS)


def _with_headings(text: str, name: str) -> Draft:
    title, warnings = "", []
    if start := _GUTENBERG_START.search(text):
        field = re.search(r"^Title: *(.+)", text[: start.start()], re.M)
        end = _GUTENBERG_END.search(text, start.end())
        title = field[1].strip() if field else ""
        text = "\n" * start.end() + text[start.end() : end.start() if end else None]
        warnings = [f"Project Gutenberg's header and licence were left out of {name}."]
    text = _without_running_lines(text)
    draft = Draft(list(_blocks(text.split("\n"))), title, warnings)
    inferred = with_inferred_headings(draft, name, marks_are_sure=False)
    headings = [i for i, block in enumerate(inferred.blocks) if block.level is not None]
    if len(headings) < 2 and headings != [0]:  # one heading is a title, or else an accident
        turns = with_untimed_speakers([replace(block, level=None) for block in draft.blocks])
        return replace(draft, blocks=turns or _verbatim(text).blocks)
    title = inferred.title or _opening_title(inferred.blocks)
    blocks = with_untimed_speakers(inferred.blocks) or inferred.blocks
    return replace(inferred, title=title, blocks=blocks)


def _opening_title(blocks: list[Block]) -> str:
    """A first line that is underlined as the chapters are, but has no number as they have."""
    first = blocks[0]
    if first.level is None or find_label(first.text) or is_usual_title(first.text):
        return ""
    peers = [block for block in blocks[1:] if block.level == first.level]
    numbered = sum(find_label(peer.text) is not None for peer in peers)
    return first.text if numbered > max(2, len(peers) / 2) else ""


def _without_running_lines(text: str) -> str:
    """In text with form feeds, spaces in place of the lines that open or close page after page."""

    def edges(page: str) -> set[str]:
        lines = page.strip().split("\n")
        return {lines[0].strip(), lines[-1].strip()}

    def pattern(line: str) -> str:
        label = find_label(line)
        return line if label and label.is_named else re.sub(r"\d+", "#", one_line(line))

    pages = _PAGE_END.split(text)
    uses = Counter(pattern(line) for page in pages for line in edges(page) if line)
    for index, page in enumerate(pages):
        for line in sorted(edges(page)):
            if uses[pattern(line)] >= max(3, len(pages) / 3):
                split = page.partition if page.lstrip().startswith(line) else page.rpartition
                before, _, after = split(line)
                pages[index] = page = before + " " * len(line) + after
    return "".join(pages)


def _line_breaks_last(space: re.Match[str]) -> str:
    return space[0].replace("\n", "").ljust(len(space[0]), "\n")


def _blocks(lines: list[str]) -> Iterator[Block]:
    underlined = _underlined_levels(lines)
    position = number = 0
    edges = [edge for span in _indented("\n".join(lines)) for edge in span]
    for paragraph in _grouped(lines, underlined):
        text = " ".join(paragraph)
        if text.strip() and not _is_rule(text):
            indent = len(text) - len(text.lstrip())
            start, level = position + indent, underlined.get(number)
            set_off = bisect_right(edges, start) % 2 == 1
            yield Block(one_line(text), level, position=start, set_off=set_off)
        position += len(text) + 1
        number += len(paragraph)


def _grouped(lines: list[str], alone: Container[int]) -> Iterator[list[str]]:
    """Each line, with those that its end was wrapped on to."""
    width = _wrap_width(lines)
    group = lines[:1]
    for number, line in enumerate(lines[1:], 1):
        if width and number not in alone and _wraps(group, line, width):
            group.append(line)
        else:
            yield group
            group = [line]
    yield group


def _wrap_width(lines: list[str]) -> int | None:
    broken = [line.rstrip() for line, after in pairwise(lines) if line.strip() and after.strip()]
    lengths = sorted(len(line) for line in broken if not ends_sentence(line))
    if 2 * sum(lengths) <= sum(map(len, broken)):
        return None
    width = lengths[len(lengths) * 9 // 10]
    return width if width in _WRAP_WIDTHS else None


def _wraps(group: list[str], after: str, width: int) -> bool:
    line = group[-1]
    if not line.strip() or not after.strip() or has_leader(line):
        return False
    if _is_rule(line) or _is_rule(after) or _BULLET.match(after):
        return False
    is_numbered = len(group) < 5 and find_label(group[0].lstrip()) is not None
    if find_label(after.lstrip()) and (ends_sentence(line) or is_numbered):
        return False
    first_word = after.split(maxsplit=1)[0]
    # The second line of a numbered heading hangs under its title, and may well be short.
    hangs = is_numbered and len(line) > width / 2 and _indent(after) == _title_column(group[0])
    is_full = len(line.rstrip()) + len(first_word) >= _FULL_LINE * width
    return first_word[0].islower() or is_full or (hangs and not ends_sentence(line))


def _indent(line: str) -> int:
    spaced = line.expandtabs()
    return len(spaced) - len(spaced.lstrip())


def _title_column(line: str) -> int:
    spaced = line.expandtabs()
    return len(spaced) - len(spaced.split(maxsplit=1)[-1])


# Headings that are marked by a line under them

_RULE = re.compile(r"([=\-*~^+#_.─═])\1{2,}")
_LONGEST_TITLE = 120  # characters


class _Underlined(NamedTuple):
    number: int
    mark: str
    is_boxed: bool
    fits: bool


def _is_rule(line: str) -> bool:
    return _RULE.fullmatch(line.strip()) is not None


def _underlined_levels(lines: list[str]) -> dict[int, int]:
    """By line number. As in reStructuredText, each new way of underlining is one level lower."""
    lines = [line.strip() for line in lines]
    found = list(_underlined(lines))
    rules = Counter(line[0] for line in lines if _is_rule(line))
    used: Counter[str] = Counter()
    for title in found:
        used[title.mark] += 1 + title.is_boxed
    # Rules also fence listings. One that does not fit its line counts if most of its kind do.
    found = [title for title in found if title.fits or 2 * used[title.mark] > rules[title.mark]]
    # "Contents" is often underlined in a way that says nothing of its rank.
    ranked = sorted(found, key=lambda title: is_contents_title(lines[title.number]))
    styles = list(dict.fromkeys((title.mark, title.is_boxed) for title in ranked))
    return {title.number: styles.index((title.mark, title.is_boxed)) for title in found}


def _underlined(lines: list[str]) -> Iterator[_Underlined]:
    taken = -1  # the last rule that underlined a title, which cannot also be over the next
    for number, (above, line, below) in enumerate(
        zip(["", *lines], lines, lines[1:], strict=False)
    ):
        if not _is_rule(below) or len(line) > _LONGEST_TITLE or not any(map(str.isalpha, line)):
            continue
        is_boxed = above == below and number - 1 != taken
        fits = abs(len(line) - len(below)) <= 2
        stands_alone = not above or _is_rule(above)
        # An underline of the right length vouches for any words, such as a function's name.
        is_sure = fits and stands_alone and not is_boxed
        if is_sure or ((stands_alone or len(line) == len(below)) and is_titular(line)):
            taken = number + 1
            yield _Underlined(number, below[0], is_boxed, fits)
