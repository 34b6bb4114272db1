"""A reader's corrections to where sections start. Each gives a new tree with the same words."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from core._errors import InputError
from core.toc._document.tree import Node, NodePath, excerpt
from core.toc._segmentation import segment
from core.toc._segmentation.units import split_units

_FURTHEST_SHIFT = 12
_WIDEST_GAP = 8  # characters of white space between two sections that were one text


class Choice(NamedTuple):
    """The section could start `shift` sentences later (or earlier, if negative), at `opening`."""

    shift: int
    opening: str


def boundary_choices(root: Node, path: NodePath) -> list[Choice]:
    """The sentences around the section's start. None, if no text comes before it."""
    if (sides := _sides(root, path)) is None:
        return []
    before, after = (_sentences(root.at(side)) for side in sides)
    shifts = range(max(1 - len(before), -_FURTHEST_SHIFT), min(len(after), _FURTHEST_SHIFT + 1))
    return [Choice(shift, (before if shift < 0 else after)[shift][1]) for shift in shifts]


def move_boundary(root: Node, path: NodePath, sentences: int) -> Node:
    """Start the section that many sentences later, or earlier if the number is negative."""
    sides = _sides(root, path)
    if sides is None:
        raise InputError("The first section starts with the text. Choose a later section.")
    before, after = (root.at(side) for side in sides)
    earlier, later = _sentences(before), _sentences(after)
    if not -len(earlier) < sentences < len(later):
        raise InputError("That would leave a section empty. Merge the two sections instead.")
    both = _joined(before, after)
    later_offset = len(both.text) - len(after.text)
    cut = earlier[sentences][0] if sentences < 0 else later_offset + later[sentences][0]
    head = excerpt(both, 0, len(both.text[:cut].rstrip()))
    tail = excerpt(both, cut, len(both.text))
    root = _changed(root, sides[0], lambda node: replace(node, **_text_of(head)))
    return _changed(root, sides[1], lambda node: replace(node, **_text_of(tail), **_place_of(tail)))


def split_section(root: Node, path: NodePath) -> Node:
    """Make two sections of one that has no subsections, where its topic changes most.

    The first keeps the title.
    """
    section = root.at(path)
    if not path or section.children or len(_sentences(section)) < 2:
        raise InputError("Choose a section that has several sentences and no subsections.")
    halves = segment(section, segments=2, depth=1).children
    return _with_siblings(root, path, 1, (replace(halves[0], title=section.title), halves[1]))


def merge_with_previous(root: Node, path: NodePath) -> Node:
    """Make one section of this one and the one before it at the same level."""
    if not path or path[-1] == 0:
        raise InputError("No section comes before this one at its level. Choose a later one.")
    previous_path = (*path[:-1], path[-1] - 1)
    previous, section = root.at(previous_path), root.at(path)
    if previous.children:
        own = (replace(section, children=()),) if section.text else ()
        merged = replace(previous, children=previous.children + own + section.children)
    else:
        merged = replace(_joined(previous, section), children=section.children)
    return _with_siblings(root, previous_path, 2, (merged,))


def _sides(root: Node, path: NodePath) -> tuple[NodePath, NodePath] | None:
    """The last node with text before the section, and the first in it."""
    with_text = [place for place, node in root.walk() if node.text.strip()]
    before = [place for place in with_text if place < path]
    within = [place for place in with_text if place[: len(path)] == path]
    return (before[-1], within[0]) if before and within else None


def _sentences(node: Node) -> list[tuple[int, str]]:
    units = split_units(node.text, node._anchors)
    return list(zip(units.starts.tolist(), units.texts, strict=True))


def _joined(first: Node, second: Node) -> Node:
    gap = (second.position or 0) - (first.position or 0) - len(first.text)
    if not (first.text and second.text):
        separator = ""
    elif 0 <= gap <= _WIDEST_GAP:
        separator = " " if gap == 1 else "\n" * gap
    else:
        separator = "\n\n"
    offset = len(first.text) + len(separator)
    anchors = tuple(anchor._replace(offset=anchor.offset + offset) for anchor in second._anchors)
    text = first.text + separator + second.text
    return replace(first, text=text, _anchors=first._anchors + anchors)


def _with_siblings(root: Node, path: NodePath, replaced: int, nodes: tuple[Node, ...]) -> Node:
    def splice(parent: Node) -> Node:
        before, after = parent.children[: path[-1]], parent.children[path[-1] + replaced :]
        return replace(parent, children=before + nodes + after)

    return _changed(root, path[:-1], splice)


def _changed(node: Node, path: NodePath, change: Callable[[Node], Node]) -> Node:
    if not path:
        return change(node)
    children = list(node.children)
    old = children[path[0]]
    children[path[0]] = new = _changed(old, path[1:], change)
    if path[0] == 0 and not node.text and _place_of(new) != _place_of(old):
        node = replace(node, **_place_of(new))
    return replace(node, children=tuple(children))


def _text_of(node: Node) -> dict[str, Any]:
    return {"text": node.text, "_anchors": node._anchors}


def _place_of(node: Node) -> dict[str, Any]:
    return {"page": node.page, "time": node.time, "position": node.position}
