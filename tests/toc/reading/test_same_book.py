"""One book, saved in every ordinary way, reads the same."""

import json
import re
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import samples, toc
from core.toc import Node
from tests.toc.documents import outline, read

words = st.lists(
    st.sampled_from(["river", "café", "паводок", "洪水", "silt"]), min_size=1, max_size=4
)
titles = words.map(lambda chosen: " ".join(chosen).capitalize())
texts = words.map(lambda chosen: f"It is {' '.join(chosen)}.")


def sections(depth):
    below = st.lists(sections(depth - 1), max_size=2).map(tuple) if depth else st.just(())
    return st.builds(Node, titles, texts, below)


books = st.lists(sections(2), min_size=2, max_size=3).map(lambda all: Node(children=tuple(all)))


def underlined(depth, title):
    return f"{title}\n{'=-~'[depth - 1] * (len(title) + 2 + title.count('洪水') * 2)}"


HEADINGS = {
    ".md": lambda depth, title: f"{'#' * depth} {title}",
    ".html": lambda depth, title: f"<h{depth}>{escape(title)}</h{depth}>",
    ".tex": lambda depth, title: f"\\{'sub' * (depth - 1)}section{{{title}}}",
    ".rst": underlined,
}


def shape(document):
    return [(path, node.title, node.text) for path, node in document.walk()]


@pytest.mark.parametrize("suffix", HEADINGS)
@settings(max_examples=20)
@given(
    books, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.sampled_from(["\n", "\r\n", "\r"])
)
def test_any_format_encoding_and_line_end(suffix, book, codec, line_end):
    parts = [f"{HEADINGS[suffix](len(p), n.title)}\n\n{n.text}\n\n" for p, n in book.walk() if p]
    content = "".join(parts).replace("\n", line_end).encode(codec)
    assert shape(toc.read(content, name=f"BOOK{suffix.upper()}")) == shape(book)


@settings(max_examples=20)
@given(books)
def test_the_node_json(book):
    assert read(json.dumps(book.to_dict()), ".json") == book


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from(["1. Title", "Contents", "word", "é", "---", " ", "\n", "\n\n", "\f"]))
)
def test_without_headings_a_text_file_loses_no_word_and_no_place(pieces):
    text = f"Start {''.join(pieces)} end"
    document = read(text, ".txt", headings=False)
    assert document.text.split() == text.split()
    assert document.text.rindex("end") == text.rindex("end")


def test_the_samples():
    book, lecture, reference = samples.book(), samples.lecture(), samples.python_reference()
    assert (book.title, len(book.children)) == ("How a Bicycle Works", 11)
    assert (lecture.children, lecture.time) == ((), 1)
    assert outline(reference)[0] == "Lexical analysis"
    assert any(re.fullmatch(">+The while statement", title) for title in outline(reference))


@pytest.mark.parametrize(
    ("name", "count", "parent", "child"),
    [
        ("semver.md", 20, "FAQ", "How do I know when to release 1.0.0?"),
        ("python-sockets-howto.html", 9, "Using a Socket", "Binary Data"),
        ("python-unicode-howto.rst", 19, "Introduction to Unicode", "Encodings"),
        ("ods-sorting.tex", 9, "Comparison-Based Sorting", "Quicksort"),
        ("problems-of-philosophy.txt", 17, "The Problems of Philosophy", "CHAPTER IV. IDEALISM"),
        ("debian-policy.epub", 341, "The Debian Archive", "Priorities"),
        ("maint-guide-bookmarks.pdf", 90, "First steps", "Choose your program"),
        ("openchain-2.0-no-bookmarks.pdf", 23, "1.0 Program Foundation", "1.1 Policy"),
        ("openchain-2.1.docx", 24, "Program foundation", "Policy"),
    ],
)
def test_real_files(real_data, name, count, parent, child):
    document = toc.read(real_data / "files" / name)
    assert len(outline(document)) == count
    assert (parent, child) in {(n.title, c.title) for _, n in document.walk() for c in n.children}
