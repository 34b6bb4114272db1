"""The one way in for reviews: a file's format, then its table, its columns and its rows."""

import logging
import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from core._files import Source, name_of
from core.reviews._data.corpus import Corpus, Review, ReviewStream, Side
from core.reviews._reading.formats import open_table
from core.reviews._reading.rows import ReviewReader
from core.reviews._reading.table import ChosenColumns, DateOrder, Options, Report, as_text

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["preview", "read", "stream"]

_log = logging.getLogger(__name__)


def read(
    source: "Source | pd.DataFrame",
    *,
    name: str | None = None,
    columns: ChosenColumns | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    date_order: DateOrder | None = None,
    skip_repeats: bool = False,
    join_products: bool = False,
    side: Side | None = None,
    language: str | None = None,
) -> Corpus:
    """Read reviews from a path, from a file's bytes or from a DataFrame.

    The format is found from the contents: CSV, TSV, XLSX, XLS, ODS, JSON, JSON Lines,
    "Pros: / Cons:" blocks, or plain text. The corpus's `warnings` say what was skipped or guessed.

    Args:
        name: What messages call the source.
        columns: The column for a role, or None to leave the role empty. The roles are text,
            pros, cons, keyphrases, title, product, rating, date, id and gold. The rest are found.
            Each of the first four may take a list of columns, such as a survey's questions.
        header_row: The row that names the columns, counting from 1, or 0 if there is none.
        date_order: "dmy" or "mdy", for dates such as 01/02/2024.
        skip_repeats: Whether a review that comes again is left out.
        join_products: Whether names that differ only in case or spaces are one product.
        side: "pros" or "cons", where every text is of that side, as a survey's answers may be.
        language: A code such as "de". Otherwise a fit finds the language.
    """
    name = _name(source, name)
    options = Options(name, columns or {}, encoding, separator, sheet, header_row, date_order)
    options = replace(options, skip_repeats=skip_repeats, join_products=join_products, side=side)
    table = open_table(source, options, whole=True)
    reader = ReviewReader(table, options)
    reviews = tuple(_with_distinct_ids(reader))
    return Corpus(
        reviews,
        name=name,
        warnings=(*reader.guesses, *reader.report.warnings()),
        columns={role: h[0] if len(h) == 1 else tuple(h) for role, h in reader.roles.items()},
        headers=reader.headers,
        sheets=table.sheets,
        side=side,
        language=language,
    )


def stream(
    source: "Source | pd.DataFrame",
    *,
    name: str | None = None,
    columns: ChosenColumns | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    date_order: DateOrder | None = None,
    skip_repeats: bool = False,
    join_products: bool = False,
) -> Iterator[Review]:
    """The reviews that `read` gives, one at a time, with warnings logged and ids as typed.

    JSON Lines, CSV and text files of any size take bounded memory.
    """
    name = _name(source, name)
    options = Options(name, columns or {}, encoding, separator, sheet, header_row, date_order)
    options = replace(options, skip_repeats=skip_repeats, join_products=join_products)
    reader = ReviewReader(open_table(source, options, whole=False), options)
    for warning in reader.guesses:
        _log.warning(warning)

    def reviews() -> Iterator[Review]:
        yield from (review for _, review in reader.numbered_reviews())
        for warning in reader.report.warnings():
            _log.warning(warning)

    return ReviewStream(name, reviews(), lambda: (*reader.guesses, *reader.report.warnings()))


def preview(
    source: "Source | pd.DataFrame", rows: int = 20, *, name: str | None = None, **settings: Any
) -> "pd.DataFrame":
    """The first rows under the file's own headers, for choosing columns. Options as in `read`.

    The frame's `attrs["sheets"]` are a workbook's sheets.
    """
    import pandas as pd

    options = Options(_name(source, name), **settings)
    table = open_table(source, options, whole=True)
    first = list(islice(table.rows(Report(options.name, table.unit)), rows))
    cells = [{header: as_text(cell) for header, cell in row.cells.items()} for row in first]
    frame = pd.DataFrame(cells, index=[row.number for row in first]).fillna("")
    frame.attrs["sheets"] = table.sheets
    return frame


def _name(source: "Source | pd.DataFrame", name: str | None) -> str:
    if isinstance(source, str | bytes | os.PathLike):
        return name_of(source, name)
    return name or "the DataFrame"


def _with_distinct_ids(reader: ReviewReader) -> Iterator[Review]:
    uses: dict[str, int] = {}
    for number, review in reader.numbered_reviews():
        typed = review.id
        if typed in uses:
            reader.report.note("the id was used before, and was given a suffix such as #2", number)
        while review.id in uses:
            uses[typed] += 1
            review = replace(review, id=f"{typed}#{uses[typed]}")
        uses[review.id] = 1
        yield review
