"""Headings that plain text marks with a line under them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from core.toc._reading.headings.printed_contents import is_contents_title
from core.toc._reading.headings.wording import is_titular

_RULE = re.compile(r"([=\-*~^+#_.─═])\1{2,}")
_LONGEST_TITLE = 120  # characters


class _Underlined(NamedTuple):
    number: int
    mark: str
    is_boxed: bool
    fits: bool


def is_rule(line: str) -> bool:
    return _RULE.fullmatch(line.strip()) is not None


def underlined_levels(lines: list[str]) -> dict[int, int]:
    """By line number. As in reStructuredText, each new way of underlining is one level lower."""
    lines = [line.strip() for line in lines]
    found = list(_underlined(lines))
    rules = Counter(line[0] for line in lines if is_rule(line))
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
        if not is_rule(below) or len(line) > _LONGEST_TITLE or not any(map(str.isalpha, line)):
            continue
        is_boxed = above == below and number - 1 != taken
        fits = abs(len(line) - len(below)) <= 2
        stands_alone = not above or is_rule(above)
        # An underline of the right length vouches for any words, such as a function's name.
        is_sure = fits and stands_alone and not is_boxed
        if is_sure or ((stands_alone or len(line) == len(below)) and is_titular(line)):
            taken = number + 1
            yield _Underlined(number, below[0], is_boxed, fits)
