"""What each column of a table holds, from a sample of its cells."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from core._errors import InputError, Remedy
from core.reviews._data.corpus import Corpus
from core.reviews._reading.dates import is_relative, parse_date
from core.reviews._reading.names import (
    CONTENT_ROLES,
    LIST_ROLES,
    LOOSE_RANK,
    ROLES,
    is_about_collecting,
    is_closed_question,
    is_question,
    is_reply,
    name_words,
    roles_named,
)
from core.reviews._reading.prose import opening_label
from core.reviews._reading.ratings import Scale, likert_step, rating_from_date, read_rating
from core.reviews._reading.table import Cell, Options, Row, Table, as_lists, as_text, check_width
from core.reviews._reading.values import clean, is_missing, is_placeholder
from core.text.english import BLAME, PRAISE
from core.text.formatting import shortened
from core.text.tokens import words

_FIRST_CELLS = 400
_CELLS_A_DOUBLING = 64  # roughly, after the first: a sorted file's start is not like its end
_CHARACTERS_SAMPLED = 1000
_PROSE_WORDS = 4
_FEWEST_TO_JUDGE = 5


@dataclass
class Column:
    values: Counter[str] = field(default_factory=Counter)
    _filled: int = 0
    _next_sampled: int = 0

    def add(self, cell: Cell) -> None:
        self._filled += 1
        if self._filled < self._next_sampled:
            return
        value = clean(as_text(cell)[:_CHARACTERS_SAMPLED])
        if is_missing(value) or is_placeholder(value):
            self._filled -= 1
            return
        self.values[value] += 1
        if self._filled >= _FIRST_CELLS:
            self._next_sampled = self._filled + self._filled // _CELLS_A_DOUBLING

    def share(self, holds: Callable[[str], object]) -> float:
        return sum(n for value, n in self.values.items() if holds(value)) / self._size

    @property
    def variety(self) -> float:
        return len(self.values) / self._size

    @cached_property
    def length(self) -> float:
        """In words, on average."""
        return sum(len(words(value)) * n for value, n in self.values.items()) / self._size

    @cached_property
    def worded_share(self) -> float:
        """The share of cells that are not numbers, flags, links or dates."""
        return self.share(_is_worded)

    @property
    def is_prose(self) -> bool:
        return self.length >= _PROSE_WORDS and self.worded_share > 0.5

    @cached_property
    def is_boilerplate(self) -> bool:
        """Whether the cells are a form's sentence with the blanks filled, or a few set texts."""
        if self._size < _FEWEST_TO_JUDGE:
            return False
        cells_with: Counter[str] = Counter()
        for value, count in self.values.items():
            cells_with.update(dict.fromkeys(words(value), count))
        usual = sum(count for count in cells_with.values() if 2 * count >= self._size)
        few = len(self.values) < _FEWEST_TO_JUDGE and self.variety <= 1 / 3
        return few or usual > 0.6 * cells_with.total()

    @cached_property
    def is_one_day(self) -> bool:
        """Whether its dates all lie within a day or two, as those of a scrape do."""
        days = [found.day for value in self.values if (found := parse_date(value, "dmy"))]
        return self._size > 1 and bool(days) and (max(days) - min(days)).days <= 1

    @property
    def _size(self) -> int:
        return self.values.total() or 1


def profile(rows: Iterable[Row], name: str) -> dict[str, Column]:
    """Every column of a table, even one that first appears in its last row."""
    columns: dict[str, Column] = {}
    for row in rows:
        for header, cell in row.cells.items():
            if header not in columns:
                columns[header] = Column()
                check_width(len(columns), name)
            if cell:
                columns[header].add(cell)
    return columns


def _is_worded(value: str) -> bool:
    if not any(map(str.isalpha, value)) or value.lower() in ("true", "false", "yes", "no"):
        return False
    if value.startswith(("http://", "https://")) and " " not in value:
        return False
    return not (value[0].isdigit() and sum(map(str.isdigit, value)) > len(value) / 2)


# The choice of a column for each role

_BODY_WORDS = 8
_VAGUE_TEXT_NAMES = ("description", "summary", "overall", "message", "response", "remarks")
_NAMES_OF_THINGS = (["name"], ["title"])
_LONGEST_NAME_QUOTED = 60
_VERDICTS = PRAISE | BLAME | {"not", "stars"}


