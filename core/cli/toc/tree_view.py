"""How the `toc` commands print a tree."""

from typing import TYPE_CHECKING

from rich.console import Console
from rich.tree import Tree

from core.cli.output import plain

if TYPE_CHECKING:
    from rich.text import Text

    from core.toc import Node

_OPENING_WORDS = 8


def print_tree(root: "Node") -> None:
    branches: dict[tuple[int, ...], Tree] = {}
    for path, node in root.walk():
        label = _label(node)
        branches[path] = branches[path[:-1]].add(label) if path else Tree(label)
    Console().print(branches[()])


def _label(node: "Node") -> "Text":
    words = node.full_text().split()
    title = node.title or " ".join([*words[:_OPENING_WORDS], "…"])
    details = ", ".join(filter(None, [node.place, f"{len(words):,} words"]))
    return plain(title).append(f"  {details}", style="dim")
