"""The one way in for reviews: a file's format, then its table, its columns and its rows."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from core._errors import InputError
from core._files import Source, name_of
from core.reviews._data.corpus import Corpus, Keyphrase, Polarity, Review, ReviewStream, Side
from core.reviews._reading.formats import open_table
from core.reviews._reading.sources import SourceReader, Sources, listed, source_name
from core.reviews._reading.table import ChosenColumns, DateOrder, Options, Report, as_text
from core.reviews._reading.values import clean

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["preview", "read", "read_clusters", "stream"]

_log = logging.getLogger(__name__)


def read(
    source: Sources,
    *,
    name: str | None = None,
    columns: ChosenColumns | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    date_order: DateOrder | None = None,
    skip_repeats: bool = True,
    join_products: bool = False,
    side: Side | None = None,
    language: str | None = None,
) -> Corpus:
    """Read reviews from a path, from a file's bytes or from a DataFrame, or from a list of them.

    The format is found from the contents: CSV, TSV, XLSX, XLS, ODS, JSON, JSON Lines,
    "Pros: / Cons:" blocks, or plain text. The corpus's `warnings` say what was skipped or guessed.
    A list may start with a corpus, which stays whole and gains the new reviews of the rest.
    Their columns then play the roles that they played in it.

    Args:
        name: What messages call the source.
        columns: The column for a role, or None to leave the role empty. The roles are text,
            pros, cons, keyphrases, title, product, rating, date, id and gold. The rest are found.
            Each of the first four may take a list of columns, such as a survey's questions.
        header_row: The row that names the columns, counting from 1, or 0 if there is none.
        date_order: "dmy" or "mdy", for dates such as 01/02/2024.
        skip_repeats: Whether a review that comes again, as where exports overlap, counts once.
        join_products: Whether names that differ only in case or spaces are one product.
        side: "pros" or "cons", where every text is of that side, as a survey's answers may be.
        language: A code such as "de". Otherwise a fit finds the language.
    """
    if isinstance(first := listed(source)[0], Corpus):
        side, language = side or first.side, language or first.language
    options = Options(name or "", columns or {}, encoding, separator, sheet, header_row, date_order)
    options = replace(options, skip_repeats=skip_repeats, join_products=join_products, side=side)
    reader = SourceReader(source, options, whole=True)
    reviews = tuple(reader.reviews(distinct_ids=True))
    return Corpus(
        reviews,
        name=reader.name,
        warnings=(*reader.guesses, *reader.notes()),
        columns={role: h[0] if len(h) == 1 else tuple(h) for role, h in reader.roles.items()},
        headers=reader.headers,
        sheets=reader.sheets,
        side=side,
        language=language,
    )


def stream(
    source: Sources,
    *,
    name: str | None = None,
    columns: ChosenColumns | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    date_order: DateOrder | None = None,
    skip_repeats: bool = True,
    join_products: bool = False,
) -> Iterator[Review]:
    """The reviews that `read` gives, one at a time, with warnings logged and ids as typed.

    JSON Lines, CSV and text files of any size take bounded memory.
    """
    options = Options(name or "", columns or {}, encoding, separator, sheet, header_row, date_order)
    options = replace(options, skip_repeats=skip_repeats, join_products=join_products)
    reader = SourceReader(source, options, whole=False)
    for warning in reader.guesses:
        _log.warning(warning)

    def reviews() -> Iterator[Review]:
        yield from reader.reviews(distinct_ids=False)
        for warning in reader.notes():
            _log.warning(warning)

    return ReviewStream(reader.name, reviews(), lambda: (*reader.guesses, *reader.notes()))


def preview(
    source: "Source | pd.DataFrame", rows: int = 20, *, name: str | None = None, **settings: Any
) -> "pd.DataFrame":
    """The first rows under the file's own headers, for choosing columns. Options as in `read`.

    The frame's `attrs["sheets"]` are a workbook's sheets.
    """
    import pandas as pd

    options = Options(name or source_name(source), **settings)
    table = open_table(source, options, whole=True)
    first = list(islice(table.rows(Report(options.name, table.unit)), rows))
    cells = [{header: as_text(cell) for header, cell in row.cells.items()} for row in first]
    frame = pd.DataFrame(cells, index=[row.number for row in first]).fillna("")
    frame.attrs["sheets"] = table.sheets
    return frame


_POLARITIES: dict[str, Polarity] = {
    **dict.fromkeys(["+", "pro", "pros", "positive"], "+"),
    **dict.fromkeys(["-", "−", "con", "cons", "negative"], "-"),
    **dict.fromkeys(["", "none"], None),
}


def read_clusters(source: Source, *, name: str | None = None) -> dict[Keyphrase, str]:
    """The property of each phrase. The column `polarity` may be left out."""
    name = name_of(source, name)
    options = Options(name, columns={"text": "phrase", "gold": "property"})
    table = open_table(source, options, whole=True)
    properties: dict[Keyphrase, str] = {}
    for number, row in table.rows(Report(name, table.unit)):
        cells = {header.lower(): clean(as_text(cell)) for header, cell in row.items()}
        where = f"{name}, {table.unit} {number}"
        if not (cells.get("phrase") and cells.get("property")):
            raise InputError(
                f"{where} lacks a phrase or a property. "
                "A clustering has the columns polarity, phrase and property."
            )
        sign = cells.get("polarity", "").lower().removeprefix("'")
        if sign not in _POLARITIES:
            raise InputError(f"{where}: {sign!r} is no polarity. Write +, - or nothing.")
        phrase = Keyphrase(cells["phrase"], _POLARITIES[sign])
        if properties.setdefault(phrase, cells["property"]) != cells["property"]:
            raise InputError(f"{where} gives {phrase.text!r} a second property. Keep one.")
    if not properties:
        raise InputError(f"{name} lists no phrases. Add rows of polarity, phrase and property.")
    return properties
