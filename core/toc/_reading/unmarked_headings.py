"""Headings that a format does not mark: found by numbering, then by type, then by their shape."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median_low
from typing import NamedTuple, Protocol

from core.toc._document.tree import is_code
from core.toc._reading.blocks import Block, Draft
from core.toc._reading.heading_text import (
    CHAPTER,
    HeadingLabel,
    ends_sentence,
    find_label,
    heading_key,
    is_split_label,
    is_titular,
    is_usual_title,
)
from core.toc._reading.printed_contents import (
    entry_key,
    has_leader,
    without_printed_contents,
)

_LONGEST_HEADING = 200  # characters
_SHORTEST_PROSE = 80
_MOST_TYPE_LEVELS = 4
_FEWEST_BY_SHAPE = 3


class _Typeset(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def prominence(self) -> float: ...


def with_inferred_headings(draft: Draft, name: str, *, marks_are_sure: bool = True) -> Draft:
    """The draft without its printed contents, and with headings if it marks none below its title.

    Marks that are not sure, such as underlines, give way to numbering that finds more.
    """
    blocks, listed = without_printed_contents([block for block in draft.blocks if block.text])
    draft = replace(draft, blocks=blocks)
    marked = sum(block.level is not None for block in blocks)
    if marked > 1 and marks_are_sure:
        return draft
    blocks = _with_labels_joined(blocks)
    body = body_prominence(blocks)
    typeset = _by_type(blocks, body)
    levels = _by_numbering(blocks, body, bool(typeset))
    if marked > 1 and len(levels) <= 2 * marked:
        return draft
    levels = levels if typeset else _with_listed(levels, blocks, listed)
    guesses = (levels, typeset, _by_lone_numbers(blocks))
    sure = {i for i, block in enumerate(blocks) if block.level is not None}
    levels = next((g for g in guesses if g and _is_outline(g.keys() | sure, blocks, body)), {})
    warnings = draft.warnings
    if not levels and not marked and _is_outline(shaped := _by_shape(blocks), blocks, body):
        levels = shaped
        warnings = [*warnings, f"{name} marks no headings, so its short lines were taken for them."]
    if not levels:
        return draft
    first = min(levels)
    top = min(levels.values())
    for i, block in enumerate(blocks):
        if block.level is not None and i not in levels:
            levels[i] = top - 1 if marked == 1 and i < first else top
    for i, level in levels.items():
        blocks[i] = replace(blocks[i], text=_heading_text(blocks, i), level=level)
    return Draft(blocks, draft.title or title_above(blocks[: min(levels)], body), warnings)


def _heading_text(blocks: Sequence[Block], index: int) -> str:
    """One that runs into its paragraph ends in a mark that is no part of it."""
    runs_in = any(after.continues for after in blocks[index + 1 : index + 2])
    return blocks[index].text.rstrip(".:— ") if runs_in else blocks[index].text


def _with_labels_joined(blocks: list[Block]) -> list[Block]:
    """ "Chapter 2" on one line and its title on the next are one heading."""
    joined: list[Block] = []
    for block in blocks:
        label = find_label(joined[-1].text) if joined else None
        is_title = _could_head(block) and is_titular(block.text) and not find_label(block.text)
        if joined and is_split_label(joined[-1].text, block.text):
            text = f"{joined[-1].text} {block.text}"
        elif label and not label.title and is_title and (label.is_named or label.style == "I"):
            text = f"{joined[-1].text.rstrip('.:')}. {block.text}"
        else:
            joined.append(block)
            continue
        prominence = max(block.prominence, joined[-1].prominence)
        joined[-1] = replace(joined[-1], text=text, prominence=prominence, lines=())
    return joined


def body_prominence(blocks: Sequence[_Typeset]) -> float:
    """That of the type in which most of the text is set."""
    lengths: Counter[float] = Counter()
    for block in blocks:
        lengths[block.prominence] += len(block.text)
    return max(lengths, key=lengths.__getitem__, default=0.0)


def _could_head(block: Block) -> bool:
    text = block.text
    return len(text) <= _LONGEST_HEADING and not (
        block.continues or is_code(text) or has_leader(text) or text.endswith((",", ";"))
    )


def _label(block: Block, body: float) -> HeadingLabel | None:
    label = find_label(block.text) if _could_head(block) else None
    if label is None or block.prominence < body:
        return None
    if not label.title:
        return label if label.is_named or label.style == "I" else None
    is_set_apart = block.prominence > body and any(map(str.isalpha, label.title))
    is_punctuated = label.is_named and ends_sentence(block.text.removesuffix(label.title), ".:-–—")
    # Few lines but headings start with "2.1", so these may be long questions, or names in code.
    is_dotted = len(label.numbers) > 1 and not ends_sentence(label.title, ".!:。")
    letters, gaps = sum(map(str.isalpha, label.title)), label.title.count(" ")
    is_worded = letters > 2 * gaps  # unlike a table's row
    is_plausible = is_worded and (is_dotted or is_titular(label.title))
    return label if is_set_apart or is_punctuated or is_plausible else None


def _by_numbering(blocks: Sequence[Block], body: float, is_typeset: bool) -> dict[int, int]:
    labels = {i: label for i, block in enumerate(blocks) if (label := _label(block, body))}
    prominent = {i: label for i, label in labels.items() if blocks[i].prominence > body}
    levels = _with_restarts(_numbered_levels(prominent, blocks), prominent, blocks)
    if not levels and not is_typeset:  # else the numbers in plain type are a list's
        levels = _numbered_levels(labels, blocks)
    if not levels:
        return {}
    # "Preface" has no number, but it has a chapter's type, or a name that only a heading has.
    by_type = {blocks[i].prominence: levels[i] for i in sorted(levels, key=lambda i: -levels[i])}
    first, top = min(levels), max(CHAPTER, min(levels.values()))
    for i, block in enumerate(blocks):
        if i in levels or not _heads_prose(blocks, i, body):
            continue
        is_byline = i < first and block.page == 1 and not _opens_page_of_prose(blocks, i)
        if block.prominence > body + 0.5 and block.prominence in by_type and not is_byline:
            levels[i] = by_type[block.prominence]
        elif is_usual_title(block.text) and (block.prominence > body or not prominent):
            levels[i] = top
    return levels


def _heads_prose(blocks: Sequence[Block], index: int, body: float) -> bool:
    """Whether text in the body's type follows before the next line as prominent as this one."""
    own = blocks[index].prominence
    if not _could_head(blocks[index]) or not _has_word(blocks[index].text):
        return False
    for block in blocks[index + 1 : index + 6]:
        if block.prominence >= own > body or has_leader(block.text):
            return False
        if block.prominence <= body and (len(block.text) >= _SHORTEST_PROSE or _is_prose(block)):
            return True
    return False


