"""reStructuredText, with the text of Sphinx's roles and directives, which docutils lacks."""

import re
from collections import ChainMap
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import cache
from textwrap import dedent
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser
from docutils.parsers.rst.states import Inliner

from core._files import LARGEST_FILE
from core.toc._reading.blocks import Block, Draft, File, code_block, one_line, unopened, word_set

_CODE = word_set("code code-block sourcecode doctest testcode productionlist ipython math")
_NOT_TEXT = word_set(
    """toctree index include literalinclude raw highlight module currentmodule moduleauthor
    sectionauthor tabularcolumns testsetup testcleanup autosummary graphviz image contents meta"""
)
_SKIPPED = (nodes.Invisible, nodes.image, nodes.raw, nodes.label, nodes.decoration)
_SET_OFF = (nodes.list_item, nodes.definition, nodes.block_quote, nodes.line_block, nodes.table)
_DIRECTIVE = re.compile(r"\.\. +(?:\w+:)?([\w-]+) ?::(.*)((?:\n +:[\w-]+:.*)*)")
_ROLE = re.compile(r":[\w:.+-]+:`[~!]?(.+?)(?:\s+<[^<>]*>)?`", re.DOTALL)
_LONGEST_SUBSTITUTION = 2000  # characters, as substitutions within others multiply
_PIECE = re.compile(r".{1,2000}(?:\Z|\.\s)|.{1,2000}\s|.{1,2000}", re.DOTALL)
_UNBROKEN = re.compile(r"((?<!\S)(?!<)\S{200,}|(?<!\S)\S{600,})")  # a link's address may be long
_INCLUDE = re.compile(r"^ *\.\. include:: *(\S+)", re.MULTILINE)


def read(file: File) -> Draft:
    text, name = file.text, file.name
    return Draft(
        list(_blocks(_parse(text, {}), 0)), warnings=unopened(_INCLUDE.findall(text), name)
    )


def _parse(text: str, outer: dict[str, nodes.substitution_definition]) -> nodes.document:
    """`outer` are the substitutions of the document that the text is part of."""
    document = utils.new_document("", copy(_settings()))
    Parser(inliner=_inliner()).parse(text, document)
    own = document.substitution_defs
    any_case = {name.lower(): definition for name, definition in own.items()}
    document.substitution_defs = ChainMap(own, any_case, outer)  # type: ignore[assignment]
    return document


def _inliner() -> Inliner:
    """Docutils needs time in the square of a paragraph's length, so it is given pieces."""
    inliner = Inliner()
    parse_whole = inliner.parse

    def parse(text: str, *context: Any) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        found: list[nodes.Node] = []
        for piece in _PIECE.findall(text):
            for index, part in enumerate(_UNBROKEN.split(piece)):
                found += [nodes.Text(part)] if index % 2 else parse_whole(part, *context)[0]
        return found, []

    inliner.parse = parse  # type: ignore[method-assign,assignment]
    return inliner


@cache
def _settings() -> frontend.Values:
    settings = frontend.get_default_settings(Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5  # never
    settings.syntax_highlight = "none"
    settings.line_length_limit = LARGEST_FILE
    return settings


def _blocks(parent: nodes.Element, depth: int) -> Iterator[Block]:
    for index, node in enumerate(parent.children):
        if isinstance(node, _SKIPPED) or not isinstance(node, nodes.Element):
            continue
        if "contents" in node["classes"]:
            continue
        if isinstance(node, nodes.field_list) and depth <= 1 and index <= depth:
            continue  # the author, the date and the like
        if isinstance(node, nodes.system_message):
            yield from _recovered(node, depth)
        elif isinstance(node, nodes.literal_block | nodes.doctest_block | nodes.math_block):
            yield code_block(node.astext())
        elif isinstance(node, nodes.title) and isinstance(parent, nodes.section):
            yield Block(one_line(_text(node)), level=depth)
        elif isinstance(node, _SET_OFF):
            yield from (replace(block, set_off=True) for block in _blocks(node, depth))
        elif isinstance(node, nodes.row):
            yield Block(one_line(" ".join(b.text for b in _blocks(node, depth))))
        elif isinstance(node, nodes.TextElement):
            yield Block(one_line(_text(node)))
        else:
            yield from _blocks(node, depth + isinstance(node, nodes.section))


def _recovered(message: nodes.system_message, depth: int) -> Iterator[Block]:
    """What docutils could not parse is left, as source, in its complaint."""
    quoted = message.next_node(nodes.literal_block)
    source = quoted.astext() if quoted is not None else ""
    if directive := _DIRECTIVE.match(source):
        body = source[directive.end() :]
        if directive[1] in _CODE:
            yield code_block(body)
        elif directive[1] not in _NOT_TEXT:
            yield Block(one_line(directive[2]))
            yield from (
                _blocks(_parse(dedent(body), _substitutions(message)), depth + 1)
                if body.strip()
                else ()
            )
    elif message["level"] > 2:  # after a mere warning, the text is in the tree as well
        is_title = "title" in message.children[0].astext().lower()
        lines = [line for line in source.split("\n") if any(map(str.isalnum, line))]
        yield Block(one_line(" ".join(lines)), level=depth + 1 if is_title else None)


def _text(node: nodes.Node) -> str:
    if isinstance(node, nodes.footnote_reference | nodes.image | nodes.system_message):
        return ""
    if isinstance(node, nodes.substitution_reference):
        return _substituted(node)
    if isinstance(node, nodes.problematic):
        return _ROLE.sub(r"\1", node.astext())
    return node.astext() if isinstance(node, nodes.Text) else "".join(map(_text, node.children))


def _substitutions(node: nodes.Node) -> dict[str, nodes.substitution_definition]:
    return node.document.substitution_defs if node.document else {}


def _substituted(reference: nodes.substitution_reference) -> str:
    """One that the file does not define, such as Sphinx's |version|, stays as its name."""
    name, defined = reference["refname"], _substitutions(reference)
    definition = defined.get(name, defined.get(name.lower()))
    if definition is None:
        return reference.astext()
    if "text" not in definition:
        definition["text"] = name  # which ends a definition that refers to itself
        pictured = (image.get("alt", "") for image in definition.findall(nodes.image))
        # With no alt text of its own, a picture has the substitution's name for one.
        text = _text(definition) or "".join(alt for alt in pictured if alt != name)
        definition["text"] = text[:_LONGEST_SUBSTITUTION]
    return str(definition["text"])
