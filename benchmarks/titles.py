"""The time and memory that the default title method takes, beside YAKE over the same sections."""

import argparse
import json
import logging
from dataclasses import replace
from pathlib import Path
from typing import Literal
from unittest.mock import patch

from benchmarks.measure import measure, report
from core import toc
from core.toc import Node

BOOK_WORDS = 200_000
WORDS_AN_HOUR = 9_500
METHODS = ("Default", "YAKE")


def yake_titles(book: Node) -> list[str]:
    """The top phrase of all the text below each section."""
    import yake  # here, so that only YAKE's own time includes it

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
        toc.generate(book)


def an_hours_lecture(data: Path) -> str:
    lines = (data / "transcripts" / "physics-lectures.jsonl").read_bytes().splitlines()
    parts = (part for line in lines[:3] for part in json.loads(line)["segments"])
    said = " ".join(sentence for part in parts for sentence in part["sentences"])
    return " ".join(said.split()[:WORDS_AN_HOUR])


def title_lecture(text: str, quality: Literal["fast", "best"]) -> int:
    with patch("core.toc._methods.writer.local.recalled", return_value=None):  # or a rerun is free
        contents = toc.generate(text, quality=quality)
    if missing := [warning for warning in contents.warnings if "title writer" in warning]:
        raise RuntimeError(missing[0])
    return sum(1 for _ in contents.tree.walk()) - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with books/ and transcripts/")
    parser.add_argument("--most-words", type=int, default=10 * BOOK_WORDS, help="of a book")
    arguments = parser.parse_args()
    data, lecture = arguments.data, an_hours_lecture(arguments.data)
    title_lecture(lecture[:5000], "best")  # downloads and compiles, which a user does only once
    rows: list[dict[str, object]] = []
    for quality in ("fast", "best"):
        seconds, megabytes, sections = measure(title_lecture, lecture, quality)
        rows.append({"Quality": quality, "Sections": sections, "Seconds": seconds, "MB": megabytes})
    report(f"Dividing and titling a lecture of {len(lecture.split()):,} words", rows)

    rows = []
    sizes = (BOOK_WORDS // 10, BOOK_WORDS, 10 * BOOK_WORDS)
    for size in (each for each in sizes if each <= arguments.most_words):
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