def _has_word(text: str) -> bool:
    """The letters that head an index are no titles."""
    return sum(map(str.isalpha, text)) > 1


def _opens_page_of_prose(blocks: Sequence[Block], index: int) -> bool:
    after = blocks[index + 1]
    return after.page == blocks[index].page and len(after.text) > _LONGEST_HEADING


def _is_prose(block: Block) -> bool:
    return ends_sentence(block.text) and " " in block.text


def _by_type(blocks: Sequence[Block], body: float) -> dict[int, int]:
    found = [
        i
        for i, block in enumerate(blocks)
        if block.prominence > body
        and (block.prominence > body + 1 or is_titular(_heading_text(blocks, i)))
        and _heads_prose(blocks, i, body)
    ]
    titles = Counter(blocks[i].text for i in found)
    # A bold "Note" that keeps coming back is a label, and a size that is used once is the title's.
    found = [i for i in found if titles[blocks[i].text] < 3 or blocks[i].prominence > body + 1]
    uses = Counter(blocks[i].prominence for i in found)
    largest = max((size for size in uses if uses[size] > 1), default=0.0)
    sizes = sorted((size for size in uses if size <= largest), reverse=True)[:_MOST_TYPE_LEVELS]
    return {i: sizes.index(blocks[i].prominence) for i in found if blocks[i].prominence in sizes}


