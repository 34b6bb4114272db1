"""The labels "Pros:", "Cons:" and "Review Text:", in blocks of text and inside cells."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from core._errors import Remedy
from core.reviews._reading.table import Report, Row, Table
from core.text.english import BLAME, PRAISE, STOP_WORDS

_LABELS = {
    "pros": "pros?|advantages|positives|плюсы|достоинства",
    "cons": "cons?|disadvantages|negatives|минусы|недостатки",
    "keyphrases": "key ?phrases|key ?words",
    "text": "review(?: text)?|overall(?: review)?|text|comments?|other thoughts|комментарий",
    "product": "product",
    "rating": "rating|stars",
    "date": "date",
    "id": "(?:review )?id",
    "title": "(?:review )?title|headline",
    "author": "author|reviewer|user(?:name)?",
}
_COLON = r"\**[^\S\n]*[:：](?:\*\*)?[^\S\n]*"
_OPENING = re.compile(
    rf"[\s#*]*(?:{'|'.join(f'(?P<{role}>{names})' for role, names in _LABELS.items())}){_COLON}",
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"[\s#*]*(?:(?P<pros>pros)|(?P<cons>cons))\**(?:\s*\Z| [-–—] )", re.IGNORECASE
)
_INLINE = re.compile(
    rf"(?<=\s)\**(?:(?P<pros>pros)|(?P<cons>cons)|(?P<text>review text)){_COLON}", re.IGNORECASE
)


def opening_label(text: str) -> tuple[str | None, str]:
    """The role that `text` is labelled with, if any, and the text after the label."""
    match = _OPENING.match(text) or _HEADING.match(text)
    return (match.lastgroup, text[match.end() :]) if match else (None, text)


def labelled_parts(line: str) -> Iterator[tuple[str | None, str]]:
    """A line cut at its labels. Appendix A runs them together: "Great tea Cons: Bland food"."""
    role, rest = opening_label(line)
    while role != "text" and (match := _INLINE.search(rest)):
        yield role, rest[: match.start()]
        role, rest = match.lastgroup, rest[match.end() :]
    yield role, rest


def sections(cell: str, role: str) -> dict[str, str]:
    """A cell's text under each of its labels. What comes before any label belongs to `role`."""
    found: dict[str, list[str]] = {}
    for line in cell.split("\n"):
        for label, part in labelled_parts(line):
            if label in (None, "text", "pros", "cons", "keyphrases"):
                role = label or role
                found.setdefault(role, []).append(part)
            else:
                found.setdefault(role, []).append(line)
                break
    return {label: "\n".join(parts).strip() for label, parts in found.items()}


# Blocks and plain text as tables

_RULE = re.compile(r"\s*([-=_*#~])\1{2,}\s*|[-=_*#\s]{0,40}review #?\d+[-=_*:.\s]*", re.IGNORECASE)
_NEW_ITEM = re.compile(r"\b([a-z]+) +(?=([A-Z][a-z]+)(?: [a-z]|\s*$))")
_OPENERS = PRAISE | BLAME | {"the", "not", "no", "very", "too"}
_ONE_LINE_ROLES = ("product", "rating", "date", "id", "title", "author")


def is_blocks(head: list[str]) -> bool:
    roles = [opening_label(line)[0] for line in head]
    if roles[0] and not any(roles[1:]) and not opening_label(head[0])[1] and ":" not in head[0]:
        return False  # the header of a table's only column
    return not {"pros", "cons", "keyphrases"}.isdisjoint(roles) or roles.count("text") > 1


def blocks_table(lines: Callable[[], Iterator[str]]) -> Table:
    return Table(lambda report: _blocks(lines(), report), unit="line")


def plain_table(lines: Callable[[], Iterator[str]], name: str) -> Table:
    """A review for each paragraph if blank lines part the text, and otherwise for each line."""
    by_paragraph = sum(filled for filled, _ in groupby(map(_is_filled, lines()))) > 1

    def rows(_: Report) -> Iterator[Row]:
        for filled, run in groupby(enumerate(lines(), 1), lambda line: _is_filled(line[1])):
            if filled and by_paragraph:
                numbers, texts = zip(*run, strict=True)
                yield Row(numbers[0], {"text": "".join(texts)})
            elif filled:
                yield from (Row(number, {"text": text}) for number, text in run)

    unit = "paragraph" if by_paragraph else "line"
    warning = (
        f"{name} has no header and no Pros: or Cons: labels, so each {unit} was read as a review. "
        f"If it is a table, name its separator {Remedy('separator')}."
    )
    return Table(rows, unit="line", warnings=(warning,))


def _is_filled(line: str) -> bool:
    return bool(line.strip()) and not _RULE.fullmatch(line)


def _blocks(lines: Iterable[str], report: Report) -> Iterator[Row]:
    """A review ends at a rule, where a label comes again, or where its body is followed by more."""
    block: dict[str, list[str]] = {}
    start, role, after_gap = 0, None, False
    for number, line in enumerate(lines, 1):
        ruled = bool(_RULE.fullmatch(line))
        # Prose may mention "cons:", so only a label that opens a line ends a body.
        in_prose = role in (None, "text") and opening_label(line)[0] is None
        for label, part in [(None, line)] if in_prose else labelled_parts(line):
            if block and (ruled or _starts_review(label, block, role, after_gap)):
                yield _as_row(start, block)
                block, role = {}, None
            if label:
                start, role = start if block else number, label
            elif not _is_filled(part):
                if role == "text":
                    block[role].append("\n")
                continue
            elif role is None:
                report.note("skipped, as it comes before any label", number)
                continue
            elif _is_body(part, role, block, after_gap):
                role = "text"
            block.setdefault(role, []).append(part)
        after_gap = not _is_filled(line)
    if block:
        yield _as_row(start, block)


def _starts_review(
    label: str | None, block: dict[str, list[str]], role: str | None, after_gap: bool
) -> bool:
    complete = role == "text" and not block.keys().isdisjoint(("pros", "cons", "keyphrases"))
    return label in block or (label is not None and complete and after_gap)


def _is_body(part: str, role: str, block: dict[str, list[str]], after_gap: bool) -> bool:
    """Whether an unlabelled line is a body that lacks its label, and not more of a list."""
    if not "".join(block[role]).strip():
        return False
    return role in _ONE_LINE_ROLES or (after_gap and len(part.split()) > 8)


def _as_row(number: int, block: dict[str, list[str]]) -> Row:
    cells = {role: "".join(parts) for role, parts in block.items()}
    lists = {
        role: _NEW_ITEM.sub(_break_line, cells[role]) for role in cells.keys() & {"pros", "cons"}
    }
    return Row(number, cells | lists)


def _break_line(match: re.Match[str]) -> str:
    """A list that was copied from a page may have lost its lines: "Friendly staff Great tea"."""
    before, after = match.groups()
    is_new = before not in STOP_WORDS and after.lower() in _OPENERS
    return f"{before}\n" if is_new else match[0]
