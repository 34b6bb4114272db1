"""Plain text."""

from core.toc._reading.blocks import Block, Draft


def read_verbatim(text: str) -> Draft:
    """All of the text as one block, so that a place in it is a place in the file."""
    return Draft([Block(text.strip(), position=len(text) - len(text.lstrip()))])
