"""What every reader gives: a flat run of headings and paragraphs."""

import re
from dataclasses import dataclass, field
from textwrap import dedent

from core.toc._document.tree import CODE_INDENT

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]")


@dataclass(frozen=True)
class File:
    """What a reader is given: a binary format's `content`, or else the decoded `text`."""

    name: str
    headings: bool = True
    content: bytes = b""
    text: str = ""


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, or with a `level` a heading. Levels are only compared: lower is higher up.

    A block that `continues` is the rest of the paragraph before it, on a new page or in a new cue.
    `prominence` is the size of its type, a little more if bold, where the format says.
    `lines` are those of the source, if it has several: a transcript's stamps open lines.
    It is `set_off` in a list, a quotation or a table. In a block that is a whole file, that
    changes at each of the offsets `set_off_edges`.
    """

    text: str
    level: int | None = None
    page: int | None = None
    time: float | None = None
    end_time: float | None = None
    position: int | None = None
    continues: bool = False
    prominence: float = 0.0
    speaker: str | None = None
    lines: tuple[str, ...] = ()
    set_off: bool = False
    set_off_edges: tuple[int, ...] = ()


@dataclass(frozen=True)
class Draft:
    """A document as a reader found it. `title` is the one in its metadata.

    Unless it `is_final`, time stamps, unmarked headings and speakers are still to be looked for.
    """

    blocks: list[Block]
    title: str = ""
    warnings: list[str] = field(default_factory=list)
    is_final: bool = False


def one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def broken_lines(text: str) -> tuple[str, ...]:
    """A block's `lines`."""
    return tuple(filter(None, map(one_line, text.split("\n")))) if "\n" in text else ()


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def prominence(size: float, bold: bool) -> float:
    return round(size * 2) / 2 + (0.25 if bold else 0.0)


def code_block(code: str) -> Block:
    lines = dedent(_INVISIBLE.sub("", code).expandtabs(4)).splitlines()
    return Block("\n".join(CODE_INDENT + line.rstrip() for line in lines if line.strip()))


def unopened(files: list[str], name: str) -> list[str]:
    """The warning for a document that includes other files."""
    if not files:
        return []
    listed = ", ".join(files[:3]) + (" and more" if len(files) > 3 else "")
    return [f"{name} includes {listed}, which was not opened. Give the files together to read all."]
