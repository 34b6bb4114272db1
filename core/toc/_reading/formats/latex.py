"""LaTeX: sections are found here, and pylatexenc turns what lies between them into text."""

import logging
import re
from collections.abc import Iterator
from typing import NamedTuple

from pylatexenc.latex2text import LatexNodes2Text
from pylatexenc.latexwalker import get_default_latex_context_db

from core.toc._reading.blocks import Block, Draft, File, code_block, one_line, unopened

_LEVELS = (
    *("part", "chapter", "section", "subsection", "subsubsection"),
    *("frametitle", "paragraph", "subparagraph"),
)
_RESERVED = (*_LEVELS, "title", "maketitle", "begin", "end", "item", "input", "include")
_OPTIONS = r"\*?\s*(?:\[[^\[\]]*\]\s*)*"
_HEADING = re.compile(rf"\\({'|'.join(_LEVELS)}){_OPTIONS}(?=\{{)")
_TITLE = re.compile(rf"\\title{_OPTIONS}(?=\{{)")
# One pass, as a comment may hide the start of a listing and a listing may hold a percent sign.
_LITERAL = re.compile(
    r"\\begin\{(?P<kind>[vV]erbatim\*?|lstlisting|minted|alltt|comment)\}(?:\[.*?\])?(?:\{\w+\})?"
    r"(?P<code>(?s:.*?))(?:\\end\{(?P=kind)\}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^\w\s{\[])(?P<inline>.*?)(?P=mark)"
    r"|\\url\{(?P<url>[^{}]*)\}|(?P<link>\\href\{[^{}]*\})"
    r"|(?P<escape>\\[\\%])|%.*(?:\n[ \t]*(?=\S))?"
)
# No match runs past the next opening, so that many which never close cost no more than one.
_NOT_PROSE = re.compile(
    r"\\begin\{((?:equation|align|eqnarray|gather|multline|displaymath|tikzpicture|picture"
    r"|thebibliography|titlepage)\*?)\}(?:(?!\\begin\{\1\}).)*?\\end\{\1\}"
    r"|(?<!\\)\\\[(?:(?!(?<!\\)\\\[).)*?\\\]|\$\$.*?\$\$|\\iffalse\b(?:(?!\\iffalse).)*?\\fi\b",
    re.DOTALL,
)
_SILENT = re.compile(
    r"\\(?:[A-Za-z]*(?:label|ref|cite[a-z]*|index|import)|includegraphics|input|include|title|author"
    r"|date|[vh]space|set(?:length|counter)|addcontentsline|mark(?:both|right)|(?:this)?pagestyle"
    r"|bibliography(?:style)?|usepackage|documentclass|(?:re)?newenvironment|newtheorem)"
    rf"{_OPTIONS}(?=\{{)"
)
# Commands of which only the last argument is text.
_NOT_SHOWN = re.compile(
    r"\\(?:hyper(?:link|target)|(?:text)?color|foreignlanguage)\{[^{}]*\}|\\hyperref\[[^\[\]]*\]"
)
_INCLUDE = re.compile(r"\\(?:input|include|subfile)\s*\{([^{}]*)\}")
_FRAME = re.compile(rf"\\begin\{{frame\}}{_OPTIONS}(?=\{{)")
_SET_OFF = re.compile(r"\\(begin|end)\{(?:itemize|enumerate|description|quot(?:e|ation)|verse)\}")
_LISTING = re.compile("\0(\\d+)\0")
_GRAMMAR = get_default_latex_context_db()  # else it is built anew for each paragraph
_SIGNS = {"LaTeX": "LaTeX", "TeX": "TeX", "textless": "<", "textgreater": ">", "textbar": "|"}

logging.getLogger("pylatexenc").addHandler(logging.NullHandler())  # it remarks on odd macros


def read(file: File) -> Draft:
    text, name = file.text, file.name
    listings: list[str] = []
    source = _expanded(_LITERAL.sub(lambda match: _literal(match, listings), text), _RESERVED)
    converter = LatexNodes2Text()
    declared = _TITLE.search(source)
    title = source[declared.end() : _group_end(source, declared.end())] if declared else ""
    body = source.split(r"\begin{document}", 1)[-1].split(r"\end{document}")[0]
    warnings = unopened(_INCLUDE.findall(body), name)
    body = _FRAME.sub(r"\n\n\\frametitle", body)
    blocks = _blocks(_NOT_PROSE.sub(" ", body), listings, converter)
    return Draft(list(blocks), one_line(_text(title, converter)), warnings)


def _literal(match: re.Match[str], listings: list[str]) -> str:
    """What stands for a comment, or for text that is not LaTeX, while the rest is parsed."""
    if match["kind"] and match["kind"] != "comment":
        listings.append(match["code"])
        return f"\0{len(listings) - 1}\0"
    if inline := match["inline"] or match["url"]:
        return re.sub(r"[{}%$&#_]", r"\\\g<0>", inline.replace("\\", ""))
    return match["escape"] or ""


def _blocks(body: str, listings: list[str], converter: LatexNodes2Text) -> Iterator[Block]:
    start = 0
    while True:
        depth = 0
        heading = _HEADING.search(body, start)
        pieces = _LISTING.split(body[start : heading.start() if heading else None])
        for index, piece in enumerate(pieces):
            if index % 2:
                yield code_block(listings[int(piece)])
            else:
                for part in re.split(r"\n\s*\n|(?=\\item\b)", piece):
                    set_off = depth > 0 or _SET_OFF.match(part.lstrip()) is not None
                    yield Block(one_line(_text(part, converter)), set_off=set_off)
                    depth += sum(1 if edge == "begin" else -1 for edge in _SET_OFF.findall(part))
        if heading is None:
            return
        start = _group_end(body, heading.end())
        title = one_line(_text(body[heading.end() : start], converter, in_title=True))
        yield Block(title.rstrip(".:"), level=_LEVELS.index(heading[1]))


