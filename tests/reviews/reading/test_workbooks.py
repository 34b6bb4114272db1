import datetime
import io
import zipfile
from pathlib import Path

import pytest

from core import reviews
from tests.reviews.reading.files import TEXTS, listed, workbook

SOUP = "The soup was very good today"


def edited(content, *replacements):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(packed, "w") as copy:
        for member in source.namelist():
            text = source.read(member).decode()
            for old, new in replacements:
                text = text.replace(old, new)
            copy.writestr(member, text)
    assert packed.getvalue() != content
    return packed.getvalue()


def test_other_sheets_are_named_and_can_be_read():
    header = ["rating", "text"]
    content = workbook(
        {"Notes": [["Hello"]], "Oak": [header, [1, SOUP]], "Elm": [header, [2, SOUP], [3, SOUP]]}
    )
    first = reviews.read(content)
    assert [review.rating for review in first] == [2, 3]
    assert "read the sheet 'Elm', not 'Notes', 'Oak'" in first.warnings[0]
    assert [review.rating for review in reviews.read(content, sheet="oak")] == [1]
    every = reviews.read(content, sheet="all", columns={"product": "sheet"})
    assert [(r.product, r.rating) for r in every] == [("Oak", 1), ("Elm", 2), ("Elm", 3)]


def test_a_workbook_is_read_as_excel_shows_it():
    def change(book):
        book["S"].merge_cells("A2:A3")
        book["S"]["A2"].number_format = "000"

    rows = [
        ["product", "rating", "text"],
        [7, datetime.datetime(2024, 4, 5), SOUP],
        [None, 2, "=) fine"],
    ]
    corpus = reviews.read(workbook({"S": rows}, change))
    assert [(r.product, r.rating, r.text) for r in corpus] == [
        ("007", 4, SOUP),
        ("007", 2, "=) fine"),
    ]


def test_text_stored_as_a_formula_is_kept_outside_the_other_cells():
    rows = [[None, "rating"], ["=) fine", 4], ["=D great"]]
    content = workbook({"S": rows})
    corpus = reviews.read(content, header_row=1, columns={"text": "column 1"})
    assert [(r.text, r.rating) for r in corpus] == [("=) fine", 4), ("=D great", None)]


def test_a_text_that_is_merged_over_two_rows_is_one_review():
    rows = [["rating", "text"], [4, "Hot soup"], [2, None]]
    content = workbook({"S": rows}, lambda book: book["S"].merge_cells("B2:B3"))
    assert [(r.rating, r.text) for r in reviews.read(content)] == [(4, "Hot soup")]


def test_a_csv_that_was_opened_into_one_column_is_split():
    corpus = reviews.read(workbook({"S": [["text,pros"], ['"Good, hot soup",fast']]}))
    assert (corpus.reviews[0].text, listed(corpus)) == ("Good, hot soup", [["+fast"]])


def test_a_table_away_from_the_corner_keeps_its_rows_numbers_and_merges():
    rows = [
        [],
        [],
        *([None, None, *row] for row in (["product", "text"], ["Oak", SOUP], [None, "Hot"])),
    ]
    content = workbook({"S": rows}, lambda book: book["S"].merge_cells("C4:C5"))
    assert [r.product for r in reviews.read(content, header_row=3)] == ["Oak", "Oak"]


@pytest.mark.parametrize(
    ("cell", "cons", "warning"),
    [
        ('<c r="B2" t="str"><f>IF(A2="","x","")</f><v></v></c>', [], None),
        ('<c r="B2" t="str"><f>LOWER("COLD")</f><v>cold</v></c>', ["-cold"], None),
        ('<c r="B2"><f>LOWER(C2)</f><v/></c>', [], "no saved result"),
        ('<c r="B2" t="e"><v>#SPILL!</v></c>', [], "a spreadsheet error"),
        ('<c r="B2" t="inlineStr"><is><t>cold_x000B_wet</t></is></c>', ["-cold", "-wet"], None),
        ('<c r="B2" t="str"><v>cold_x005F_x000D_</v></c>', ["-cold"], None),
    ],
)
def test_a_cell_is_read_as_its_result(cell, cons, warning):
    plain = workbook({"S": [["text", "cons"], [SOUP]]})
    corpus = reviews.read(edited(plain, ("</row></sheetData>", f"{cell}</row></sheetData>")))
    assert listed(corpus) == [cons]
    assert [warning in each for each in corpus.warnings] == [True] * bool(warning)


def test_strict_open_xml():
    usual, strict = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    content = edited(
        workbook({"S": [["text"], [SOUP]]}),
        (f"{usual}spreadsheetml/2006/main", f"{strict}spreadsheetml/main"),
        (f"{usual}officeDocument/2006/relationships", f"{strict}officeDocument/relationships"),
    )
    assert [review.text for review in reviews.read(content)] == [SOUP]


@pytest.mark.parametrize("name", ["tents.xls", "tents.ods"])
def test_older_and_open_workbooks(name):
    corpus = reviews.read(Path(__file__).with_name(name))
    assert [(r.text, r.rating, r.date) for r in corpus] == [
        (TEXTS[0], 2, datetime.date(2024, 3, 9)),
        (TEXTS[1], 4.5, datetime.date(2024, 4, 1)),
    ]
