import json

import pandas as pd
import pytest

from core import InputError, reviews
from core._files import LONGEST_CELL, MOST_COLUMNS
from tests.reviews.reading.files import as_csv, workbook

NAMES = ["text", *(f"c{n}" for n in range(MOST_COLUMNS))]
TABLES = {
    "CSV": as_csv,
    "JSON": lambda rows: json.dumps([dict(zip(*rows, strict=True))]).encode(),
    "DataFrame": lambda rows: pd.DataFrame(rows[1:], columns=rows[0]),
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_cell_past_the_limit_is_refused_by_its_row(kind):
    with pytest.raises(InputError, match=r"(row|record) \d: one cell has over 5,000,000"):
        reviews.read(TABLES[kind]([["text"], ["x" * (LONGEST_CELL + 1)]]))


@pytest.mark.parametrize("save", [*TABLES.values(), lambda rows: workbook({"S": rows})])
def test_too_many_columns_are_refused(save):
    with pytest.raises(InputError, match="over 2,000 columns"):
        reviews.read(save([NAMES, ["Hot soup"] * len(NAMES)]))


def test_a_long_reviews_commas_and_a_spreadsheets_empty_columns_do_not_count():
    long = "hot, " * MOST_COLUMNS + "and wet"
    assert reviews.read(f"rating\ttext\n4\t{long}\n".encode()).reviews[0].text == long
    padded = as_csv([[cell, *[""] * 3000] for cell in ("text", "Hot soup")])
    assert [review.text for review in reviews.read(padded)] == ["Hot soup"]


def test_a_long_run_of_quotation_marks_is_read():
    corpus = reviews.read(b"text,rating\n" + b'"' * 200 + b"so-called soup,4\nHot soup,5\n")
    assert [review.rating for review in corpus] == [4, 5]