def _text(source: str, converter: LatexNodes2Text, in_title: bool = False) -> str:
    source = _without(_SILENT, _NOT_SHOWN.sub("", source))
    source = re.sub(r"\\texorpdfstring(\{(?:[^{}]|\{[^{}]*\})*\})\{[^{}]*\}", r"\1", source)
    source = re.sub(r"\\(?:maketitle|today)\b|\\item\b\s*(?!\[)", "", source)
    source = re.sub(rf"\\caption(?![A-Za-z]){_OPTIONS}", " ", source)
    source = re.sub(rf"\\({'|'.join(_SIGNS)})\b", lambda sign: f"{{{_SIGNS[sign[1]]}}}", source)
    if in_title:
        source = _without(re.compile(r"\\(?:footnote|thanks)(?=\{)"), source)
    if not re.search(r"[\\{}$~`'&]|--", source):
        return source
    try:
        return str(converter.latex_to_text(source, latex_context=_GRAMMAR))
    except (IndexError, KeyError, TypeError, AttributeError, ValueError):  # a macro lacks arguments
        return re.sub(r"\\[A-Za-z]+|[{}$]", " ", source)


def _without(command: re.Pattern[str], source: str) -> str:
    """Remove each use of `command`, with its arguments."""
    kept, start = [], 0
    while use := command.search(source, start):
        kept.append(source[start : use.start()])
        start = use.end()
        while source.startswith("{", start):
            start = _group_end(source, start)
    return "".join([*kept, source[start:]])


# The document's own simple macros: those that put their arguments into a text

_DEFINITION = re.compile(
    r"\\(?:(?:(?:re)?new|provide|DeclareRobust)[cC]ommand\*?|g?def)\s*+\{?\s*+\\([A-Za-z@]+)\s*+\}?\s*+"
    r"(?:\[(?P<count>\d)\]\s*+(?:\[(?P<default>[^\[\]]*)\])?|(?P<listed>(?:#\d)*+))\s*+(?=\{)"
)
_PROGRAMMING = re.compile(
    r"\\(?:\w*@|if[a-z]*|[egx]?def|let|csname|expandafter)(?![A-Za-z])|\\\w*@"
)
_COMMAND = re.compile(r"\\([A-Za-z]+)|\\.")
_OPTION = re.compile(r"\s?\[([^\[\]]*)\]")
_TOKEN = re.compile(r"\s{0,9}(\\[A-Za-z]+|\\?[^\s}])")
_BRACE = re.compile(r"\\.|[{}]")
_LONGEST_GROUP, _LONGEST_LINE = 20_000, 200  # characters
_DEEPEST_GROUP = 30
_GROWTH = 10  # times the source, past which macros that multiply each other are left as they are


class _Macro(NamedTuple):
    body: str
    arguments: int
    default: str | None


def _group_end(source: str, start: int) -> int:
    """Just past the brace that closes the one at `start`, or the line's end if none does."""
    depth = 0
    for brace in _BRACE.finditer(source, start, start + _LONGEST_GROUP):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return brace.end()
        if depth > _DEEPEST_GROUP:
            break
    return max(source.find("\n", start, start + _LONGEST_LINE), start + 1)


def _expanded(source: str, reserved: tuple[str, ...]) -> str:
    """The source without its definitions, each applied from there on. `reserved` names stay."""
    expander = _Expander(_GROWTH * len(source))
    pieces, start = [], 0
    while definition := _DEFINITION.search(source, start):
        pieces.append(expander.expand(source[start : definition.start()]))
        start = _group_end(source, definition.end())
        name, body = definition[1], source[definition.end() + 1 : start - 1]
        if name not in reserved and not _PROGRAMMING.search(body):
            count = int(definition["count"] or len(definition["listed"]) // 2)
            expander.macros[name] = _Macro(
                body.replace("\\xspace", ""), count, definition["default"]
            )
    return "".join([*pieces, expander.expand(source[start:])])


class _Expander:
    def __init__(self, budget: int) -> None:
        self.macros: dict[str, _Macro] = {}
        self._budget = budget

    def expand(self, source: str, within: tuple[str, ...] = (), depth: int = 0) -> str:
        """`within` are the macros whose bodies these are: one that calls itself would never end."""
        pieces: list[str] = []
        done = start = 0
        while self.macros and (command := _COMMAND.search(source, start)):
            name, start = command[1], command.end()
            if name not in self.macros or self._budget < 0 or depth > _DEEPEST_GROUP:
                continue
            given, start = _arguments(source, start, self.macros[name])
            values = [self.expand(argument, within, depth + 1) for argument in given]
            parts = re.split(r"(?<!\\)#([1-9])", self.macros[name].body)
            parts[1::2] = ("".join(values[int(n) - 1 : int(n)]) for n in parts[1::2])
            self._budget -= sum(map(len, parts)) + len(name)
            body = "".join(values if self._budget < 0 or name in within else parts)
            pieces += source[done : command.start()], self.expand(body, (*within, name), depth + 1)
            done = start
        return "".join([*pieces, source[done:]])


def _arguments(source: str, start: int, macro: _Macro) -> tuple[list[str], int]:
    found = []
    if macro.default is not None:
        option = _OPTION.match(source, start)
        found.append(option[1] if option else macro.default)
        start = option.end() if option else start
    while len(found) < macro.arguments and (token := _TOKEN.match(source, start)):
        start = _group_end(source, token.start(1)) if token[1] == "{" else token.end()
        is_group = token[1] == "{"
        found.append(source[token.end() : start].removesuffix("}") if is_group else token[1])
    return found, start
