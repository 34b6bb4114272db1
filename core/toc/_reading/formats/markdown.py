"""Markdown and its dialects, with maths, callouts and front matter, and Jupyter notebooks."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyromark

from core._errors import InputError
from core.toc._reading.blocks import Block, Draft, File, broken_lines, code_block, one_line
from core.toc._reading.formats.html import ELEMENTS, fragment_blocks

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_TASKLISTS
)
_INLINE = ("Emphasis", "Strong", "Strikethrough", "Link", "Image", "TableCell")
_CONTAINERS = ("BlockQuote", "Item", "FootnoteDefinition", "Table")

_FRONT_MATTER = re.compile(
    r"\s*+(?:---[ \t]*\n(?=(?:#.*\n|\n)*+[\w\"'-][^\n:]{0,40}:\s)|\+\+\+[ \t]*\n)"
    r"(?P<fields>(?:.*\n)*?)(?:---|\.\.\.|\+\+\+)[ \t]*(?:\n|$)"
)
_TITLE_FIELD = re.compile(r"^title ?[:=][ \t]*[\"']?(\w.*)", re.M | re.I)
# As Pandoc and kramdown, Nextra and Hugging Face's documentation write them.
_HEADING_ID = re.compile(r"(?:\{:? ?(?:[#.][^{}]*|-)\}|\[#[\w-]+\]|(?<=\S)\[\[[\w.-]+\]\])$")
_TAG_NAME = re.compile(r"</?([A-Za-z][A-Za-z0-9.]*)[\s/>]")
_MDX_COMMENT = re.compile(r"\{/\*(?:[^*{]|\*(?!/))*+\*/\}")
_MDX_CODE = re.compile(r"import (?:[^'\"]* from )?['\"]|export (?:const|default|function|let|\{)")
_FENCE = re.compile(r"[ \t>]*+(?:[-*+] +|\d+[.)] +)?(`{3,}+(?!.*`)|~{3,}+)")
_MATHS = re.compile(r"\$\$|\\\[|\\begin\{([a-zA-Z]+\*?)\}")
_LONGEST_MATHS = 60  # lines
_CODE_FENCE = "`" * 9  # longer than any within the code
# Jekyll, Hexo and Hugo put code between tags.
_CODE_TAG = re.compile(
    r"(\s*)\{(?:%-?|\{[<%]) *(end|/)? ?(?:highlight|code(?:block)?)\b[^{}]*\}\}?\s*$"
)
_NO_TEXT = re.compile(r"\s*(?:\{%-? *(?:end)?raw *-?%\}|\([\w:.-]+\)=)\s*$")  # or MyST's target
# Pandoc's and Quarto's "::: {.callout-tip}", Docusaurus's ":::tip Title" and MyST's "```{tip}".
_DIV = re.compile(
    r"\s*(?P<mark>:{3,}+|`{3,}+(?=\{(?:admonition|attention|caution|danger|dropdown|epigraph|error"
    r"|hint|important|margin|note|seealso|sidebar|tip|topic|warning)\}))"
    r" *(?P<kind>\{.*?\}(?!\S)|[\w.-]+)(?P<title>.*)"
)
_HOLDS_SECTIONS = re.compile(r"(?<![\w-])(?:section|cell|content-\w+|document|body)(?![\w-])")


def read(file: File) -> Draft:
    title, text = "", file.text
    if front := _FRONT_MATTER.match(text):
        field = _TITLE_FIELD.search(front["fields"])
        title, text = field[1].rstrip().rstrip("\"'") if field else "", text[front.end() :]
    text = re.sub(r"(?m)^(#{1,6})\xa0", r"\1 ", text)  # some keyboards slip in a no-break space
    text = "\n".join(_with_maths_fenced(_without_divs(text.split("\n"))))
    return Draft(list(_blocks(text, file.name)), title)


def events(text: str) -> Iterator[tuple[str, str, Any]]:
    """Each event's kind, the tag that it starts or ends, and its text or the tag's details."""
    for event in pyromark.events(text, options=_OPTIONS):
        kind, value = _entry(event)
        yield (kind, *_entry(value)) if kind in ("Start", "End") else (kind, "", value)


def _entry(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _fence_after(line: str, fence: str) -> str:
    """The fence that is open below this line, if any."""
    if not (mark := _FENCE.match(line)):
        return fence
    closes = fence and mark[1].startswith(fence) and not line[mark.end() :].strip()
    return "" if closes else fence or mark[1]


def _without_divs(lines: list[str]) -> list[str]:
    """A heading in a callout or a tab is its caption, and no section. Tagged code is fenced."""
    lines, fence = list(lines), ""
    opened, headings = list[tuple[int, re.Match[str]]](), list[int]()
    for index, line in enumerate(lines):
        bare = line.strip()
        if (tag := _CODE_TAG.match(line)) and fence == (_CODE_FENCE if tag[2] else ""):
            lines[index], fence = tag[1] + _CODE_FENCE, "" if tag[2] else _CODE_FENCE
        elif _NO_TEXT.match(line) and fence in ("", _CODE_FENCE):
            lines[index] = ""
        elif fence:
            fence = _fence_after(line, fence)
        elif div := _DIV.match(line):
            opened.append((index, div))
        elif opened and _closes(bare, opened[-1][1]["mark"]):
            start, div = opened.pop()
            named = re.search(r"""\btitle=(["'])(.*?)\1""", div["kind"])
            title = named[2] if named else div["title"].strip(" :[]")
            lines[start], lines[index] = f"\n{title}\n", ""
            while re.match(r"\s*:[\w-]+:(?: |$)", lines[start := start + 1]):  # MyST's options
                lines[start] = ""
            while headings and headings[-1] >= start and not _HOLDS_SECTIONS.search(div["kind"]):
                lines[headings[-1]] = f"> {lines[headings[-1]]}"
                headings.pop()
        else:
            fence = _fence_after(line, fence)
            headings += [index] * bool(re.match(r"#{1,6} ", bare))
    return "\n".join(lines).split("\n")


def _closes(line: str, mark: str) -> bool:
    return not line.strip(mark[0]) and len(line) >= (3 if mark[0] == ":" else len(mark))


def _with_maths_fenced(lines: list[str]) -> Iterator[str]:
    """A formula's "=" or "-" on a line of its own would underline a heading.

    An MDX comment in a heading, which gives its id, goes here too: its stars would be emphasis.
    """
    fence, index = "", 0
    while index < len(lines):
        line, end = lines[index], None
        if not (fence := _fence_after(line, fence)):
            end = _maths_end(lines, index)
        if end is None:
            yield _MDX_COMMENT.sub("", line) if line.startswith("#") and not fence else line
            index += 1
            continue
        indent = line[: len(line) - len(line.lstrip())]
        formula = [part.strip() for part in lines[index : end + 1]]
        before, after = "", ""
        if not _MATHS.match(formula[0]):
            before, formula[0] = formula[0][:-2], "$$"
        if formula[-1].startswith("$$"):
            after, formula[-1] = formula[-1][2:].strip(), "$$"
        yield from (indent + part for part in (before, _CODE_FENCE, *formula, _CODE_FENCE, after))
        index = end + 1


def _maths_end(lines: list[str], start: int) -> int | None:
    """The last line of the display maths that opens on this one, if any does."""
    line = lines[start].strip()
    opening = _MATHS.match(line)
    is_code = lines[start].startswith(("    ", "\t"))
    if is_code or not (opening or line.endswith(" $$")) or line.startswith(("#", ">")):
        return None
    closing = "$$" if not opening or opening[0] == "$$" else "\\]"
    closing = f"\\end{{{opening[1]}}}" if opening and opening[1] else closing
    if line.count(closing) > (closing == "$$"):
        return None
    for index in range(start + 1, min(start + _LONGEST_MATHS, len(lines))):
        if closing in lines[index]:
            return index
        is_blank = not lines[index].strip() and line not in ("$$", "\\[")
        if is_blank or lines[index].startswith(("# ", "##", "```")):
            break
    return None


def _blocks(text: str, name: str) -> Iterator[Block]:
    is_mdx = name.lower().endswith(".mdx")
    pieces: list[str] = []
    depth = in_image = 0
    for kind, tag, value in events(text):
        step = 1 if kind == "Start" else -1
        if not tag:
            pieces.append("" if in_image else _inline_text(kind, value, is_mdx))
        elif tag in _INLINE:
            in_image += step * (tag == "Image")
            pieces.append(" " if tag == "TableCell" else "")
        else:
            own, set_off = "".join(pieces), depth > 0
            pieces.clear()
            depth += step * (tag in _CONTAINERS)
            if kind == "End" and tag == "CodeBlock":
                yield code_block(own)
            elif kind == "End" and tag == "HtmlBlock":
                yield from fragment_blocks(own, name)
            elif own and not (is_mdx and _MDX_CODE.match(own)):
                own = _MDX_COMMENT.sub("", own) if is_mdx else own
                if kind == "End" and tag == "Heading":
                    title = _HEADING_ID.sub("", one_line(own)).rstrip()
                    yield Block(title, level=None if depth else int(value[1]), set_off=set_off)
                else:
                    yield Block(one_line(own), lines=broken_lines(own), set_off=set_off)


def _inline_text(kind: str, value: Any, is_mdx: bool) -> str:
    if kind in ("SoftBreak", "HardBreak"):
        return "\n"
    if kind == "InlineHtml" and (tag := _TAG_NAME.match(value)):
        if tag[1].lower() not in ELEMENTS and not is_mdx:
            return str(value)  # the author meant Vec<T>, not an element
        return "\n" if tag[1].lower() == "br" else ""
    return str(value) if kind in ("Text", "Code", "Html") else ""


def read_notebook(file: File) -> Draft:
    """As the Markdown of its cells, with the code between."""
    try:
        cells = [(c["cell_type"], "".join(c["source"])) for c in json.loads(file.text)["cells"]]
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{file.name} is damaged, or a notebook from before 2015. Save it again in Jupyter."
        ) from error
    # Quarto has its front matter in a raw cell, which is the first.
    parts = (
        source
        if kind == "markdown" or (kind == "raw" and not place)
        else f"{_CODE_FENCE}\n{source}\n{_CODE_FENCE}"
        for place, (kind, source) in enumerate(cells)
    )
    return read(replace(file, text="\n\n".join(parts).replace("\r\n", "\n")))
