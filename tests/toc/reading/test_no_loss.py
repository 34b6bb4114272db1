"""No reader, option or export loses a word, whatever a line may be taken for."""

import io
import json
import re

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import toc
from core.toc._reading.formats import FORMATS
from tests.toc.documents import PROSE, line, pdf, subtitles, zipped

# Lines that look like headings, labels, lists or stamps. Each gets words that occur nowhere else.
SHAPES = [
    *(f"{PROSE} {{}}.", "{}", "Chapter 1. {}", "Chapter 2. {}", "1. {}", "2. {}", "2.1 {}"),
    *("- {}", "{} 12", "{}: it rose.", "Ann Lee: {}.", "0:15 {}", "Appendix A. {}", "II. {}"),
]
parts = st.lists(
    st.tuples(st.sampled_from([0, 0, 0, 1, 2]), st.sampled_from(SHAPES)), min_size=2, max_size=14
)


def joined(write):
    return lambda lines: "\n\n".join(write(level, text) for level, text in lines).encode()


def html(level, text):
    return f"<h{level}>{text}</h{level}>" if level else f"<p>{text}</p>"


def word(lines):
    document = docx.Document()
    for level, text in lines:
        document.add_paragraph(text, f"Heading {level}" if level else None)
    document.save(packed := io.BytesIO())
    return packed.getvalue()


def epub(lines):
    page = '<item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>'
    spine = '<spine><itemref idref="a"/></spine>'
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="p.opf"/></container>',
            "p.opf": f"<package><manifest>{page}</manifest>{spine}</package>",
            "a.xhtml": joined(html)(lines),
        }
    )


def printed(lines):
    drawn = [line(text, (10, 18, 14)[level]) for level, text in lines]
    return pdf([drawn[start : start + 5] for start in range(0, len(drawn), 5)], width=780)


WRITERS = {
    ".md": joined(lambda level, text: f"{'#' * level} {text}".lstrip()),
    ".ipynb": lambda lines: json.dumps(
        {"cells": [{"cell_type": "markdown", "source": f"{'#' * n} {t}"} for n, t in lines]}
    ).encode(),
    ".txt": joined(lambda level, text: f"{text}\n{' =-'[level] * len(text)}"),
    ".srt": lambda lines: subtitles(*((n, n + 1, t) for n, (_, t) in enumerate(lines))).encode(),
    ".html": joined(html),
    ".epub": epub,
    ".docx": word,
    ".pdf": printed,
    ".rst": joined(lambda level, text: f"{text}\n{' =-'[level] * len(text)}"),
    ".tex": joined(lambda level, text: ("%s", r"\section{%s}", r"\subsection{%s}")[level] % text),
    ".json": lambda lines: json.dumps([{"title" if n else "text": t} for n, t in lines]).encode(),
    ".tsv": lambda lines: "\n".join(
        ["start\ttext", *(f"{n}\t{text}" for n, (_, text) in enumerate(lines))]
    ).encode(),
}


def test_every_format_is_held_to_it():
    assert set(WRITERS) == {format.suffixes[0] for format in FORMATS}


@pytest.mark.parametrize("suffix", WRITERS)
@settings(max_examples=15)
@given(parts, st.booleans(), st.sampled_from(["markdown", "document", "html", "json"]))
def test_every_word_reaches_the_export(suffix, parts, headings, format):
    words = [f"Zq{letter}" for letter in "abcdefghijklmn"[: len(parts)]]
    lines = [(level, shape.format(own)) for (level, shape), own in zip(parts, words, strict=True)]
    document = toc.read(WRITERS[suffix](lines), name=f"a{suffix}", headings=headings)
    for tree in (document, toc.segment(document, segments=1, embeddings=False)):
        assert set(re.findall(r"Zq[a-n]", toc.export(tree, format).decode())) == set(words)
