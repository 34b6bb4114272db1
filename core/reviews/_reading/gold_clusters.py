"""A reference clustering of phrases: a table with polarity, phrase and property."""

from core._errors import InputError
from core._files import Source, name_of
from core.reviews._data.corpus import Keyphrase, Polarity
from core.reviews._reading.formats import open_table
from core.reviews._reading.table import Options, Report, as_text
from core.reviews._reading.values import clean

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
