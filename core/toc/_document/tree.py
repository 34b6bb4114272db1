"""A document as a tree of sections."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from html import escape
from operator import attrgetter
from textwrap import dedent
from typing import Any, NamedTuple

NodePath = tuple[int, ...]
"""The child to take at each level, from the root, whose path is `()`."""

CODE_INDENT = "    "
SECONDS_A_WORD = 0.4  # the pace of speech, where a transcript gives no end
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


class Anchor(NamedTuple):
    """From `offset` on, a node's own text is on this page, or spoken at this time, by them.

    It is `set_off` in a list, a quotation or a table.
    """

    offset: int
    page: int | None = None
    time: float | None = None
    end_time: float | None = None
    speaker: str | None = None
    set_off: bool = False


class Turn(NamedTuple):
    """From `offset` on, a node's own text is this speaker's, or with None an unknown one's."""

    offset: int
    speaker: str | None
    time: float | None


class Paragraph(NamedTuple):
    text: str
    is_code: bool
    speaker: str | None = None


@dataclass(frozen=True, repr=False)
class Node:
    """A section, or at the root a whole document.

    `text` is the node's own text, before its first child, with a blank line between paragraphs
    and with code indented by four spaces. Where the source has them, `page` (from 1), `time`
    (seconds) and `position` (characters into the document's text) say where the section starts.
    Only a root has `warnings`.
    """

    title: str = ""
    text: str = ""
    children: tuple["Node", ...] = ()
    page: int | None = None
    time: float | None = None
    position: int | None = None
    warnings: tuple[str, ...] = field(default=(), compare=False)
    _anchors: tuple[Anchor, ...] = field(default=(), compare=False)

    @property
    def place(self) -> str:
        """Where a reader finds the section: its time or its page, or nothing."""
        if self.time is not None:
            return clock(self.time)
        return "" if self.page is None else f"p. {self.page}"

    def walk(self) -> Iterator[tuple[NodePath, "Node"]]:
        """This node and all below it, in reading order, each with its path."""
        yield (), self
        for index, child in enumerate(self.children):
            for path, node in child.walk():
                yield (index, *path), node

    def at(self, path: NodePath) -> "Node":
        node = self
        for index in path:
            node = node.children[index]
        return node

    def full_text(self) -> str:
        """The text of this node and all below it, without their titles."""
        return "\n\n".join(node.text for _, node in self.walk() if node.text)

    def paragraphs(self) -> list[Paragraph]:
        """The node's own text, tidied for showing. One that opens a turn names its speaker."""
        starts = [Turn(0, None, None), *turns(self)]
        found: list[Paragraph] = []
        for turn, end in zip(starts, [*(turn.offset for turn in starts[1:]), None], strict=True):
            blocks = _BLANK_LINE.split(_CONTROL.sub("", self.text[turn.offset : end]))
            speaker = " ".join(_CONTROL.sub("", turn.speaker or "").split()) or None
            found += (
                Paragraph(dedent(block), True)
                if is_code(block)
                else Paragraph(_tidy(block), False, None if index else speaker)
                for index, block in enumerate(b.strip("\n") for b in blocks if b.strip())
            )
        return found

    def with_titles(self, titles: Mapping[NodePath, str]) -> "Node":
        """A copy in which the nodes at the given paths have new titles."""

        def retitle(node: Node, path: NodePath) -> Node:
            children = tuple(retitle(child, (*path, i)) for i, child in enumerate(node.children))
            return replace(node, title=titles.get(path, node.title), children=children)

        return retitle(self, ())

    def to_dict(self) -> dict[str, Any]:
        """The node JSON."""
        places = {"page": self.page, "time": self.time, "position": self.position}
        return {
            "title": self.title,
            "text": self.text,
            **{name: value for name, value in places.items() if value is not None},
            **({"turns": [turn._asdict() for turn in own]} if (own := turns(self)) else {}),
            "children": [child.to_dict() for child in self.children],
        }

    def __repr__(self) -> str:
        return f"<Node {self.title!r} with {sum(1 for _ in self.walk()) - 1:,} sections>"

    def _repr_html_(self) -> str:
        place = f" <small>{self.place}</small>" if self.place else ""
        items = "".join(f"<li>{child._repr_html_()}</li>" for child in self.children)
        # Jupyter's MathJax would otherwise read two dollar signs as maths.
        title = f'<span class="tex2jax_ignore mathjax_ignore">{escape(self.title or "…")}</span>'
        return title + place + (f"<ol>{items}</ol>" if items else "")


def turns(node: Node) -> list[Turn]:
    """Each change of speaker in the node's own text."""
    found: list[Turn] = []
    for anchor in {anchor.offset: anchor for anchor in node._anchors}.values():
        if anchor.speaker != (found[-1].speaker if found else None):
            found.append(Turn(anchor.offset, anchor.speaker, anchor.time))
    return found


def excerpt(node: Node, start: int, end: int) -> Node:
    """An untitled section for `node.text[start:end]` that keeps its place in the source."""
    offset = attrgetter("offset")
    first = max(bisect_right(node._anchors, start, key=offset) - 1, 0)
    last = max(bisect_left(node._anchors, end, key=offset), first + 1)
    within = (anchor for anchor in node._anchors[first:last] if anchor.offset < max(end, start + 1))
    anchors = tuple(a._replace(offset=max(a.offset - start, 0)) for a in within)
    place = anchors[0] if anchors and not anchors[0].offset else node
    return Node(
        text=node.text[start:end],
        page=place.page,
        time=place.time,
        position=(node.position or 0) + start,
        _anchors=anchors,
    )


def flattened(root: Node, *, titles: bool) -> Node:
    """All the text in the root, with its pages and times; with `titles`, the sections' too."""
    pieces: list[str] = []
    anchors: list[Anchor] = []
    offset = 0
    for path, node in root.walk():
        title = node.title if titles and path else ""
        if text := "\n\n".join(filter(None, [title, node.text])):
            if anchors or node.page is not None or node.time is not None:
                anchors.append(Anchor(offset, node.page, node.time))
            start = offset + len(text) - len(node.text)
            anchors += (anchor._replace(offset=start + anchor.offset) for anchor in node._anchors)
            pieces.append(text)
            offset += len(text) + 2
    return replace(root, text="\n\n".join(pieces), children=(), _anchors=tuple(anchors))


def is_code(paragraph: str) -> bool:
    return all(line.startswith(CODE_INDENT) for line in paragraph.split("\n"))


def _tidy(prose: str) -> str:
    return "\n".join(" ".join(line.split()) for line in prose.splitlines() if line.strip())


def section_number(path: NodePath) -> str:
    """As a reader counts: `(1, 0)` is "2.1"."""
    return ".".join(str(index + 1) for index in path)


def title_of(path: NodePath, node: Node) -> str:
    """The title, or the section's number where it has none."""
    title = " ".join(_CONTROL.sub("", node.title).split())
    if any(map(str.isalnum, title)):
        return title
    return f"Section {section_number(path)} {title}".rstrip() if path else "Contents"


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
