import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import InputError, _files, toc
from core._files import DEEPEST_TREE, LARGEST_FILE
from tests.toc.documents import outline, pdf, prose, read, zipped

WORD = '<w:document xmlns:w="w"><w:p><w:r><w:t>{}</w:t></w:r></w:p></w:document>'


def word_file(document):
    relation = '<r><r Type="x/officeDocument" Target="word/document.xml"/></r>'
    return zipped({"_rels/.rels": relation, "word/document.xml": document})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", b"", "is empty"),
        ("a.txt", b" \n\n", "is empty"),
        ("a.html", b"<script>draw()</script>", "holds no text"),
        ("a.pdf", b"<html>Not found</html>", "not the PDF"),
        ("a.pdf", b"%PDF-1.7\nbroken", "damaged"),
        ("a.pdf", pdf([[]]), "scanned"),
        ("a.docx", word_file(WORD)[:60], "damaged"),
        ("a.docx", word_file("<open>"), "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0 old", "password"),
        ("a.epub", zipped({"a": "b"}), "neither DOCX nor EPUB"),
        ("a.txt", b"\x89PNG\r\n", "picture"),
        ("a.txt", bytes(range(1, 32)) * 9, "not text"),
        ("a.rtf", b"{\\rtf1 a}", "RTF"),
        ("a.csv", b"pros,cons\na,b", "table"),
        ("a.srt", b"Only words.", "no timed captions"),
        ("a.json", b"{", "not valid JSON"),
        ("a.json", b'[{"pros": "a"}]', "is no node"),
        ("a.json", b'{"title": "a", "sections": [{"text": "b"}]}', 'in place of "children"'),
        ("a.json", b'{"text": "a", "time": NaN}', "number of seconds"),
        ("a.json", b"[" * 100_000, "32 levels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(name, content, cause):
    with pytest.raises(InputError, match=f"{name} .*{cause}"):
        toc.read(content, name=name)


def test_the_content_outranks_the_name():
    assert "river" in toc.read(pdf([prose()]), name="a.txt").text
    assert read("1\n00:00:05,000 --> 00:00:06,000\nHello", ".txt").time == 5
    assert outline(read("# A\n\nb\n\n# C\n\nd\n", ".txt")) == ["A", "C"]


def test_the_depth_has_a_limit():
    tree = {"text": "leaf"}
    for _ in range(DEEPEST_TREE):
        tree = {"children": [tree]}
    assert len(outline(read(json.dumps(tree), ".json"))) == DEEPEST_TREE
    with pytest.raises(InputError, match="32 levels"):
        read(json.dumps({"children": [tree]}), ".json")


def test_the_size_has_a_limit(tmp_path, monkeypatch):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(LARGEST_FILE + 1)
    with pytest.raises(InputError, match="larger than 200 MB"):
        toc.read(tmp_path / "a.txt")
    with pytest.raises(InputError, match="more than 50 MB of text"):
        toc.read(b"word " * 11_000_000)
    monkeypatch.setattr(_files, "LARGEST_UNPACKED", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        toc.read(word_file(WORD.format("a" * 1000)))


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".rst", "Own.\n\n.. include:: {}"),
        (".rst", "Own.\n\n.. raw:: html\n   :file: {}"),
        (".rst", "Own.\n\n.. csv-table::\n   :file: {}"),
        (".tex", "Own. \\input{{{}}}"),
        (".html", '<!DOCTYPE html [<!ENTITY e SYSTEM "{0}">]><p>Own. &e;<iframe src="{0}">'),
        (".docx", '<!DOCTYPE d [<!ENTITY e SYSTEM "{}">]>' + WORD.format("Own. &e;")),
    ],
)
def test_no_reader_opens_a_file_that_the_document_names(suffix, text, tmp_path):
    other = tmp_path / "other.tex"
    other.write_text("Borrowed")
    text = text.format(other)
    document = toc.read(word_file(text) if suffix == ".docx" else text.encode(), name=f"a{suffix}")
    assert "Own." in document.text
    assert "Borrowed" not in document.full_text()


@pytest.mark.parametrize(
    ("suffix", "text"), [(".rst", "Own.\n\n.. include:: ch1"), (".tex", "Own. \\include{ch1}")]
)
def test_an_include_is_reported(suffix, text):
    assert "includes ch1, which was not opened" in read(text, suffix).warnings[0]


PIECES = [
    *("\n", "\n\n", " ", "\t", "\f", "\0", "word", "Title", "É", "中", ".", "1", "2.1 ", "I.", "²"),
    *("Chapter ", "Contents", "....", "# ", "====", "---", "```", "|", "* ", "<h2>", "</h2>"),
    *("<pre>", "<p>", "&#0;", "\\section{", "\\begin{verbatim}", "\\item", "{", "}", "$", "\\"),
    *(".. note::", ".. x::", "::", "`", "00:01.000 --> 00:02.000", "WEBVTT"),
    *("$$", "[", "0:05", "Ann: ", "<v A>", ">>", "\\def\\a#1", "\\a", "|a|", "start\ttext", '"'),
]


@pytest.mark.parametrize("suffix", [".txt", ".md", ".html", ".rst", ".tex", ".vtt", ".tsv"])
@settings(max_examples=30)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=40), headings=st.booleans())
def test_any_text_gives_a_tree_or_a_message(suffix, pieces, headings):
    with contextlib.suppress(InputError):
        document = read("".join(pieces), suffix, headings=headings)
        assert document.children or document.text.strip()
        assert json.loads(toc.export(document, "json")) == document.to_dict()


@pytest.mark.parametrize(
    "whole",
    [pdf([prose()], [("A", 1, None), ("B", 1, "A")]), word_file(WORD.format("Own."))],
    ids=["pdf", "docx"],
)
@settings(max_examples=30)
@given(data=st.data())
def test_a_damaged_file_gives_a_tree_or_a_message(whole, data):
    place = data.draw(st.integers(0, len(whole) - 1))
    damaged = whole[:place] + data.draw(st.binary(min_size=1, max_size=1)) + whole[place + 1 :]
    with contextlib.suppress(InputError):
        assert toc.read(damaged).full_text()
