"""Text that is no table: the labelled blocks of Appendix A, and plain pasted reviews."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from core.reviews._reading.labels import labelled_parts, opening_label
from core.reviews._reading.table import Report, Row, Table

_RULE = re.compile(r"\s*([-=_*#~])\1{2,}\s*")
_ONE_LINE_ROLES = ("product", "rating", "date", "id")


def is_blocks(head: list[str]) -> bool:
    roles = [opening_label(line)[0] for line in head]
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
        "If it is a table, name its separator (--separator)."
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
    return Row(number, {role: "".join(parts) for role, parts in block.items()})
