import json

import pytest

from core import toc
from core._files import SAMPLE_DATA
from tests.toc.documents import line, pdf, prose

BOOK = SAMPLE_DATA / "book.md"


def test_the_tree_and_its_json(gistbench):
    assert "The Running Machine  104 words" in gistbench("toc", "outline", BOOK).out
    assert gistbench("toc", "outline", BOOK, "--json").json == toc.read(BOOK).to_dict()


def test_an_export_is_printed_or_written(gistbench, tmp_path):
    printed = gistbench("toc", "outline", BOOK, "--format", "markdown").out
    assert "- [Early Bicycles](#early-bicycles)" in printed
    assert gistbench("toc", "outline", BOOK, "--out", tmp_path / "a.md").code == 0
    assert (tmp_path / "a.md").read_text(encoding="utf-8") == printed


def test_a_pdf_gains_bookmarks(gistbench, tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf([[line(t, 16), *prose()] for t in ("Rain", "Flood")]))
    assert gistbench("toc", "outline", tmp_path / "a.pdf", "--out", tmp_path / "b.pdf").code == 0
    assert b"(Flood)\n" in (tmp_path / "b.pdf").read_bytes()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--out", "a.md"], "is an input"),
        (["--format", "docx"], "no export format"),
        (["--format", "pdf"], "cannot be printed"),
        (["--format", "html", "--json"], "both be printed"),
        (["a.md", "--out", "b.pdf"], "one PDF"),
        (["missing.md"], "missing.md cannot be read"),
    ],
)
def test_refusals(gistbench, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.md").write_text("Mine.")
    outcome = gistbench("toc", "outline", "a.md", *options)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err
    assert (tmp_path / "a.md").read_text() == "Mine."


@pytest.mark.parametrize("command", ["generate", "segment"])
@pytest.mark.parametrize("format", ["youtube", "vtt", "pdf"])
def test_an_export_without_its_times_or_pages_is_refused_before_the_work(
    gistbench, tmp_path, monkeypatch, command, format
):
    monkeypatch.setattr(toc, command, lambda *_, **__: pytest.fail("The work was started."))
    outcome = gistbench("toc", command, BOOK, "--format", format, "--out", tmp_path / "out")
    assert outcome.code == 2
    assert f"book.md has no {'pages' if format == 'pdf' else 'times'}" in outcome.err


def test_a_document_cannot_send_commands_to_the_terminal(gistbench, tmp_path):
    tree = {"title": "Notes", "children": [{"title": "Soup\x1b[2J", "text": "It is hot."}]}
    (path := tmp_path / "notes.json").write_text(json.dumps(tree))
    shown = gistbench("toc", "outline", path).out
    assert ("Soup" in shown, "\x1b" in shown) == (True, False)
