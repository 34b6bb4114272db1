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


def chapters(*titles):
    return [[line(title, 16), *prose(f"load {'abcd'[n]}")] for n, title in enumerate(titles)]


@pytest.mark.parametrize(
    "titles", [["Origins", "1914", "1918"], ["1", "2", "3"], ["__init__", "_exit", "setup.tex"]]
)
def test_a_bookmark_may_be_a_number_or_a_name_in_code(titles):
    marks = [(title, page, None) for page, title in enumerate(titles, 1)]
    assert outline(toc.read(pdf(chapters(*titles), [*marks, ("_Toc4711", 3, None)]))) == titles


@pytest.mark.parametrize(
    "name", ["ch0{}", "Part{}.pdf", "{}_river_final", "Microsoft Word - a{}.doc", "Page {}", "{}"]
)
def test_bookmarks_that_name_files_or_pages_give_way_to_headings(name):
    titles = ["Rain", "Flood", "Silt"]
    marks = [(name.format(page), page, None) for page in (1, 2, 3)]
    assert outline(toc.read(pdf(chapters(*titles), marks))) == titles


def test_a_bookmark_that_leads_nowhere_is_found_by_its_title_or_reported():
    marks = [("Part", None, None), ("Rain", None, "Part"), ("Flood", 2, None)]
    marks += [("Silt", None, None), ("Maps", None, None)]
    document = toc.read(pdf(chapters("Rain", "Flood", "Silt"), marks))
    assert outline(document) == ["Part", ">Rain", "Flood", "Silt"]
    assert [node.page for node in document.children] == [1, 2, 3]
    assert "“Maps”" in document.warnings[0]


def test_numbers_that_start_again_in_smaller_type_are_subsections():
    sizes = {r"1\) Scope": 18, r"2\) Requirements": 18, "1.0 Basis": 14, "1.1 Policy": 12}
    sizes |= {"2.0 Tasks": 14, "3.0 Review": 14, r"3\) Notes": 18}
    pages = [[line(title, size), *prose()] for title, size in sizes.items()]
    assert outline(toc.read(pdf(pages))) == [
        *("1) Scope", "2) Requirements", ">1.0 Basis", ">>1.1 Policy", ">2.0 Tasks"),
        *(">3.0 Review", "3) Notes"),
    ]


@pytest.mark.parametrize(
    "titles", [["1.1 Early rain", "1.2 Late rain"], ["Early rain", "Late rain"]]
)
def test_run_in_headings(titles):
    (first, *_), last = prose()
    leads = [f"{titles[0]}. ", "Theorem 1. ", f"{titles[1]}. "]
    document = toc.read(pdf([[part for lead in leads for part in (line(f"{lead}|{first}"), last)]]))
    assert outline(document) == titles
    assert document.children[1].text == f"{first} {last[0]}"
    assert "Theorem 1. The river" in document.children[0].text


def test_a_footnote_follows_its_paragraph_and_interrupts_no_sentence():
    first = [
        line("The river covers 5 km^2^ of the plain^1^ and leaves a great deal of silt where"),
        line("1 See The Map", 7, y=60),
    ]
    assert toc.read(pdf([first, [line("it stays.")]])).text == (
        "The river covers 5 km² of the plain and leaves a great deal of silt where it stays."
        "\n\nSee The Map"
    )


def test_each_slide_is_a_section():
    def slide(title, *points):
        return [
            line(title, 28, y=700),
            *(line(p, 18, y=600 - 40 * n) for n, p in enumerate(points)),
        ]

    pages = [
        [line("Rivers", 36, y=400)],
        [line("Water", 32, y=400)],
        slide("Rain", "falls on the hills all through the year"),
        slide("Rain", "falls on the hills all through the year", "runs off"),
        slide(r"Rain \(cont.\)", "soaks in"),
        slide("Flood", "1. Rises", "2. Falls"),
        [line("Land", 32, y=400)],
        slide("Silt", "settles"),
    ]
    document = toc.read(pdf(pages, width=1200))
    assert (document.title, outline(document)) == (
        "Rivers",
        ["Water", ">Rain", ">Flood", "Land", ">Silt"],
    )
    assert (
        document.at((0, 0)).text
        == "falls on the hills all through the year\n\nruns off\n\nsoaks in"
    )
