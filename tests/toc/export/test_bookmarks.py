import io

import pytest
from pypdf import PdfReader

from core import InputError, toc
from core.toc import Node
from tests.toc.documents import outline, pdf, prose

PAGES = [prose("sand"), prose("clay"), prose("mud")]
BOOK = Node(
    children=(Node("Été (1)", page=1, children=(Node("洪水", page=2),)), Node("End", page=3))
)


def test_the_copy_has_the_new_bookmarks_alone_and_the_same_pages():
    source = pdf(PAGES, [("Old", 1, None), ("Older", 2, None)])
    copy = toc.export(BOOK, "pdf", source=source)
    again = toc.read(copy)
    assert outline(again) == ["Été (1)", ">洪水", "End"]
    assert [node.page for path, node in again.walk() if path] == [1, 2, 3]
    texts = [[p.extract_text() for p in PdfReader(io.BytesIO(c)).pages] for c in (source, copy)]
    assert texts[0] == texts[1]


@pytest.mark.parametrize(
    ("book", "source", "cause"),
    [
        (Node(children=(Node("A"),)), pdf(PAGES), "sections with pages"),
        (Node(children=BOOK.children[::-1]), pdf(PAGES), "go backwards"),
        (BOOK, None, "`source`"),
        (BOOK, pdf(PAGES[:2]), "no page 3"),
        (BOOK, b"words", "not a PDF"),
        (BOOK, pdf(PAGES, password=""), "encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(book, source, cause):
    with pytest.raises(InputError, match=cause):
        toc.export(book, "pdf", source=source)
