"""From a table's rows to reviews."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence

from core._errors import InputError, Remedy
from core.reviews._data.corpus import PHRASE_ROLES, Keyphrase, Review, Side
from core.reviews._reading import dates, ratings, values
from core.reviews._reading.columns import Column, ColumnChoice, profile
from core.reviews._reading.names import CONTENT_ROLES
from core.reviews._reading.phrases import as_list, split_phrases
from core.reviews._reading.prose import opening_label, sections
from core.reviews._reading.repeats import ReviewRow, Spellings, are_choices
from core.reviews._reading.table import Cell, Options, Report, Row, Table, as_text
from core.text.decoding import repair_mojibake

_UNCOMPUTED = "a formula has no saved result, and was read as empty; save the file in a spreadsheet"
_ONLY_A_MONTH = "the date gives only a month, and was read as its first day"
_COUNTED_BACK = "a date such as “2 months ago” was counted back from the day of collection"


class ReviewReader:
    """Learns a table's columns in one pass, and gives its reviews in another."""

    def __init__(self, table: Table, options: Options, spellings: Spellings) -> None:
        self._table, self._options = table, options
        self.report = Report(options.name, table.unit)
        trial = Report(options.name, table.unit)
        columns = profile(table.rows(trial), options.name)
        if not columns:
            raise self._no_reviews(trial)
        self.headers, self.sheets = tuple(columns), table.sheets
        choice = ColumnChoice(columns, table, options)
        self.roles, self._collected = choice.roles, choice.collected
        self.guesses = [*table.warnings, *(f"{options.name}: {note}." for note in choice.notes)]
        held = {role: columns[headers[0]] for role, headers in self.roles.items()}
        self._content = ContentReader(self.roles, held, options.side, self.report)
        said = [h for role in CONTENT_ROLES for h in self.roles.get(role, ())]
        self.has_choices = any(are_choices(columns[header].values) for header in said)
        self._scale = ratings.Scale(held.get("rating", Column()).values)
        self.top_rating = self._scale.top
        products = held.get("product", Column()).values.most_common()
        self._spellings = spellings
        for name, _ in products:
            spellings.usual(name)
        self._first_twin = ""
        order = options.date_order or dates.find_date_order(held.get("date", Column()).values)
        self._date_order = order or "dmy"
        if order is None:
            self.guesses.append(
                f"{options.name}: dates such as {next(iter(held['date'].values))} could have the "
                f"day or the month first, so {self.roles.pop('date')[0]!r} was kept as text. "
                f"Say which: dmy or mdy {Remedy('date_order')}."
            )
        collected = columns[self._collected] if self._collected else Column()
        self._order_of_collection = options.date_order or dates.find_date_order(collected.values)
        self._used = {h for role, headers in self.roles.items() if role != "title" for h in headers}
        self._first_headers = {role: headers[0] for role, headers in self.roles.items()}

    def entries(self, before: int = 0) -> Iterator[ReviewRow]:
        """Reviews with no id are numbered on from the `before` of earlier files."""
        count, dated = before, self._first_headers.get("date", "")
        for row in self._table.rows(self.report):
            if review := self._review(row, str(count + 1)):
                count += 1
                date = as_text(row.cells.get(dated, ""))
                yield ReviewRow(row.number, review, date if dates.has_time(date) else "")
        if count == before:
            raise self._no_reviews(self.report)

    def _no_reviews(self, report: Report) -> InputError:
        causes = "".join(f" {warning}" for warning in report.warnings())
        return InputError(
            f"{self._options.name} holds no reviews.{causes} Each needs some text, pros or cons."
        )

    def _review(self, row: Row, ordinal: str) -> Review | None:
        cells = self._cleaned(row)
        text, phrases, originals = self._content.read(cells, row.number)
        title = self._content.title(cells, row.number)
        if not (title or text or phrases):
            if any(cells.values()):
                self.report.note("skipped, with no text and no phrases", row.number)
            return None
        fields = {h: as_text(cell) for h, cell in cells.items() if cell and h not in self._used}
        held = {role: cells.get(header, "") for role, header in self._first_headers.items()}
        product = as_text(held.get("product", ""))
        return Review(
            id=as_text(held.get("id", "")) or (f"#{ordinal}" if "id" in held else ordinal),
            title=title,
            text=text,
            keyphrases=phrases,
            product=self._product(product, row.number) if "product" in held else None,
            rating=self._rating(as_text(held.get("rating", "")), row.number),
            gold=_gold(held.get("gold", "")),
            fields=originals | fields,
            date=self._date(as_text(held.get("date", "")), fields, row.number),
        )

    def _cleaned(self, row: Row) -> dict[str, Cell]:
        if values.are_plain(row.cells.values()):
            return {header: str(cell).strip() for header, cell in row.cells.items()}
        return {header: self._clean(cell, row.number) for header, cell in row.cells.items()}

    def _clean(self, cell: Cell, number: int) -> Cell:
        if isinstance(cell, list):
            return [str(self._clean(item, number)) for item in cell]
        if values.are_plain([cell]):
            return cell.strip()
        repaired = "\n".join(map(repair_mojibake, cell.split("\n")))
        if repaired != cell:
            self.report.note("garbled characters, such as Ã© for é, were repaired", number)
        if cell == values.NO_RESULT:
            self.report.note(_UNCOMPUTED, number)
            return ""
        if values.is_spreadsheet_error(cell):
            self.report.note("a spreadsheet error, such as #NAME?, was read as empty", number)
            return ""
        return values.unguarded(values.clean(repaired))

    def _product(self, name: str, number: int) -> str | None:
        if not name:
            self.report.note("no product is named", number)
            return None
        if values.is_rounded(name):
            self.report.note("a spreadsheet rounded the product's id; export it as text", number)
        usual = self._spellings.usual(name)
        if usual == name:
            return name
        self._first_twin = self._first_twin or f"such as {name[:60]!r} for {usual[:60]!r}"
        if self._options.join_products:
            self.report.note(f"joined another spelling of a product, {self._first_twin}", number)
            return usual
        self.report.note(
            f"the product differs from another only in case or spaces, {self._first_twin}. "
            f"You can join them {Remedy('join_products')}",
            number,
        )
        return name

    def _rating(self, text: str, number: int) -> float | None:
        if values.is_missing(text):
            return None
        rating = self._scale.read(text)
        if rating is None and (rating := ratings.rating_from_date(text)):
            self.report.note("a date was read as the rating that it once was, such as 4/5", number)
        if rating is None:
            self.report.note("the rating is not a number, and was left empty", number)
            return None
        if rating.scale and (usual := self._scale.usual) and rating.scale != usual:
            self.report.note(f"the rating was converted to a scale of {usual:g}", number)
            return rating.value * usual / rating.scale
        return rating.value

    def _date(self, text: str, fields: Mapping[str, str], number: int) -> datetime.date | None:
        if values.is_missing(text):
            return None
        if found := dates.parse_date(text, self._date_order):
            if not found.is_exact:
                self.report.note(_ONLY_A_MONTH, number)
            return found.day
        if dates.is_relative(text) and self._collected and self._order_of_collection:
            today = dates.parse_date(fields.get(self._collected, ""), self._order_of_collection)
            if today and (day := dates.date_before(text, today.day)):
                self.report.note(_COUNTED_BACK, number)
                return day
        self.report.note("the date names no day or month, and was left empty", number)
        return None