class ColumnChoice:
    """`roles` has the columns of each role, and `notes` a line for each choice that was a guess.

    `collected` is the column that says when the reviews were scraped, if one does.
    """

    def __init__(self, columns: Mapping[str, Column], table: Table, options: Options) -> None:
        self._columns = columns
        self._chosen = _given(columns, table.aliases, options)
        earlier = options.earlier
        self._passed_over = set() if earlier is None else self._choose_as_before(earlier)
        self.notes: list[str] = []
        self.collected = self._find_day_of_collection()
        for role in (*LIST_ROLES, "gold", "rating", "text", "date", "id", "product"):
            if role not in self._chosen:
                self._choose_by_name(role)
        self._guess_from_contents()
        if table.was_long and "text" not in options.columns:
            unread = [h for h, column in self._free.items() if _is_open_question(h, column)]
            self._chosen.setdefault("text", []).extend(unread)
        if not any(map(self._chosen.get, (*CONTENT_ROLES, "title"))):
            raise InputError(
                f"{options.name} has no column that looks like review text, pros or cons. "
                f"Name one {_remedy('text')}. Its columns are: {_listed(columns)}."
            )
        self._note_what_is_left(options)
        self.roles = {role: self._chosen[role] for role in ROLES if self._chosen.get(role)}

    @property
    def _free(self) -> dict[str, Column]:
        taken = {self.collected, *self._passed_over, *chain(*self._chosen.values())}
        return {header: column for header, column in self._columns.items() if header not in taken}

    @property
    def _variety_of_texts(self) -> float:
        said = [self._columns[h] for role in CONTENT_ROLES for h in self._chosen.get(role, ())]
        return max((column.variety for column in said if column.values), default=1)

    def _choose_as_before(self, earlier: Corpus) -> set[str]:
        """Gives the columns that had no role, unless the file lacks one that had."""
        given = set(chain(*self._chosen.values()))
        before = as_lists(earlier.columns)
        for role, headers in before.items():
            if self._columns.keys() - given >= set(headers):
                self._chosen.setdefault(role, headers)
        used = set(chain(*before.values()))
        return set(earlier.headers) - used if used <= self._columns.keys() else set()

    def _find_day_of_collection(self) -> str | None:
        """By its name, or as the one day that stands beside dates of many."""
        dated = {
            header: column
            for header, column in self._columns.items()
            if ("date" in roles_named(header) or is_about_collecting(header))
            and _holds_dates(column)
            and header not in self._chosen.get("date", ())
        }
        named = [header for header in dated if is_about_collecting(header)]
        single = [header for header, column in dated.items() if column.is_one_day]
        others = (h for h, c in self._columns.items() if h not in single and _may_date(h, c))
        if named or not single:  # which spares the search for dates in other columns
            return next(iter(named), None)
        return single[0] if any(map(self._varies, others)) else None

    def _varies(self, header: str) -> bool:
        column = self._columns[header]
        return len(column.values) > 1 and not column.is_one_day

    def _choose_by_name(self, role: str) -> None:
        free = self._free
        named = [header for header in _by_name(role, free) if self._suits(role, header)]
        if not named or (role == "text" and _has_better_rival(named[0], free)):
            return
        best, *others = named
        # Beside pros and cons, tags and terse remarks are the site's: "Leisure trip", "Verified".
        is_tags = name_words(best)[-1:] == ["tags"]
        is_remark = role == "text" and _is_remark(best, free[best])
        if (is_tags or is_remark) and (self._chosen.get("pros") or self._chosen.get("cons")):
            return
        self._chosen[role] = [best]
        rivals = [h for h in others if free[h].values and not _is_remark(h, free[h])]
        if role in CONTENT_ROLES and rivals:
            self.notes.append(
                f"read {_quoted(best)} as {role}, not {_quoted(rivals[0])} {_remedy(role)}"
            )
        elif is_tags or (
            roles_named(best)[role] >= LOOSE_RANK and role not in ("text", "title", "date")
        ):
            self._note_guess("name", best, role)

    def _suits(self, role: str, header: str) -> bool:
        column = self._columns[header]
        if not column.values:
            return roles_named(header)[role] < LOOSE_RANK
        if role == "rating":
            scale = Scale(column.values)
            return column.share(lambda value: scale.read(value) or rating_from_date(value)) >= 0.5
        if role == "date":
            return _holds_dates(column) or (bool(self.collected) and _holds_ages(column))
        if role == "id":  # a scraper that saved a page twice repeats the texts as often as the ids
            return column.variety >= 0.6 * self._variety_of_texts
        if role == "title":
            return column.worded_share >= 0.3 and self._holds_titles(header)
        return role == "product" or column.worded_share >= 0.3

    def _holds_titles(self, header: str) -> bool:
        """A product or a job has a "title" too, which comes again and again and judges nothing."""
        column = self._columns[header]
        varies = column.variety > 0.5 * self._variety_of_texts
        judges = column.share(lambda value: not _VERDICTS.isdisjoint(words(value))) >= 0.3
        return roles_named(header)["title"] <= 0 or judges or (varies and not column.is_boilerplate)

    def _guess_from_contents(self) -> None:
        has_phrases = any(map(self._chosen.get, LIST_ROLES))
        for role, guess in _GUESSES.items():
            if role == "product" and "title" not in self._chosen:  # which may be called "title"
                self._choose_by_name("title")
            if role in self._chosen or (role == "date" and not self.collected):
                continue
            if header := guess(self._free, has_phrases):
                self._chosen[role] = [header]
                self._note_guess("contents", header, role)

    def _note_guess(self, evidence: str, header: str, role: str) -> None:
        self.notes.append(
            f"guessed from its {evidence} that {_quoted(header)} is the {role} {_remedy(role)}"
        )

    def _note_what_is_left(self, options: Options) -> None:
        free = self._free
        for role in ("rating", "date"):
            named = [h for h in free if roles_named(h).get(role, LOOSE_RANK) < LOOSE_RANK]
            named = [h for h in named if roles_named(h)[role] <= 0 or _holds_ages(free[h])]
            if role not in self._chosen and named:
                self.notes.append(
                    f"{_quoted(named[0])} does not hold {role}s, and was kept as text"
                )
        if self.collected and "date" not in options.columns:
            self.notes.append(
                f"took {_quoted(self.collected)} for the day on which the reviews were collected, "
                f"and not for their date {_remedy('date')}"
            )
        unread = [header for header, column in free.items() if _is_open_question(header, column)]
        if unread and options.columns.keys().isdisjoint(CONTENT_ROLES):
            more = f" and {len(unread) - 3} more" * (len(unread) > 3)
            self.notes.append(
                f"the answers to {', '.join(map(_quoted, unread[:3]))}{more} were not read. "
                f"Each question can be text, pros or cons {Remedy('columns')}"
            )


