"""One HTML file with the contents beside the text. It loads nothing and runs nothing."""

from importlib.resources import files

from jinja2 import Environment

from core.toc._document.tree import Node
from core.toc._export.sections import title_of


def reader_page(document: Node) -> str:
    source = files(__package__).joinpath("reader.html.jinja").read_text(encoding="utf-8")
    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
        source
    )
    return template.render(document=document, title_of=title_of)
