"""Headings that a format does not mark: found by numbering, then by type, then by their shape."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from core.toc._reading.blocks import Block, Draft
from core.toc._reading.numbered_headings import numbered_levels
from core.toc._reading.numbering import CHAPTER, Label, find_label, title_key
from core.toc._reading.printed_contents import has_leader, is_contents_title
from core.toc._tree import is_code

_USUAL_TITLES = re.compile(
    r"abstract|preface|foreword|prologue|introduction|(executive )?summary|conclusions?|epilogue"
    r"|afterword|acknowledge?ments?|references|bibliography|glossary|appendix|index"
    r"|bibliographical notes?"
)
_LONGEST_HEADING = 160  # characters
_SHORTEST_PROSE = 80
_MOST_TYPE_LEVELS = 4
_FEWEST_BY_SHAPE = 3


class _Typeset(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def prominence(self) -> float: ...


def ends_sentence(text: str, marks: str = ".!?:…。！？") -> bool:
    return text.rstrip("\"'”’»)]_* \t").endswith(tuple(marks))


def with_inferred_headings(draft: Draft, name: str) -> Draft:
    """The draft as it is if it marks any heading below its title."""
    marked = [i for i, block in enumerate(draft.blocks) if block.level is not None and block.text]
    if len(marked) > 1:
        return draft
    blocks = _with_labels_joined([block for block in draft.blocks if block.text])
    body = body_prominence(blocks)
    levels, warnings = _by_numbering(blocks, body) or _by_type(blocks, body), draft.warnings
    if not levels and not marked and (levels := _by_shape(blocks)):
        warnings = [*warnings, f"{name} marks no headings, so its short lines were taken for them."]
    if not levels:
        return draft
    above_all = min(levels.values()) - 1
    blocks = [
        replace(block, level=levels.get(i) if block.level is None else levels.get(i, above_all))
        for i, block in enumerate(blocks)
    ]
    return Draft(blocks, draft.title or title_above(blocks[: min(levels)], body), warnings)


def _with_labels_joined(blocks: list[Block]) -> list[Block]:
    """ "Chapter 2" on one line and its title on the next are one heading."""
    joined: list[Block] = []
    for block in blocks:
        label = find_label(joined[-1].text) if joined else None
        is_title = _could_head(block) and _is_titular(block.text) and not find_label(block.text)
        if label and not label.title and is_title and (label.is_named or label.style == "I"):
            text = f"{joined[-1].text.rstrip('.:')}. {block.text}"
            prominence = max(block.prominence, joined[-1].prominence)
            joined[-1] = replace(joined[-1], text=text, prominence=prominence)
        else:
            joined.append(block)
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


def _is_titular(title: str) -> bool:
    """Whether the words read as a title rather than as a sentence, or the start of one."""
    words = title.split()
    if not any(map(str.isalpha, title)) or title[0].islower() or title.endswith(":"):
        return False
    if title[0] in "\"'“‘«—" and ends_sentence(title):
        return False
    if all(not word[0].islower() for word in words if len(word) > 4) and len(words) > 1:
        return title.isupper() or not ends_sentence(title, ".!") or words[-1][0].isupper()
    return len(words) <= 12 and (len(words) == 1 or not ends_sentence(title, ".!。"))


def _label(block: Block, body: float) -> Label | None:
    label = find_label(block.text) if _could_head(block) else None
    if label is None or block.prominence < body:
        return None
    if not label.title:
        return label if label.is_named or label.style == "I" else None
    is_set_apart = block.prominence > body and any(map(str.isalpha, label.title))
    is_punctuated = label.is_named and ends_sentence(block.text.removesuffix(label.title), ".:-–—")
    return label if is_set_apart or is_punctuated or _is_titular(label.title) else None


def _by_numbering(blocks: Sequence[Block], body: float) -> dict[int, int]:
    labels = {i: label for i, block in enumerate(blocks) if (label := _label(block, body))}
    prominent = {i: label for i, label in labels.items() if blocks[i].prominence > body}
    levels = numbered_levels(prominent, blocks)
    if not levels and not _by_type(blocks, body):  # else the numbers in plain type are a list's
        levels = numbered_levels(labels, blocks)
    if not levels:
        return {}
    # "Preface" has no number, but it has a chapter's type, or a name that only a heading has.
    by_type = {blocks[i].prominence: levels[i] for i in sorted(levels, key=lambda i: -levels[i])}
    top = max(CHAPTER, min(levels.values()))
    for i, block in enumerate(blocks):
        if i in levels or not _could_head(block) or not _heads_prose(blocks, i, body):
            continue
        if block.prominence > body + 0.5 and block.prominence in by_type:
            levels[i] = by_type[block.prominence]
        elif _is_usual_title(block.text) and (block.prominence > body or not prominent):
            levels[i] = top
    return levels


def _is_usual_title(text: str) -> bool:
    return not text.islower() and _USUAL_TITLES.fullmatch(text.lower().rstrip(".")) is not None


def _heads_prose(blocks: Sequence[Block], index: int, body: float) -> bool:
    """Whether text in the body's type follows before the next line as prominent as this one."""
    own = blocks[index].prominence
    for block in blocks[index + 1 : index + 6]:
        if block.prominence >= own > body or has_leader(block.text):
            return False
        if block.prominence <= body and (len(block.text) >= _SHORTEST_PROSE or _is_prose(block)):
            return True
    return False


def _is_prose(block: Block) -> bool:
    return ends_sentence(block.text) and " " in block.text


def _by_type(blocks: Sequence[Block], body: float) -> dict[int, int]:
    found = [
        i
        for i, block in enumerate(blocks)
        if block.prominence > body
        and _could_head(block)
        and sum(map(str.isalpha, block.text)) > 1
        and (block.prominence > body + 1 or _is_titular(block.text))
        and _heads_prose(blocks, i, body)
    ]
    titles = Counter(blocks[i].text for i in found)
    # A bold "Note" that keeps coming back is a label, and a size that is used once is the title's.
    found = [i for i in found if titles[blocks[i].text] < 3 or blocks[i].prominence > body + 1]
    uses = Counter(blocks[i].prominence for i in found)
    largest = max((size for size in uses if uses[size] > 1), default=0.0)
    sizes = sorted((size for size in uses if size <= largest), reverse=True)[:_MOST_TYPE_LEVELS]
    return {i: sizes.index(blocks[i].prominence) for i in found if blocks[i].prominence in sizes}


def _by_shape(blocks: Sequence[Block]) -> dict[int, int]:
    """Short lines with no full stop, between paragraphs that have one. Capitals rank higher."""
    prose = [block for block in blocks if len(block.text) >= _SHORTEST_PROSE]
    if 3 * sum(map(_is_prose, prose)) < 2 * len(prose):  # speech, in which no line has one
        return {}
    titles = Counter(title_key(block.text) for block in blocks if _is_bare_title(block))
    levels: dict[int, int] = {}
    for i in reversed(range(len(blocks) - 1)):
        block, after = blocks[i], blocks[i + 1]
        if not _is_bare_title(block) or titles[title_key(block.text)] > 1:  # a speaker's name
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
    return is_short and _is_titular(text) and not ends_sentence(text) and ": " not in text


def title_above(front: Sequence[Block], body: float) -> str:
    """The most prominent line above the first heading, or else a first line that reads as one."""
    first = max(front, key=lambda block: block.prominence, default=None)
    if first is None or not _could_head(first) or is_contents_title(first.text):
        return ""
    return first.text if first.prominence > body or _is_bare_title(first) else ""
