import io

import pytest
from PIL import Image

from core import InputError, toc
from tests.toc.documents import line, outline, pdf, prose


def test_bookmarks_come_first_and_split_a_page_at_their_headings():
    pages = [
        [line("1 Rain", 16), *prose("sand"), line("1.1 Gauges", 13), *prose("clay")],
        [line("CHAPTER", bold=True), line("TWO", 20), line("Flood", 16), *prose("mud")],
    ]
    document = toc.read(pdf(pages, [("Rain", 1, None), ("Gauges", 1, "Rain"), ("Flood", 2, None)]))
    assert outline(document) == ["Rain", ">Gauges", "Flood"]
    assert [(node.page, node.text) for path, node in document.walk() if path] == [
        (page, " ".join(text for text, *_ in prose(about)))
        for page, about in [(1, "sand"), (1, "clay"), (2, "mud")]
    ]


def test_numbering_comes_next_without_the_byline_or_the_printed_contents():
    titles = ["1 Rain", "1.1 Gauges", "2 Flood"]
    cover = [line("Rivers", 24), line("Ann Writer", 14), line("Hill College.")]
    contents = [line("Contents", 14), line("1 Rain 2", 14), line("1.1 Gauges . . . . 3")]
    pages = [[line(title, 14), *prose()] for title in [*titles, "References"]]
    document = toc.read(pdf([[*cover, *contents, line("2 Flood 4", 14)], *pages]))
    assert document.title == "Rivers"
    assert outline(document) == ["1 Rain", ">1.1 Gauges", "2 Flood", "References"]
    assert [node.page for node in document.children] == [2, 4, 5]


def test_type_size_comes_last():
    sizes = {"Rain": 18, "Gauges": 13, "Flood": 18, "Levees": 13}
    pages = [[line(title, size), *prose()] for title, size in sizes.items()]
    assert outline(toc.read(pdf(pages))) == ["Rain", ">Gauges", "Flood", ">Levees"]


def test_running_heads_and_page_numbers_are_dropped():
    pages = [
        [line("4/8/12 River Manual", 8, y=760), *prose(about), line(f"Page {n} of 9", 8, y=30)]
        for n, about in enumerate("abcdefghi", 1)
    ]
    expected = " ".join(text for about in "abcdefghi" for text, *_ in prose(about))
    assert toc.read(pdf(pages)).text.split() == expected.split()


def test_words_and_sentences_run_over_lines_and_pages():
    first = [line("The river leaves a great deal of its sedi-"), line("ment on the plain, where")]
    document = toc.read(pdf([first, [line("it stays.")]]))
    assert document.text == (
        "The river leaves a great deal of its sediment on the plain, where it stays."
    )


def test_a_scan_is_named_as_one():
    scan = io.BytesIO()
    Image.new("L", (60, 80), 200).save(scan, "PDF")
    with pytest.raises(InputError, match=r"scan\.pdf .*scanned.*OCR"):
        toc.read(scan.getvalue(), name="scan.pdf")


def test_a_password_is_named_and_mere_restrictions_are_no_obstacle():
    with pytest.raises(InputError, match="encrypted"):
        toc.read(pdf([prose()], password="secret"))
    assert "river" in toc.read(pdf([prose()], password="")).text
