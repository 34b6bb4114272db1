"""Reading a book in each text format, at its own size and at ten times that."""

import json
import textwrap
import time
from collections.abc import Callable
from html import escape
from pathlib import Path

from benchmarks.measure import data_folder, measure, report
from core import toc
from core.toc._document.tree import NodePath, clock, section_number

_BOOK = "books/train/openstax-philosophy.json"
_CUE_WORDS = 8


def _sections(book: toc.Node, write: Callable[[NodePath, toc.Node], str]) -> str:
    return "\n\n".join(write(path, node) for path, node in book.walk() if path)


def _text(path: NodePath, node: toc.Node) -> str:
    heading = f"{section_number(path)} {node.title}"
    return "\n\n".join([heading, *map(textwrap.fill, node.text.split("\n\n"))])


def _html(path: NodePath, node: toc.Node) -> str:
    paragraphs = escape(node.text).replace("\n\n", "<p>")
    return f"<h{len(path)}>{escape(node.title)}</h{len(path)}><p>{paragraphs}"


def _latex(path: NodePath, node: toc.Node) -> str:
    return f"\\{'sub' * min(len(path) - 1, 2)}section{{{node.title}}}\n{node.text}"


def _rst(path: NodePath, node: toc.Node) -> str:
    return f"{node.title}\n{'=-~^+#'[len(path) - 1] * len(node.title)}\n\n{node.text}"


def _cues(book: toc.Node, stamp: Callable[[int], str]) -> str:
    words = book.full_text().split()
    cues = (" ".join(words[at : at + _CUE_WORDS]) for at in range(0, len(words), _CUE_WORDS))
    return "\n\n".join(f"{stamp(n)}\n{cue}" for n, cue in enumerate(cues))


_WRITERS: dict[str, Callable[[toc.Node], str]] = {
    "md": lambda book: toc.export(book, "document").decode(),
    "txt": lambda book: _sections(book, _text),
    "html": lambda book: _sections(book, _html),
    "tex": lambda book: _sections(book, _latex),
    "rst": lambda book: _sections(book, _rst),
    "srt": lambda book: _cues(book, lambda n: f"{clock(n)}.000 --> {clock(n + 1)}.000"),
    "meeting.txt": lambda book: _cues(book, lambda n: f"Speaker {n // 5 % 3}  {clock(n)}"),
    "brackets.md": lambda book: "[" * len(book.full_text()),
    "json": lambda book: json.dumps(book.to_dict()),
}


def _read(content: bytes, name: str, warm_up: bytes) -> tuple[float, int]:
    toc.read(warm_up, name=name)
    start = time.process_time()
    document = toc.read(content, name=name)
    return time.process_time() - start, sum(1 for _ in document.walk()) - 1


def main(data: Path) -> None:
    book = toc.read(data / _BOOK)
    rows = []
    for suffix, write in _WRITERS.items():
        warm_up = write(toc.Node(children=book.children[:1])).encode()
        row: dict[str, object] = {"format": suffix}
        seconds = []
        for copies in (1, 10):
            content = write(toc.Node(children=book.children * copies)).encode()
            run = measure(_read, content, f"book.{suffix}", warm_up)
            row[f"sections ×{copies}"] = run.result[1]
            row[f"CPU s ×{copies}"], row[f"MB ×{copies}"] = run.result[0], run.megabytes
            seconds.append(run.result[0])
        rows.append(row | {"growth": seconds[1] / seconds[0]})
    report(f"Reading {len(book.full_text().split()):,} words, and ten times as many", rows)


if __name__ == "__main__":
    main(data_folder(__doc__))
