import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from core import samples, toc
from core.toc import Node
from tests.toc.documents import outline, read

MARKUP = [
    *("$12 soup, $30 steak", "![x](http://x.test/a.png)", "<img src=x>", "*a*", "# b", "1. c"),
    *("- d", "`e`", "&amp;", "\\", "===", "|f|", "~~g~~", "[h]: i", "é", " ", "\n"),
]
markup = st.lists(st.sampled_from(MARKUP), min_size=1, max_size=5).map(lambda p: "x " + "".join(p))


def test_links_lead_to_the_ids_that_github_gives():
    titles = ["C++ & You", "Notes", "Notes", "Notes 1", "Été", "", "CO₂ in m² at ½", "Ⅳ ٣"]
    book = Node("Notes", children=tuple(Node(title, "Text.") for title in titles))
    links = re.findall(r"\]\(#(.*)\)", toc.export(book, "markdown").decode())
    assert links == [
        "c--you",
        "notes-1",
        "notes-2",
        "notes-1-1",
        "été",
        "section-6",
        "co-in-m-at-",
        "ⅳ-٣",
    ]


def test_the_outline_nests_and_gives_places():
    book = Node("T", children=(Node("A", page=3, children=(Node("B", time=3725),)),))
    assert toc.export(book, "outline") == b"# T\n\n- A (p. 3)\n  - B (1:02:05)\n"


def test_the_document_reads_back_as_it_was():
    book = samples.book()
    again = read(toc.export(book, "document").decode(), ".md")
    assert (outline(again), again.full_text()) == (outline(book), book.full_text())


@given(markup, markup)
def test_users_text_stays_text(title, text):
    book = Node("Book", children=(Node(title, text), Node("Last", "    ``` code")))
    exported = toc.export(book, "document").decode()
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(exported)
    assert {child.type for t in tokens for child in t.children or ()} <= {"text", "softbreak"}
    assert not re.search(r"(?<!\\)\$", exported)
    first, last = read(exported, ".md").children
    assert (first.title.split(), first.text.split()) == (title.split(), text.split())
    assert last.text == "    ``` code"
