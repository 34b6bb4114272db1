"""The time and memory that the default title method takes, beside YAKE over the same sections."""

import logging
from dataclasses import replace
from pathlib import Path

import yake

from benchmarks.measure import data_folder, measure, report
from core import toc
from core.toc import Node

BOOK_WORDS = 200_000
METHODS = ("Default", "Default, no embeddings", "YAKE")


def yake_titles(book: Node) -> list[str]:
    """The top phrase of all the text below each section."""
    extractor = yake.KeywordExtractor(n=3, top=1)
    found = (extractor.extract_keywords(node.full_text()) for path, node in book.walk() if path)
    return [phrases[0][0] if phrases else "" for phrases in found]


def book_of(data: Path, size: int) -> Node:
    """Real chapters, none of them twice, up to about that many words."""
    paths = [data / "books" / "test" / "openstax-psychology.json"]
    paths += [path for path in sorted(data.glob("books/*/*.json")) if path not in paths]
    chapters: list[Node] = []
    for chapter in (chapter for path in paths for chapter in toc.read(path).children):
        if size <= 0:
            break
        parts = []
        for part in chapter.children:
            if size > 0:
                parts.append(part)
                size -= len(part.full_text().split())
        chapters.append(replace(chapter, children=tuple(parts)))
        size -= len(chapter.text.split())
    return Node(children=tuple(chapters))


def title(method: str, book: Node) -> None:
    logging.disable(logging.WARNING)
    if method == "YAKE":
        yake_titles(book)
    else:
        toc.generate(book, embeddings=method == "Default")


def main() -> None:
    data = data_folder(__doc__)
    rows = []
    for size in (BOOK_WORDS // 10, BOOK_WORDS, 10 * BOOK_WORDS):
        book = book_of(data, size)
        about = {
            "Words": f"{len(book.full_text().split()):,}",
            "Sections": sum(1 for _ in book.walk()) - 1,
        }
        # YAKE reads each section on its own, so its cost for the longest book is no news.
        for method in METHODS if size <= BOOK_WORDS else METHODS[:-1]:
            seconds, megabytes, _ = measure(title, method, book)
            rows.append({"Method": method} | about | {"Seconds": seconds, "MB": megabytes})
    report("Titling a book, in a fresh process with its imports", rows)


if __name__ == "__main__":
    main()