def _remedy(role: str) -> Remedy:
    return Remedy("columns", key=role)


def _quoted(header: str) -> str:
    return repr(shortened(header, _LONGEST_NAME_QUOTED))


def _listed(columns: Iterable[str]) -> str:
    return ", ".join(header[:40] for header in list(columns)[:40])


def _given(
    columns: Mapping[str, Column], aliases: Mapping[str, str], options: Options
) -> dict[str, list[str]]:
    def find(wanted: str) -> str:
        if wanted in columns:
            return wanted
        said = name_words(wanted.removesuffix("…"))
        names = {header: header for header in columns} | {
            alias: header for alias, header in aliases.items() if header in columns
        }
        if same := [header for name, header in names.items() if name_words(name) == said]:
            return same[0]
        opening = " ".join(said)  # a question is too long to type whole
        begun = [
            h for h in columns if is_question(h) and " ".join(name_words(h)).startswith(opening)
        ]
        if len(begun) == 1:
            return begun[0]
        raise InputError(
            f"{options.name} has no column {wanted!r}. Choose from: {_listed(columns)}."
        )

    for role, wanted in options.chosen.items():
        if role not in ROLES:
            raise InputError(f"{role!r} is no role of a column. Choose from: {', '.join(ROLES)}.")
        if len(wanted) > 1 and role not in CONTENT_ROLES:
            raise InputError(
                f"Only text, pros, cons and keyphrases take several columns, not {role}."
            )
    return {role: list(dict.fromkeys(map(find, wanted))) for role, wanted in options.chosen.items()}


def _by_name(role: str, columns: Mapping[str, Column]) -> list[str]:
    """The columns whose name suggests a role, the best first."""

    def doubt(header: str) -> tuple[bool, bool, int]:
        column = columns[header]
        # Beside prose, a column called "review" that holds one word is a verdict.
        terse = role == "text" and not column.is_prose
        inexact = role == "date" and _holds_ages(column)
        return not column.values, terse or inexact, roles_named(header)[role]

    return sorted((header for header in columns if role in roles_named(header)), key=doubt)


def _holds_dates(column: Column) -> bool:
    return column.share(lambda value: parse_date(value, "dmy")) >= 0.5