def _gold(cell: Cell) -> tuple[str, ...] | None:
    """An empty cell is unlabelled. An empty list, or "none", says that no property applies."""
    if cell == "":
        return None
    items = as_list(cell)
    names = map(str.strip, re.split(r"[,;|\n]", str(cell)) if items is None else items)
    return tuple(dict.fromkeys(name for name in names if not values.is_missing(name)))


# A row's title, text and listed phrases

_LISTS_OF_BOTH = re.compile(r"\bpros\W*:.*\bcons\W*:", re.IGNORECASE | re.DOTALL)
_STOCK_TITLE = re.compile(r"(?:One|Two|Three|Four|Five) Stars?")  # Amazon's, for none
_LONGEST_NON_ANSWER = 200  # characters


class ContentReader:
    """`held` has a sample of each role's first column."""

    def __init__(
        self,
        roles: Mapping[str, Sequence[str]],
        held: Mapping[str, Column],
        side: Side | None,
        report: Report,
    ) -> None:
        self._headers = [(role, header) for role in CONTENT_ROLES for header in roles.get(role, ())]
        self._title_headers = roles.get("title", ())
        self._polarity, self._report = PHRASE_ROLES.get(side or ""), report
        self._labelled = _has_labels(held)
        self._scraped = sum(map(values.has_html, held.get("text", Column()).values)) > 2

    def read(
        self, cells: Mapping[str, Cell], number: int
    ) -> tuple[str, tuple[Keyphrase, ...], dict[str, str]]:
        """The text, the phrases, and the originals of the cells that a site translated."""
        originals: dict[str, str] = {}
        parts: list[tuple[str, Cell]] = []
        for role, header in self._headers:
            cell = cells.get(header, "")
            if isinstance(cell, str) and cell:
                cell, original = self._authors_words(cell, number)
                if original:
                    originals[f"{header} (original)"] = original
            parts.append((role, cell if self._labelled else _unlabelled(cell, role)))
        texts: list[str] = []
        phrases: dict[tuple[str, str], Keyphrase] = {}
        for role, cell in self._by_label(parts, number) if self._labelled else parts:
            if role == "text":
                texts.append(self._text(cell, number))
            elif cell:
                polarity = PHRASE_ROLES[role]
                for phrase in split_phrases(cell, polarity):
                    phrases.setdefault((role, phrase.casefold()), Keyphrase(phrase, polarity))
        return "\n".join(filter(None, texts)), tuple(phrases.values()), originals

    def title(self, cells: Mapping[str, Cell], number: int) -> str:
        for header in self._title_headers:
            if (cell := as_text(cells.get(header, ""))) and not _STOCK_TITLE.fullmatch(cell):
                return self._text(self._authors_words(cell, number)[0], number)
        return ""

    def _authors_words(self, cell: str, number: int) -> tuple[str, str]:
        """The cell without what the site added, and its original if it is a translation."""
        if values.is_placeholder(cell):
            self._report.note("a site's words for no comment were read as empty", number)
            return "", ""
        if translated := values.split_translation(cell):
            self._report.note("read Google's translation, and kept the original beside it", number)
        cell, original = translated or (cell, "")
        return values.without_bbcode(values.without_controls(cell)), original

    def _text(self, cell: Cell, number: int) -> str:
        text = cell if isinstance(cell, str) else "\n".join(cell)
        if self._scraped and values.has_html(text):
            self._report.note("HTML line breaks and entities were read as text", number)
            text = values.clean(values.without_html(text))
        if values.is_missing(text):
            return ""
        is_short = len(text) < _LONGEST_NON_ANSWER
        if self._polarity and is_short and not split_phrases(text, self._polarity):
            self._report.note("an answer such as “nothing” or “not sure” was read as empty", number)
            return ""
        return text

    def _by_label(self, parts: Sequence[tuple[str, Cell]], number: int) -> list[tuple[str, Cell]]:
        """A label inside a cell counts for more than its column."""
        own: list[tuple[str, Cell, bool]] = []
        moved: dict[str, str] = {}
        for role, cell in parts:
            if isinstance(cell, list):
                own.append((role, cell, True))
                continue
            found = sections(cell, role)
            own.append((role, found.pop(role, ""), role in ("text", opening_label(cell)[0])))
            for label, part in found.items():
                moved |= {label: f"{moved.get(label, '')}\n{part}".strip()} if part else {}
        if moved:
            self._report.note("text was placed by its label, such as Pros:, not its column", number)
        # In a row that slid left, an unlabelled cell comes from the column after the lists.
        kept = [(role, cell) for role, cell, is_sure in own if is_sure or role not in moved]
        return sorted([*kept, *moved.items()], key=lambda part: CONTENT_ROLES.index(part[0]))


def _unlabelled(cell: Cell, role: str) -> Cell:
    if role == "text" or isinstance(cell, list):
        return cell
    label, rest = opening_label(cell)
    return rest if label == role else cell


def _has_labels(held: Mapping[str, Column]) -> bool:
    """Whether labels in cells are the file's habit, and not a few authors'."""
    lists = [role for role in ("pros", "cons") if role in held]
    if lists:
        return any(
            held[role].share(lambda cell: opening_label(cell)[0] in lists) > 0.5 for role in lists
        )
    return "text" in held and held["text"].share(_LISTS_OF_BOTH.search) > 0.5
