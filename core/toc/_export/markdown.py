"""Markdown exports."""

import re
from collections import Counter

import regex

from core.text.escaping import escape_markdown
from core.toc._document.tree import Node, NodePath, Paragraph
from core.toc._export.sections import title_of

_DEEPEST_HEADING = 6
_NOT_IN_ANCHORS = regex.compile(r"[^\p{Alphabetic}\p{M}\p{Nd}\p{Pc} -]")  # so ² and ½ go


def outline(document: Node) -> str:
    return _joined([_heading((), document), _contents(document, {})])


def linked_contents(document: Node) -> str:
    heading, *text = _parts(document)
    return _joined([heading, _contents(document, _anchors(document)), "---", *text])


def headed_text(document: Node) -> str:
    return _joined(_parts(document)[0 if document.title else 1 :])


def _joined(parts: list[str]) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def _contents(document: Node, anchors: dict[NodePath, str]) -> str:
    lines = []
    for path, node in list(document.walk())[1:]:
        title, place = escape_markdown(title_of(path, node)), node.place
        entry = f"[{title}](#{anchors[path]})" if anchors else title
        lines.append("  " * (len(path) - 1) + f"- {entry}" + (f" ({place})" if place else ""))
    return "\n".join(lines)


def _anchors(document: Node) -> dict[NodePath, str]:
    """The ids that GitHub gives to headings. Most other viewers follow it."""
    anchors: dict[str, NodePath] = {}
    repeats: Counter[str] = Counter()
    for path, node in document.walk():
        anchor = stem = _NOT_IN_ANCHORS.sub("", title_of(path, node).lower()).replace(" ", "-")
        while anchor in anchors:
            repeats[stem] += 1
            anchor = f"{stem}-{repeats[stem]}"
        anchors[anchor] = path
    return {path: anchor for anchor, path in anchors.items()}


def _parts(document: Node) -> list[str]:
    return [
        part
        for path, node in document.walk()
        for part in (_heading(path, node), *map(_paragraph, node.paragraphs()))
    ]


def _heading(path: NodePath, node: Node) -> str:
    return f"{'#' * min(len(path) + 1, _DEEPEST_HEADING)} {escape_markdown(title_of(path, node))}"


def _paragraph(paragraph: Paragraph) -> str:
    if not paragraph.is_code:
        speaker = f"**{escape_markdown(paragraph.speaker)}:** " if paragraph.speaker else ""
        return speaker + escape_markdown(paragraph.text)
    fence = "```" + max(re.findall("`+", paragraph.text), key=len, default="")
    return f"{fence}\n{paragraph.text}\n{fence}"
