"""Markdown, with tables and front matter."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from core.toc._reading.blocks import Block, Draft, File, code_block, one_line
from core.toc._reading.formats.html import ELEMENTS, fragment_blocks

_FRONT_MATTER = re.compile(
    r"\s*(?:---[ \t]*\n(?=(?:#.*\n|\n)*[\w\"'-][^\n:]{0,40}:\s)|\+\+\+[ \t]*\n)"
    r"(?P<fields>(?:.*\n)*?)(?:---|\.\.\.|\+\+\+)[ \t]*(?:\n|$)"
)
_TITLE_FIELD = re.compile(r"^title\s*[:=][ \t]*[\"']?(\w.*?)[\"']?[ \t]*$", re.M | re.I)
_HEADING_ATTRIBUTES = re.compile(r"\{:? ?(?:[#.][^{}]*|-)\}$")
_TAG_NAME = re.compile(r"</?([A-Za-z][A-Za-z0-9]*)[\s/>]")


def read(file: File) -> Draft:
    text, name = file.text, file.name
    title = ""
    if front := _FRONT_MATTER.match(text):
        field = _TITLE_FIELD.search(front["fields"])
        title, text = field[1] if field else "", text[front.end() :]
    text = re.sub(r"(?m)^(#{1,6})\xa0", r"\1 ", text)  # some keyboards slip in a no-break space
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    return Draft(list(_blocks(parser.parse(text), name)), title)


def _blocks(tokens: Sequence[Token], name: str) -> Iterator[Block]:
    cells: list[str] = []
    for before, token in zip([Token("", "", 0), *tokens], tokens, strict=False):
        if token.type in ("fence", "code_block"):
            yield code_block(token.content)
        elif token.type == "html_block":
            yield from fragment_blocks(token.content, name)
        elif token.type == "tr_close":
            yield Block(one_line(" ".join(cells)))
            cells.clear()
        elif token.type == "inline":
            text = one_line("".join(map(_inline_text, token.children or ())))
            if before.type in ("th_open", "td_open"):
                cells.append(text)
            elif before.type == "heading_open" and before.level == 0:  # not in a quote or a list
                yield Block(_HEADING_ATTRIBUTES.sub("", text).rstrip(), level=int(before.tag[1]))
            else:
                yield Block(text)


def _inline_text(token: Token) -> str:
    if token.type in ("softbreak", "hardbreak"):
        return " "
    if token.type == "html_inline" and (tag := _TAG_NAME.match(token.content)):
        if tag[1].lower() not in ELEMENTS:
            return token.content  # the author meant Vec<T>, not an element
        return " " if tag[1].lower() == "br" else ""
    return token.content if token.type in ("text", "code_inline") else ""
