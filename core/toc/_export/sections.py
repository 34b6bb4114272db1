"""What every export shows of a section: a title on one line, and its paragraphs."""

import re
from textwrap import dedent
from typing import NamedTuple

from core.toc._document.tree import Node, NodePath, is_code, section_number

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")


class Paragraph(NamedTuple):
    text: str
    is_code: bool


def title_of(path: NodePath, node: Node) -> str:
    """The title, or the section's number where it has none."""
    title = " ".join(_CONTROL.sub("", node.title).split())
    if any(map(str.isalnum, title)):
        return title
    return f"Section {section_number(path)} {title}".rstrip() if path else "Contents"


def paragraphs_of(node: Node) -> list[Paragraph]:
    texts = (text.strip("\n") for text in re.split(r"\n[^\S\n]*\n", _CONTROL.sub("", node.text)))
    return [
        Paragraph(dedent(text), True) if is_code(text) else Paragraph(_tidy(text), False)
        for text in texts
        if text.strip()
    ]


def _tidy(prose: str) -> str:
    return "\n".join(" ".join(line.split()) for line in prose.splitlines() if line.strip())
