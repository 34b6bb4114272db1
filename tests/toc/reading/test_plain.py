import textwrap

import pytest

from tests.toc.documents import PROSE, outline, read

WRAPPED = textwrap.fill(f"{PROSE} {PROSE}", 70)


def book(*headings):
    return "".join(f"{heading}\n\n{WRAPPED}\n\n" for heading in headings)


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        (["CHAPTER I", "CHAPTER II"], None),
        (["Chapter One: Rain", "Chapter Two: Flood"], None),
        (["Глава 1. Дождь", "Глава 2. Паводок"], None),
        (["I. RAIN", "II. FLOOD", "III. SILT"], None),
        (["1", "2", "3"], None),
        (["P R E F A C E", "Chapter 1", "Chapter 2", "Epilogue"], None),
        (["CHAPTER I.\nRain", "CHAPTER II.\n\nFlood"], ["CHAPTER I. Rain", "CHAPTER II. Flood"]),
        (
            ["BOOK I", "CHAPTER I", "CHAPTER II", "BOOK II", "CHAPTER I"],
            ["BOOK I", ">CHAPTER I", ">CHAPTER II", "BOOK II", ">CHAPTER I"],
        ),
        (
            ["1. Rain", "1.1 gauges", "1.2 Is it wet?", "2. Flood", "Appendix A. Maps"],
            ["1. Rain", ">1.1 gauges", ">1.2 Is it wet?", "2. Flood", "Appendix A. Maps"],
        ),
        (
            ["I. THE RAIN", "I.", "II.", "III.", "II. THE FLOOD", "III. THE SILT"],
            ["I. THE RAIN", ">I.", ">II.", ">III.", "II. THE FLOOD", "III. THE SILT"],
        ),
        (["Rain\n====", "Gauges\n------", "Flood\n====="], ["Rain", ">Gauges", "Flood"]),
        ([f"{'=' * 60}\n{title}\n{'=' * 60}" for title in ("Rain", "Flood")], ["Rain", "Flood"]),
    ],
)
def test_headings(headings, expected):
    assert outline(read(book(*headings), ".txt")) == (expected or headings)


def test_wrapped_lines_are_joined_and_sections_know_their_place():
    text = book("1. Rain", "2. Flood")
    _, second = read(text, ".txt").children
    assert second.text == f"{PROSE} {PROSE}"
    assert second.position == text.index("2. Flood")


@pytest.mark.parametrize(
    "contents",
    [
        "CONTENTS\n\n1. Rain\n1.1 Gauges\n2. Flood\n2.1 Levees",
        "Table of Contents\n\n1. Rain 1\n  1.1 Gau ges 1-2\n2. Flo od 14\n  2.1 Levees 20",
        "1. Rain ...... 1\n1.1 Gauges ...... 2\n2. Flood ...... 3\n2.1 Levees ...... 4",
    ],
)
def test_the_printed_contents_are_neither_sections_nor_text(contents):
    headings = ["1. Rain", "1.1 Gauges", "2. Flood", "2.1 Levees"]
    document = read(f"{contents}\n\n{book(*headings)}", ".txt")
    assert outline(document) == ["1. Rain", ">1.1 Gauges", "2. Flood", ">2.1 Levees"]
    assert document.text == ""
    assert all(node.text == f"{PROSE} {PROSE}" for path, node in document.walk() if path)


ROMANS = {"I": "The Rain", "II": "A Long Flood", "III": "Silt", "IV": "Harvest", "V": "Drought"}


@pytest.mark.parametrize(
    ("opening", "entry", "heading"),
    [
        ("Contents\n\n", " CHAPTER {0}.     {1}\n", "CHAPTER {0}.\n{1}"),
        ("CONTENTS\n\nCHAPTER      PAGE\n\n", "  {0}. {1}      12\n\n", "CHAPTER {0}\n\n{1}"),
        ("CONTENTS.\n\n", "CHAPTER {0}.\n\n{1}\n\n", "CHAPTER {0}.\n\n{1}"),
        ("Contents\n\n", " Chapter {0}\n", "Chapter {0}"),
        ("Contents\n\n", " {0}\n", "{0}"),
        ("Contents\n\n", " {0}   {1}\n", "{0}. {1}"),
        ("", "Chapter {0}\n\n", "Chapter {0}"),
        ("", "CHAPTER {0}. {1}\n", "CHAPTER {0}.\n\n{1}"),
        ("", "Chapter {0}. {1}\n", "Chapter {0}"),
    ],
)
def test_a_novels_contents_in_any_layout(opening, entry, heading):
    contents = opening + "".join(entry.format(*chapter) for chapter in ROMANS.items())
    chapters = book(*(heading.format(*chapter) for chapter in ROMANS.items()))
    document = read(f"RIVERS\n\n{contents}\n\n{chapters}", ".txt")
    assert [node.text for node in document.children] == [f"{PROSE} {PROSE}"] * len(ROMANS)
    assert (document.title, document.text) == ("RIVERS", "RIVERS")


