"""Which numbered lines are headings, and which belong to a list or to the printed contents."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from core.toc._reading.blocks import Block
from core.toc._reading.numbering import Label, title_key
from core.toc._reading.printed_contents import without_page_number

Numbers = tuple[int, ...]
Labels = Mapping[int, Label]
"""The label of each block that could be a heading, by the block's index, in order."""


class _Chain(NamedTuple):
    length: int
    last: int
    before: "_Chain | None"


def numbered_levels(labels: Labels, blocks: Sequence[Block]) -> dict[int, int]:
    """The level of each heading, by its index. Fewer than two headings are none."""
    labels = _without_lists(_without_entries(labels, blocks))
    named = {i: label for i, label in labels.items() if label.is_named}
    levels = {i: label.level for i, label in named.items()}
    outer: Label | None = None
    for is_named, group in groupby(labels.items(), key=lambda item: item[1].is_named):
        run = dict(group)
        if is_named:
            outer = run[max(run)]
        else:
            levels |= _bare_levels(run, outer)
    # Numbers that start only in the second half belong to one passage, not to the document.
    before = sum(len(block.text) for block in blocks[: min(levels, default=0)])
    is_late = 2 * before > sum(len(block.text) for block in blocks)
    return {} if len(levels) < 2 or is_late else dict(sorted(levels.items()))


def _without_entries(labels: Labels, blocks: Sequence[Block]) -> Labels:
    """Drop the printed contents: lines that stand together and come again further on."""

    def key(index: int) -> tuple[Numbers, str]:
        label = labels[index]
        title = title_key(without_page_number(blocks[index].text))
        return label.numbers, label.style if label.is_named else title

    remaining = Counter(map(key, labels))
    comes_again = set()
    for index in labels:
        remaining[key(index)] -= 1
        if remaining[key(index)]:
            comes_again.add(index)
    entries = set()
    for run in _runs(sorted(comes_again)):
        if any(labels[b].level <= labels[a].level for a, b in pairwise(run)):
            entries.update(run)
    return {index: label for index, label in labels.items() if index not in entries}


def _runs(indexes: list[int]) -> Iterator[list[int]]:
    for _, run in groupby(enumerate(indexes), key=lambda pair: pair[1] - pair[0]):
        yield [index for _, index in run]


def _without_lists(labels: Labels) -> Labels:
    """Drop "1.", "2." and so on where nothing stands between them."""
    items = set()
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
        before = max(filter(None, options), key=lambda chain: chain.length, default=None)
        if before is None and numbers[-1] > 2 and not outer and len(numbers) == 1:
            continue
        chain = _Chain(before.length + 1 if before else 1, index, before)
        _keep_longer(ending_at, numbers, chain)
        for n in range(1, len(numbers) + 1):
            _keep_longer(ending_under, numbers[:n], chain)
    link = max(ending_at.values(), key=lambda chain: chain.length, default=None)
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
    if numbers not in chains or chain.length > chains[numbers].length:
        chains[numbers] = chain