def _with_listed(
    numbered: dict[int, int], blocks: Sequence[Block], listed: set[str]
) -> dict[int, int]:
    """The lines that the printed contents name, where the numbering misses most of them."""
    # The last of each, as a title page may carry the first story's name.
    last = {entry_key(b.text): i for i, b in enumerate(blocks if listed else ()) if _could_head(b)}
    found = {last[key] for key in listed & last.keys()}
    kept = {i: numbered[i] for i in found & numbered.keys()}
    if 2 * len(found) <= max(len(listed), 2) or 2 * len(kept) >= len(found):
        return numbered
    if not kept:
        return {i: int(not blocks[i].text.isupper()) for i in found}
    first, top, lowest = min(kept), min(kept.values()), max(kept.values())
    return {i: top if i < first else lowest + 1 for i in found} | numbered


def _by_lone_numbers(blocks: Sequence[Block]) -> dict[int, int]:
    """Chapters 1, 2, 3 with no titles. Page numbers count up too, but they cut into sentences."""
    found = [i for i, block in enumerate(blocks[:-1]) if re.fullmatch(r"\d{1,3}\.?", block.text)]
    counts_up = all(int(blocks[i].text.rstrip(".")) == n for n, i in enumerate(found, 1))
    is_clean = all(_is_prose(blocks[i - 1]) and len(blocks[i + 1].text) > 3 for i in found[1:])
    is_sound = len(found) >= _FEWEST_BY_SHAPE and counts_up and is_clean
    return dict.fromkeys(found, CHAPTER) if is_sound else {}


def _by_shape(blocks: Sequence[Block]) -> dict[int, int]:
    """Short lines with no full stop, between paragraphs that have one. Capitals rank higher."""
    prose = [block for block in blocks if len(block.text) >= _SHORTEST_PROSE]
    if 3 * sum(map(_is_prose, prose)) < 2 * len(prose):  # speech, in which no line has one
        return {}
    titles = Counter(heading_key(block.text) for block in blocks if _is_bare_title(block))
    levels: dict[int, int] = {}
    for i in reversed(range(len(blocks) - 1)):
        block, after = blocks[i], blocks[i + 1]
        if not _is_bare_title(block) or titles[heading_key(block.text)] > 1:  # a speaker's name
            continue
        opens_prose = len(after.text) >= _SHORTEST_PROSE and not after.text[0].islower()
        if opens_prose or (block.text.isupper() and levels.get(i + 1) == 1):
            levels[i] = 0 if block.text.isupper() else 1
    strays = titles.total() - len(levels)
    is_sound = len(levels) >= max(_FEWEST_BY_SHAPE, strays) and 2 * min(levels) < len(blocks)
    return levels if is_sound else {}


def _is_bare_title(block: Block) -> bool:
    text = block.text
    is_short = _could_head(block) and len(text) < _SHORTEST_PROSE and text[0].isalnum()
    return is_short and is_titular(text) and not ends_sentence(text) and ": " not in text


def title_above(front: Sequence[Block], body: float) -> str:
    """The most prominent line above the first heading, or else a first line that reads as one."""
    first = max(front, key=lambda block: block.prominence, default=None)
    if first is None or not _could_head(first):
        return ""
    return first.text if first.prominence > body or _is_bare_title(first) else ""


# Which numbered lines are headings, and which belong to a list

Numbers = tuple[int, ...]
Labels = Mapping[int, HeadingLabel]
"""The label of each block that could be a heading, by the block's index, in order."""


class _LabelSequence(NamedTuple):
    """Of two that are equally long, the one with text under more of its headings is the better."""

    length: int
    over_prose: int
    last: int
    before: "_LabelSequence | None"

    @property
    def score(self) -> tuple[int, int]:
        return self.length, self.over_prose


def _numbered_levels(labels: Labels, blocks: Sequence[Block]) -> dict[int, int]:
    """The level of each heading, by its index. Fewer than two headings are none."""
    labels = _without_lists(labels)
    named = {i: label for i, label in labels.items() if label.is_named}
    levels = {i: label.level for i, label in named.items()}
    opens_with_chapter = any(label[:2] == ("chapter", (1,)) for label in list(named.values())[:1])
    outer: HeadingLabel | None = None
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


