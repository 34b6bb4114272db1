"""The node JSON."""

from core.toc._document.node_json import parse_nodes
from core.toc._document.tree import Node, flattened
from core.toc._reading.blocks import File


def read(file: File) -> Node:
    tree = parse_nodes(file.text, file.name)
    return tree if file.headings else flattened(tree, titles=True)
