"""Which numbered lines are headings, and which belong to a list."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from core.toc._reading.blocks import Block
from core.toc._reading.headings.numbering import Label

Numbers = tuple[int, ...]
Labels = Mapping[int, Label]
"""The label of each block that could be a heading, by the block's index, in order."""


class _Chain(NamedTuple):
    """Of two that are equally long, the one with text under more of its headings is the better."""

    length: int
    over_prose: int
    last: int
    before: "_Chain | None"

    @property
    def merit(self) -> tuple[int, int]:
        return self.length, self.over_prose


def numbered_levels(labels: Labels, blocks: Sequence[Block]) -> dict[int, int]:
    """The level of each heading, by its index. Fewer than two headings are none."""
    labels = _without_lists(labels)
    named = {i: label for i, label in labels.items() if label.is_named}
    levels = {i: label.level for i, label in named.items()}
    opens_with_chapter = any(label[:2] == ("chapter", (1,)) for label in list(named.values())[:1])
    outer: Label | None = None
    for is_named, group in groupby(labels.items(), key=lambda item: item[1].is_named):
        run = dict(group)
        if is_named:
            outer = run[max(run)]
        elif outer or not opens_with_chapter:  # else they number the figures in a list of them
            levels |= _bare_levels(run, outer)
    # Numbers that start only in the second half belong to one passage, not to the document.
    before = sum(len(block.text) for block in blocks[: min(levels, default=0)])
    is_late = 2 * before > sum(len(block.text) for block in blocks)
    return {} if len(levels) < 2 or is_late else dict(sorted(levels.items()))


def with_restarts(
    levels: dict[int, int], labels: Labels, blocks: Sequence[Block]
) -> dict[int, int]:
    """Where "3) Requirements" is followed by "1.0" and "2.0" in smaller type, they lie below it."""
    bare = {i: label for i, label in labels.items() if not label.is_named}
    largest = max((blocks[i].prominence for i in bare), default=0.0)
    upper = numbered_levels({i: bare[i] for i in bare if blocks[i].prominence == largest}, blocks)
    starts = sorted({*upper, *(i for i in levels if i not in bare)})
    nested = dict(upper)
    has_restart = False
    for start, end in pairwise([*starts, len(blocks)] if upper else []):
        inner = {
            i: bare[i]
            for i in range(start, end)
            if i in bare and blocks[i].prominence < largest - 1
        }
        lower = numbered_levels(inner, ()) if start in upper else {}
        if sum(len(bare[i].numbers) == 1 for i in lower) > 1 and bare[min(lower)].numbers == (1,):
            has_restart = True
            nested |= {i: upper[start] + len(bare[i].numbers) for i in lower}
    return dict(sorted((levels | nested).items())) if has_restart else levels


def _without_lists(labels: Labels) -> Labels:
    """Drop "1.", "2." and so on where nothing stands between them."""
    items: set[int] = set()
    for (i, label), (j, after) in pairwise(labels.items()):
        is_plain = not label.is_named and len(label.numbers) == 1 and label.style == after.style
        if is_plain and j == i + 1 and after.numbers == (label.numbers[0] + 1,):
            items.update((i, j))
    return {index: label for index, label in labels.items() if index not in items}


def _bare_levels(labels: Labels, outer: Label | None) -> dict[int, int]:
    """Headings among the bare numbers under one named heading. "I." ranks above "A." and "1."."""
    depth = outer.level if outer else 1
    for style in ("I", "1", "A"):
        own = {i: label for i, label in labels.items() if label.style == style}
        # Stories with numbers and titles may have parts with numbers alone.
        titled = {i: label for i, label in own.items() if label.title}
        if [label.numbers for label in titled.values()] == [(n + 1,) for n in range(len(titled))]:
            own = titled if len(titled) > 2 else own
        chain = _longest_chain(own, outer.numbers if outer else ())
        if len(chain) < 2 and not (chain and outer and len(labels[chain[0]].numbers) > 1):
            continue
        levels = {i: depth + len(labels[i].numbers) for i in chain}
        for start, end in pairwise([*chain, max(labels) + 1]):
            inner = {i: labels[i] for i in range(start, end) if i in labels and i not in own}
            is_annex = style == "1" and end not in own
            if inner and (style == "I" or is_annex):
                above = labels[start]._replace(level=depth if is_annex else levels[start])
                levels |= _bare_levels(inner, above)
        return levels
    return {}


def _longest_chain(labels: Labels, outer: Numbers) -> list[int]:
    """The most labels that count up as an outline does: 1, 1.1, 1.2, 2."""
    ending_at: dict[Numbers, _Chain] = {}
    ending_under: dict[Numbers, _Chain] = {}
    for index, label in labels.items():
        numbers = label.numbers
        options = [ending_at.get(numbers[:n]) for n in range(1, len(numbers))]
        options += [ending_under.get(earlier) for earlier in _predecessors(numbers)]
        before = max(filter(None, options), key=lambda chain: chain.merit, default=None)
        if before is None and numbers[-1] > 2 and not outer and len(numbers) == 1:
            continue
        length, over_prose = before.merit if before else (0, 0)
        chain = _Chain(length + 1, over_prose + (index + 1 not in labels), index, before)
        _keep_longer(ending_at, numbers, chain)
        for n in range(1, len(numbers) + 1):
            _keep_longer(ending_under, numbers[:n], chain)
    link = max(ending_at.values(), key=lambda chain: chain.merit, default=None)
    indexes = []
    while link:
        indexes.append(link.last)
        link = link.before
    return indexes[::-1]


def _predecessors(numbers: Numbers) -> Iterator[Numbers]:
    """What may come just before, given that a heading or two may have been missed."""
    for n in range(len(numbers), 0, -1):
        yield from ((*numbers[: n - 1], numbers[n - 1] - step) for step in (1, 2, 3))
        if numbers[n - 1] > 2:
            return


def _keep_longer(chains: dict[Numbers, _Chain], numbers: Numbers, chain: _Chain) -> None:
    if numbers not in chains or chain.merit > chains[numbers].merit:
        chains[numbers] = chain