def test_very_short_chapters_are_not_taken_for_contents():
    chapters = "".join(f"Chapter {n}\n\nIt rained.\n\n" for n in range(1, 7))
    document = read(f"Book I\n\n{chapters}Book II\n\n{chapters}", ".txt")
    assert [len(part.children) for part in document.children] == [6, 6]


def test_contents_end_where_short_chapters_begin():
    text = "Contents\n\n1. Rain\n2. Flood\n\n1. Rain\n\nIt fell.\n\n2. Flood\n\nIt rose."
    assert [(n.title, n.text) for n in read(text, ".txt").children] == [
        ("1. Rain", "It fell."),
        ("2. Flood", "It rose."),
    ]


def test_the_contents_name_headings_that_have_no_numbers():
    titles = ["The Sisters", "An Encounter", "After the Race"]
    text = "Contents\n\n" + "\n".join(titles) + "\n\n" + book(*titles)
    document = read(text, ".txt")
    assert (outline(document), document.warnings) == (titles, ())


def test_short_lines_are_a_guess_and_say_so():
    document = read(book("Heavy rain", "The flood", "What is left"), ".txt")
    assert outline(document) == ["Heavy rain", "The flood", "What is left"]
    assert "short lines" in document.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        f"{WRAPPED}\n\n1. Buy rope\n2. Buy nails\n3. Build\n\n{WRAPPED}",
        f"{WRAPPED}\n\nChapter 3 explains why the river does this.\n\n{WRAPPED}",
        book(*["------------\n$ make all\n------------"] * 3),
        book("# fetch the code", "# build it"),
        book("ALICE", "BOB", "ALICE", "BOB", "ALICE", "BOB"),
        "so the river\n\num carries silt\n\nand then it floods\n\nright",
        "Row on\nRow hard\nRow home\nRow now\n\nA verse.\n\nRow on\nRow hard\nRow home\nRow now",
    ],
    ids=["list", "sentence", "listings", "comments", "speakers", "speech", "refrain"],
)
def test_text_with_no_headings_is_kept_whole(text):
    document = read(text, ".txt")
    assert (document.children, document.text.split()) == ((), text.split())


def test_an_underlined_first_line_over_numbered_chapters_is_the_title():
    titles = ["River Manual", "1. Rain", "2. Flood", "3. Silt"]
    document = read(book(*(f"{title}\n{'*' * len(title)}" for title in titles)), ".txt")
    assert [document.title, *outline(document)] == titles


def test_running_lines_of_paged_text_are_dropped():
    pages = [
        f"RFC 0   Rivers   May 2001\n\n{book(f'{n}.  Topic {name}')}Author   [Page {n}]\n"
        for n, name in enumerate("ABCD", 1)
    ]
    document = read("\f\n".join(pages), ".txt")
    assert outline(document) == ["1. Topic A", "2. Topic B", "3. Topic C", "4. Topic D"]
    assert set(document.full_text().split()) == set(PROSE.split())


def test_gutenberg_wrapping_is_left_out_with_a_warning():
    marker = "*** {} OF THE PROJECT GUTENBERG EBOOK RIVERS ***\n\n"
    chapters = book("CHAPTER I", "CHAPTER II")
    text = (
        f"Title: Rivers\n\n{marker.format('START')}{chapters}{marker.format('END')}Section 1. Terms"
    )
    document = read(text, ".txt")
    assert (document.title, outline(document)) == ("Rivers", ["CHAPTER I", "CHAPTER II"])
    assert "Terms" not in document.full_text()
    assert "Gutenberg" in document.warnings[0]


LONG = f"{WRAPPED}\n\n" * 12


@pytest.mark.parametrize(
    "text",
    [
        f"{LONG}0.5. So is that half a metre?\n\n{LONG}1. That is all\n\n{LONG}",
        f"{LONG}1. Okay\n\n{LONG}2. Right\n\n{LONG}",
        f"2.5 Metres of it\n\n{LONG}2.6 Or so\n\n{LONG}",
        book("Check the gauge", "Close the gate", "Call the warden", "Log the level") + LONG,
        book("1. Check the gauge", "2. Close the gate", "3. Call", "4. Log it", "5. Rest") + LONG,
    ],
    ids=["spoken numbers", "late count", "no start", "checklist", "numbered checklist"],
)
def test_lines_that_form_no_plausible_outline_are_text(text):
    document = read(text, ".txt")
    assert (document.children, document.text.split()) == ((), text.split())


def test_a_paper_may_be_mostly_one_section():
    text = book("1. Introduction", "2. Method") + LONG + book("3. Conclusion")
    assert len(read(text, ".txt").children) == 3


def test_the_contents_of_a_box_are_text():
    text = book("1. Unpacking") + "Contents\n\nScrews 12\n\nBolts 4\n\n" + book("2. Building")
    assert "Screws 12\n\nBolts 4" in read(text, ".txt").full_text()
