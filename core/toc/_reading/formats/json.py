"""The node JSON."""

from core.toc._node_json import parse_nodes
from core.toc._reading.blocks import File
from core.toc._tree import Node, flattened


def read(file: File) -> Node:
    tree = parse_nodes(file.text, file.name)
    return tree if file.headings else flattened(tree, titles=True)
