"""The Python language reference, from the help topics that come with the interpreter."""

import re
from dataclasses import replace

from core.toc._document.tree import Node
from core.toc._reading.blocks import Block, Draft, File
from core.toc._reading.formats import plain
from core.toc._reading.outline import build_tree

_TITLE = "The Python Language Reference"
# Many topics repeat parts of others. These do not overlap, and they follow the reference's order.
_CHAPTERS = {
    "Lexical analysis": "identifiers strings integers floating imaginary",
    "Data model": "objects types specialnames",
    "Execution model": "execmodel",
    "Expressions": """conversions atom-identifiers atom-literals lists dict attribute-references
        subscriptions slicings calls await power unary binary shifting bitwise comparisons booleans
        lambda exprlists operator-summary""",
    "Simple statements": """assignment assert pass del return yield raise break continue import
        global nonlocal""",
    "Compound statements": "compound",
}
_GRAMMAR_EXAMPLE_OR_TABLE = re.compile(r"^ *(?:\w+ *::=|>>> |\+[-=]{3})(?:.+\n?)*", re.MULTILINE)


def read_python_reference() -> Node:
    from pydoc_data.topics import topics

    blocks = []
    for chapter, names in _CHAPTERS.items():
        text = "\n\n".join(topics.get(name, "") for name in names.split())
        blocks.append(Block(chapter, level=-1))
        file = File(_TITLE, text=_GRAMMAR_EXAMPLE_OR_TABLE.sub("", text))
        for block in plain.read(file).blocks:
            # The help marks code with quotation marks and emphasis with asterisks.
            words = re.sub(r'"|\*(?=\w)|(?<=\w)\*(?!")', "", block.text)
            if words != chapter:
                blocks.append(replace(block, text=words, position=None))
    return build_tree(Draft(blocks, _TITLE), _TITLE, headings=True)
