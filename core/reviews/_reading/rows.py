"""From a table's rows to reviews."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator, Mapping

from core._errors import InputError
from core._remedies import Remedy
from core.reviews._data.corpus import PHRASE_ROLES, Keyphrase, Review
from core.reviews._reading import values
from core.reviews._reading.columns import Column, choose_columns, profile
from core.reviews._reading.labels import opening_label, sections
from core.reviews._reading.names import CONTENT_ROLES
from core.reviews._reading.phrases import as_list, split_phrases
from core.reviews._reading.table import Cell, Options, Report, Row, Table, as_text
from core.text.decoding import repair_mojibake

_LISTS_OF_BOTH = re.compile(r"\bpros\W*:.*\bcons\W*:", re.IGNORECASE | re.DOTALL)


class ReviewReader:
    """Learns a table's columns in one pass, and gives its reviews in another."""

    def __init__(self, table: Table, options: Options) -> None:
        self._table, self._name = table, options.name
        self.report = Report(options.name, table.unit)
        trial = Report(options.name, table.unit)
        columns = profile(table.rows(trial), options.name)
        if not columns:
            raise self._no_reviews(trial)
        self.headers = tuple(columns)
        self.roles, guesses = choose_columns(columns, options)
        self.guesses = [*table.warnings, *guesses]
        held = {role: columns[header] for role, header in self.roles.items()}
        self._labelled = _has_labels(held)
        self._scraped = sum(map(values.has_html, held.get("text", Column()).values)) > 2
        self._scale = _usual_scale(held.get("rating", Column()))
        order = options.date_order or values.find_date_order(held.get("date", Column()).values)
        self._date_order = order or "dmy"
        if order is None:
            self.guesses.append(
                f"{self._name}: dates such as {next(iter(held['date'].values))} could have the day "
                f"or the month first, so {self.roles.pop('date')!r} was kept as text. "
                f"Say which: dmy or mdy {Remedy('date_order')}."
            )

    def numbered_reviews(self) -> Iterator[tuple[int, Review]]:
        count = 0
        for row in self._table.rows(self.report):
            if review := self._review(row, str(count + 1)):
                count += 1
                yield row.number, review
        if not count:
            raise self._no_reviews(self.report)

    def _no_reviews(self, report: Report) -> InputError:
        causes = "".join(f" {warning}" for warning in report.warnings())
        return InputError(
            f"{self._name} holds no reviews.{causes} Each needs some text, pros or cons."
        )

    def _review(self, row: Row, ordinal: str) -> Review | None:
        cells = {header: self._clean(cell, row.number) for header, cell in row.cells.items()}
        held = {role: cells.get(header, "") for role, header in self.roles.items()}
        content = self._content(held, row.number)
        text = content.get("text", "")
        text = text if isinstance(text, str) else "\n".join(text)
        if self._scraped and values.has_html(text):
            self.report.note("HTML line breaks and entities were read as text", row.number)
            text = values.clean(values.without_html(text))
        text = "" if values.is_missing(text) else text
        phrases = tuple(
            Keyphrase(phrase, polarity)
            for role, polarity in PHRASE_ROLES.items()
            if content.get(role)
            for phrase in split_phrases(content[role], polarity)
        )
        if not text and not phrases:
            if any(cells.values()):
                self.report.note("skipped, with no text and no phrases", row.number)
            return None
        product = as_text(held.get("product", ""))
        if not product and "product" in held:
            self.report.note("no product is named", row.number)
        elif values.is_rounded(product):
            self.report.note(
                "a spreadsheet rounded the product's id; export it as text", row.number
            )
        used = self.roles.values()
        return Review(
            id=as_text(held.get("id", "")) or (f"#{ordinal}" if "id" in held else ordinal),
            text=text,
            keyphrases=phrases,
            product=product or None,
            rating=self._rating(as_text(held.get("rating", "")), row.number),
            gold=_gold(held.get("gold", "")),
            fields={h: as_text(cell) for h, cell in cells.items() if cell and h not in used},
            date=self._date(as_text(held.get("date", "")), row.number),
        )

    def _clean(self, cell: Cell, number: int) -> Cell:
        if isinstance(cell, list):
            return [str(self._clean(item, number)) for item in cell]
        repaired = repair_mojibake(cell)
        if repaired != cell:
            self.report.note("garbled characters, such as Ã© for é, were repaired", number)
        if values.is_spreadsheet_error(cell):
            self.report.note("a spreadsheet error, such as #NAME?, was read as empty", number)
            return ""
        return values.unguarded(values.clean(repaired))

    def _content(self, held: Mapping[str, Cell], number: int) -> Mapping[str, Cell]:
        """The text and the phrase lists. A label inside a cell counts for more than its column."""
        content: dict[str, Cell] = {}
        moved: dict[str, str] = {}
        for role in CONTENT_ROLES:
            cell = held.get(role, "")
            if isinstance(cell, list):
                content[role] = cell
            elif self._labelled:
                parts = sections(cell, role)
                content[role] = parts.pop(role, "")
                moved |= {label: part for label, part in parts.items() if part}
            else:
                label, rest = opening_label(cell)
                content[role] = rest if label == role != "text" else cell
        if moved:
            self.report.note("text was placed by its label, such as Pros:, not its column", number)
        for role, part in moved.items():
            # In a row that slid left, an unlabelled cell comes from the column after the lists.
            own = as_text(content[role])
            slid = role != "text" and opening_label(as_text(held.get(role, "")))[0] != role
            content[role] = part if slid or not own else f"{own}\n{part}"
        return content

    def _rating(self, text: str, number: int) -> float | None:
        if values.is_missing(text):
            return None
        rating = values.parse_rating(text)
        if rating is None and (rating := values.rating_from_date(text)):
            self.report.note("a date was read as the rating that it once was, such as 4/5", number)
        if rating is None:
            self.report.note("the rating is not a number, and was left empty", number)
            return None
        if rating.scale and self._scale and rating.scale != self._scale:
            self.report.note(f"the rating was converted to a scale of {self._scale:g}", number)
            return rating.value * self._scale / rating.scale
        return rating.value

    def _date(self, text: str, number: int) -> datetime.date | None:
        if values.is_missing(text):
            return None
        day = values.parse_date(text, self._date_order)
        if day is None:
            self.report.note("the date cannot be read, and was left empty", number)
        return day


def _has_labels(held: Mapping[str, Column]) -> bool:
    """Whether labels in cells are the file's habit, and not a few authors'."""
    lists = [role for role in ("pros", "cons") if role in held]
    if lists:
        return any(
            held[role].share(lambda cell: opening_label(cell)[0] in lists) > 0.5 for role in lists
        )
    return "text" in held and held["text"].share(_LISTS_OF_BOTH.search) > 0.5


def _usual_scale(column: Column) -> float | None:
    ratings = filter(None, map(values.parse_rating, column.values.elements()))
    scales = Counter(rating.scale for rating in ratings if rating.scale)
    return max(scales, key=scales.__getitem__, default=None)


def _gold(cell: Cell) -> tuple[str, ...] | None:
    """An empty cell is unlabelled. An empty list, or "none", says that no property applies."""
    if cell == "":
        return None
    items = as_list(cell)
    names = map(str.strip, re.split(r"[,;|\n]", str(cell)) if items is None else items)
    return tuple(dict.fromkeys(name for name in names if not values.is_missing(name)))
