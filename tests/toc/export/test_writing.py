import os

import pytest

from core import InputError, samples, toc
from core.toc import Node

BOOK = Node("Book", children=(Node("Été", "Text.", page=2),))


def formats_for(document):
    return [name for name, format in toc.EXPORT_FORMATS.items() if format.suits(document)]


def test_the_suffix_chooses_the_format(tmp_path):
    content = toc.export(BOOK, out=tmp_path / "a.JSON")
    assert (tmp_path / "a.JSON").read_bytes() == content
    assert toc.read(tmp_path / "a.JSON") == BOOK
    with pytest.raises(InputError, match="No export format"):
        toc.export(BOOK, out=tmp_path / "a.docx")


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    old = tmp_path / "a.md"
    old.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match="No space left"):
        toc.export(BOOK, out=old)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.md", "old")]


def test_generated_contents_export_as_their_tree():
    contents = toc.generate(samples.book().children[0], method="keyword")
    assert toc.export(contents, "json") == toc.export(contents.tree, "json")


def test_only_the_formats_that_apply_are_offered():
    assert formats_for(BOOK) == ["markdown", "outline", "document", "html", "json", "pdf"]
    assert formats_for(Node(children=(Node(time=0),)))[-2:] == ["youtube", "vtt"]
