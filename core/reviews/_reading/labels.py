"""The labels "Pros:", "Cons:" and "Review Text:", in blocks of text and inside cells."""

import re
from collections.abc import Iterator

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
