"""Small files for the reader's tests."""

import csv
import io

import openpyxl

from core import reviews

TEXTS = [
    "The zip broke after a week of rain.",
    "Roomy, and it dries in minutes.",
    "Nobody answered my emails about the refund.",
    "Pegs bend as soon as you look at them.",
    "We pitched it alone in the dark, which says a lot.",
    "Too heavy to carry up any real hill.",
]


def as_csv(rows):
    written = io.StringIO()
    csv.writer(written).writerows(rows)
    return written.getvalue().encode()


def read_columns(columns, /, **options):
    """A table of these columns, with as many of `TEXTS` as it needs unless it has its own text."""
    rows = len(next(iter(columns.values())))
    columns = {"text": TEXTS[:rows]} | columns
    columns = {header: cells for header, cells in columns.items() if cells}
    table = [columns, *zip(*columns.values(), strict=True)]
    return reviews.read(as_csv(table), name="f.csv", **options)


def listed(corpus):
    return [[(p.polarity or "") + p.text for p in review.keyphrases] for review in corpus]


def workbook(sheets, change=lambda book: None):
    book, packed = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(packed)
    return packed.getvalue()