def _holds_ages(column: Column) -> bool:
    """Such as "3 weeks ago"."""
    return column.share(is_relative) >= 0.5 and not _holds_dates(column)


def _may_date(header: str, column: Column) -> bool:
    """Whether a column could give the reviews' dates. Under another name, it must plainly do so."""
    if "date" in roles_named(header):
        return _holds_dates(column) or _holds_ages(column)
    is_text = "text" in roles_named(header) or column.length > _BODY_WORDS  # it may say "today"
    if is_text or is_reply(header) or is_about_collecting(header):
        return False
    if not {"version", "birth", "joined", "release", "since"}.isdisjoint(name_words(header)):
        return False
    is_written = column.share(lambda value: not value.replace(".", "", 1).isdigit()) > 0.9
    return is_written and (_holds_dates(column) or _holds_ages(column))


def _is_vague(header: str) -> bool:
    return name_words(header)[-1:] in ([name] for name in _VAGUE_TEXT_NAMES)


def _is_remark(header: str, column: Column) -> bool:
    return _is_vague(header) and (column.length < 2 or column.is_boilerplate)


def _is_open_question(header: str, column: Column) -> bool:
    if not is_question(header) or is_closed_question(header):
        return False
    return column.length >= 2 and column.worded_share > 0.5 and not column.is_boilerplate


def _has_better_rival(header: str, columns: Mapping[str, Column]) -> bool:
    """Whether a column named like text is plainly not the reviews, as another column is."""
    column = columns[header]
    others = [o for h, o in columns.items() if o is not column and o.is_prose and not is_reply(h)]
    others = [other for other in others if not other.is_boilerplate]
    if _is_vague(header) and column.is_boilerplate and others:
        return True
    if not _is_vague(header) and (column.length > 2 or column.variety > 0.5 or not column.values):
        return False
    if name_words(header) == ["response"] and any(
        o.length * o.variety > _BODY_WORDS for o in others
    ):
        return True  # the seller's, and not the answer to a survey
    return any(
        other.length * other.variety > 3 * column.length * column.variety for other in others
    )


def _guess_text(columns: Mapping[str, Column], has_phrases: bool) -> str | None:
    """The column that says the most. Beside pros and cons, it must be plainly a body."""
    fewest = _BODY_WORDS if has_phrases else 2 if len(columns) > 1 else 1
    wordy = {
        header: (
            not column.is_boilerplate,
            name_words(header) != ["response"] and not is_closed_question(header),
            column.length * column.variety,
        )
        for header, column in columns.items()
        if (column.length >= fewest or _is_open_question(header, column))
        and column.worded_share > 0.5
        and not is_reply(header)
        and not (has_phrases and column.is_boilerplate)
    }
    return max(wordy, key=wordy.__getitem__, default=None)


def _guess_lists(columns: Mapping[str, Column], has_phrases: bool) -> str | None:
    """One column of "Pros: … Cons: …". Its labels sort the phrases out."""

    def is_list(value: str) -> bool:
        return opening_label(value)[0] in ("pros", "cons")

    labelled = (header for header, column in columns.items() if column.share(is_list) > 0.5)
    return None if has_phrases else next(labelled, None)


def _guess_rating(columns: Mapping[str, Column], _: bool) -> str | None:
    """Only a column that says so itself, as 4/5, ★★★★ and "Satisfied" do. A 4 could be anything."""

    def is_rating(value: str) -> bool:
        rating = read_rating(value)
        marked = "★" in value or "star" in value.lower()
        return rating is not None and (marked or rating.scale in (5, 10, 100))

    def holds_ratings(column: Column) -> bool:
        if any("satisfied" in value.lower() for value in column.values):
            return column.share(lambda value: likert_step(value) is not None) > 0.9
        return column.share(is_rating) > 0.9

    return next((header for header, column in columns.items() if holds_ratings(column)), None)


def _guess_date(columns: Mapping[str, Column], _: bool) -> str | None:
    return next((h for h, column in columns.items() if _may_date(h, column)), None)


def _guess_name(columns: Mapping[str, Column], _: bool) -> str | None:
    """A "name" that repeats is a product's, and one that does not is an author's."""
    named = (header for header in columns if name_words(header) in _NAMES_OF_THINGS)
    return next((header for header in named if 0 < columns[header].variety <= 0.5), None)


_GUESSES = {
    "date": _guess_date,
    "text": _guess_text,
    "pros": _guess_lists,
    "rating": _guess_rating,
    "product": _guess_name,
}
