"""One way in for documents."""

from pathlib import PurePath

from core._files import Source, name_of, read_source
from core.text.decoding import decode
from core.toc._node_json import parse_nodes
from core.toc._reading.html import read_html
from core.toc._reading.markdown import read_markdown
from core.toc._reading.outline import build_tree
from core.toc._reading.plain import read_verbatim
from core.toc._tree import Node

SUFFIXES = (".md", ".txt", ".json", ".html")


def read(
    source: Source, *, name: str | None = None, encoding: str | None = None, headings: bool = True
) -> Node:
    source = source[0] if isinstance(source, list) else source
    name = name_of(source, name)
    text, _ = decode(read_source(source, name), name, encoding)
    suffix = PurePath(name).suffix.lower()
    if suffix == ".json":
        return parse_nodes(text, name)
    reader = {".md": read_markdown, ".html": read_html}.get(suffix)
    return build_tree(reader(text, name) if reader else read_verbatim(text), name, headings)
