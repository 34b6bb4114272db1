"""What every reader gives: a flat run of headings and paragraphs."""

import re
from dataclasses import dataclass, field
from textwrap import dedent

from core.toc._tree import CODE_INDENT

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, or with a `level` a heading. Levels are only compared: lower is higher up.

    A block that `continues` is the rest of the paragraph before it, on a new page or in a new cue.
    """

    text: str
    level: int | None = None
    page: int | None = None
    time: float | None = None
    end_time: float | None = None
    position: int | None = None
    continues: bool = False


@dataclass(frozen=True)
class Draft:
    """A document as a reader found it. `title` is the one in its metadata."""

    blocks: list[Block]
    title: str = ""
    warnings: list[str] = field(default_factory=list)


def one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def code_block(code: str) -> Block:
    lines = dedent(_INVISIBLE.sub("", code).expandtabs(4)).splitlines()
    return Block("\n".join(CODE_INDENT + line.rstrip() for line in lines if line.strip()))