def _with_restarts(
    levels: dict[int, int], labels: Labels, blocks: Sequence[Block]
) -> dict[int, int]:
    """Where "3) Requirements" is followed by "1.0" and "2.0" in smaller type, they lie below it."""
    bare = {i: label for i, label in labels.items() if not label.is_named}
    largest = max((blocks[i].prominence for i in bare), default=0.0)
    upper = _numbered_levels({i: bare[i] for i in bare if blocks[i].prominence == largest}, blocks)
    starts = sorted({*upper, *(i for i in levels if i not in bare)})
    nested = dict(upper)
    has_restart = False
    for start, end in pairwise([*starts, len(blocks)] if upper else []):
        inner = {
            i: bare[i]
            for i in range(start, end)
            if i in bare and blocks[i].prominence < largest - 1
        }
        lower = _numbered_levels(inner, ()) if start in upper else {}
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


def _bare_levels(labels: Labels, outer: HeadingLabel | None) -> dict[int, int]:
    """Headings among the bare numbers under one named heading. "I." ranks above "A." and "1."."""
    depth = outer.level if outer else 1
    for style in ("I", "1", "A"):
        own = {i: label for i, label in labels.items() if label.style == style}
        # Stories with numbers and titles may have parts with numbers alone.
        titled = {i: label for i, label in own.items() if label.title}
        if [label.numbers for label in titled.values()] == [(n + 1,) for n in range(len(titled))]:
            own = titled if len(titled) > 2 else own
        sequence = _longest_sequence(own, outer.numbers if outer else ())
        if len(sequence) < 2 and not (sequence and outer and len(labels[sequence[0]].numbers) > 1):
            continue
        levels = {i: depth + len(labels[i].numbers) for i in sequence}
        for start, end in pairwise([*sequence, max(labels) + 1]):
            inner = {i: labels[i] for i in range(start, end) if i in labels and i not in own}
            is_annex = style == "1" and end not in own
            if inner and (style == "I" or is_annex):
                above = labels[start]._replace(level=depth if is_annex else levels[start])
                levels |= _bare_levels(inner, above)
        return levels
    return {}


def _longest_sequence(labels: Labels, outer: Numbers) -> list[int]:
    """The most labels that count up as an outline does: 1, 1.1, 1.2, 2."""
    ending_at: dict[Numbers, _LabelSequence] = {}
    ending_under: dict[Numbers, _LabelSequence] = {}
    for index, label in labels.items():
        numbers = label.numbers
        options = [ending_at.get(numbers[:n]) for n in range(1, len(numbers))]
        options += [ending_under.get(earlier) for earlier in _predecessors(numbers)]
        before = max(filter(None, options), key=lambda sequence: sequence.score, default=None)
        if before is None and numbers[-1] > 2 and not outer and len(numbers) == 1:
            continue
        length, over_prose = before.score if before else (0, 0)
        sequence = _LabelSequence(length + 1, over_prose + (index + 1 not in labels), index, before)
        _keep_longer(ending_at, numbers, sequence)
        for n in range(1, len(numbers) + 1):
            _keep_longer(ending_under, numbers[:n], sequence)
    link = max(ending_at.values(), key=lambda sequence: sequence.score, default=None)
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


def _keep_longer(
    sequences: dict[Numbers, _LabelSequence], numbers: Numbers, sequence: _LabelSequence
) -> None:
    if numbers not in sequences or sequence.score > sequences[numbers].score:
        sequences[numbers] = sequence


# Whether guessed headings form an outline. If not, the text is better divided by topic.

_SHORT = 1000  # characters: a text that needs no dividing
_LONG = 15_000  # and one that does
_FEW = 3  # numbered lines, which may count up by chance


def _is_outline(headings: Collection[int], blocks: Sequence[Block], body: float) -> bool:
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


def _skips(labels: list[HeadingLabel]) -> int:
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
