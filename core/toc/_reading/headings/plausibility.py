"""Whether guessed headings form an outline. If they do not, the text is better divided by topic."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from statistics import median_low

from core.toc._reading.blocks import Block
from core.toc._reading.headings.numbering import Label, find_label
from core.toc._reading.headings.wording import is_usual_title

_SHORT = 1000  # characters: a text that needs no dividing
_LONG = 15_000  # and one that does
_FEW = 3  # numbered lines, which may count up by chance


def is_outline(headings: Collection[int], blocks: Sequence[Block], body: float) -> bool:
    """`headings` are indexes of `blocks`, and `body` is the prominence of their ordinary type."""
    if not headings:
        return False
    own = [blocks[index] for index in sorted(headings)]
    if sum(is_usual_title(_title(block.text)) for block in own) > 1:
        return True
    front, *sections = (
        sum(len(block.text) for block in blocks[start + 1 : end])
        for start, end in pairwise([-1, *sorted(headings), len(blocks)])
    )
    longest, whole = max(front, *sections), front + sum(sections)
    usual = median_low([length for length in sections if length] or [0])
    if longest > max(_SHORT, whole * 2 / 3, 10 * usual):  # they are a list in one passage
        return False
    labels = [label for block in own if (label := find_label(block.text))]
    has_other_sign = any(label.is_named for label in labels) or any(
        b.prominence > body for b in own
    )
    if has_other_sign or 2 * len(labels) <= len(own):
        return True
    skips = _skips(labels)
    if len(labels) > _FEW:
        return 2 * skips < len(labels)
    return skips <= (len(labels) == _FEW) and longest <= _LONG and front <= max(_SHORT, whole / 4)


def _title(text: str) -> str:
    label = find_label(text)
    return label.title if label else text


def _skips(labels: list[Label]) -> int:
    """How many numbers neither start a count nor come next in one."""
    last: dict[str, tuple[int, ...]] = {}
    skips = 0
    for style, numbers, *_ in labels:
        before = last.get(style, ())
        follows = any(
            numbers[: depth + 1] == (*before[:depth], number + 1)
            and set(numbers[depth + 1 :]) <= {1}
            for depth, number in enumerate(before)
        )
        starts = numbers[-1] <= 1 and (not before or numbers[:-1] in (before, ()))
        skips += not (follows or starts)
        last[style] = numbers
    return skips
