"""Which column plays which role, from the names and from what the columns hold."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from core._errors import InputError
from core._limits import MOST_COLUMNS
from core._remedies import Remedy
from core.reviews._reading.labels import opening_label
from core.reviews._reading.names import (
    CONTENT_ROLES,
    LOOSE_RANK,
    ROLES,
    is_reply,
    name_words,
    roles_named,
)
from core.reviews._reading.table import Options, Row, as_text
from core.reviews._reading.values import (
    clean,
    is_missing,
    parse_date,
    parse_rating,
    rating_from_date,
)
from core.text.tokens import words

_VALUES_SAMPLED = 400
_CHARACTERS_SAMPLED = 1000
_PROSE_WORDS = 4
_BODY_WORDS = 8
_VAGUE_TEXT_NAMES = ("description", "summary", "overall", "message", "response", "remarks")
_NAMES_OF_THINGS = (["name"], ["title"])


@dataclass
class Column:
    """The first distinct values of a column, with their counts."""

    values: Counter[str] = field(default_factory=Counter)

    def share(self, holds: Callable[[str], object]) -> float:
        return sum(n for value, n in self.values.items() if holds(value)) / self._size

    @property
    def variety(self) -> float:
        return len(self.values) / self._size

    @property
    def length(self) -> float:
        """In words, on average."""
        return sum(len(words(value)) * n for value, n in self.values.items()) / self._size

    @property
    def is_prose(self) -> bool:
        return self.length >= _PROSE_WORDS and self.share(_is_wording) > 0.5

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
                if len(columns) > MOST_COLUMNS:
                    raise InputError(f"{name} has over {MOST_COLUMNS:,} columns. Keep fewer.")
            values = columns[header].values
            if len(values) < _VALUES_SAMPLED:
                value = clean(as_text(cell)[:_CHARACTERS_SAMPLED])
                if not is_missing(value):
                    values[value] += 1
    return columns


def choose_columns(
    columns: Mapping[str, Column], options: Options
) -> tuple[dict[str, str], list[str]]:
    """The column of each role, and a warning for each choice that was a guess."""
    chosen = _given(columns, options)
    notes: list[str] = []

    def free() -> dict[str, Column]:
        return {header: columns[header] for header in columns if header not in chosen.values()}

    for role in ("pros", "cons", "keyphrases", "gold", "rating", "text", "date", "id", "product"):
        if role in chosen or not (named := _by_name(role, free())):
            continue
        best, *others = named
        # Beside pros and cons, tags and terse remarks are the site's: "Leisure trip", "Verified".
        is_tags = name_words(best)[-1:] == ["tags"]
        is_remark = role == "text" and _is_remark(best, columns[best])
        if (is_tags or is_remark) and (chosen.get("pros") or chosen.get("cons")):
            continue
        chosen[role] = best
        rivals = [h for h in others if columns[h].values and not _is_remark(h, columns[h])]
        if role in CONTENT_ROLES and rivals:
            notes.append(f"read {best!r} as {role}, not {rivals[0]!r} {_option(role)}")
        elif is_tags or (roles_named(best)[role] >= LOOSE_RANK and role not in ("text", "date")):
            notes.append(f"guessed from its name that {best!r} is the {role} {_option(role)}")
    has_phrases = any(chosen.get(role) for role in CONTENT_ROLES[1:])
    for role, guess in _GUESSES.items():
        if role not in chosen and (header := guess(free(), has_phrases)):
            chosen[role] = header
            notes.append(f"guessed from its contents that {header!r} is the {role} {_option(role)}")
    for role in ("rating", "date"):
        named = [h for h in free() if roles_named(h).get(role, LOOSE_RANK) <= 0]
        if role not in chosen and named:
            notes.append(f"{named[0]!r} does not hold {role}s, and was kept as text")
    if not any(chosen.get(role) for role in CONTENT_ROLES):
        raise InputError(
            f"{options.name} has no column that looks like review text, pros or cons. "
            f"Name one {_option('text')}. Its columns are: {_listed(columns)}."
        )
    roles = {role: header for role in ROLES if (header := chosen.get(role))}
    return roles, [f"{options.name}: {note}." for note in notes]


def _option(role: str) -> Remedy:
    return Remedy("columns", key=role)


def _listed(columns: Iterable[str]) -> str:
    return ", ".join(header[:40] for header in list(columns)[:40])


def _given(columns: Mapping[str, Column], options: Options) -> dict[str, str | None]:
    chosen: dict[str, str | None] = {}
    for role, wanted in options.columns.items():
        if role not in ROLES:
            raise InputError(f"{role!r} is no role of a column. Choose from: {', '.join(ROLES)}.")
        if not wanted or wanted in columns:
            chosen[role] = wanted or None
            continue
        alike = [header for header in columns if name_words(header) == name_words(wanted)]
        if not alike:
            raise InputError(
                f"{options.name} has no column {wanted!r}. Choose from: {_listed(columns)}."
            )
        chosen[role] = alike[0]
    return chosen


def _by_name(role: str, columns: Mapping[str, Column]) -> list[str]:
    """The columns whose name and contents both suit a role, the best first."""
    named = [
        header
        for header, column in columns.items()
        if role in roles_named(header)
        and (_suits(role, column) if column.values else roles_named(header)[role] < LOOSE_RANK)
    ]

    def doubt(header: str) -> tuple[bool, bool, int]:
        column = columns[header]
        # Beside prose, a column called "review" that holds one word is a verdict.
        terse = role == "text" and not column.is_prose
        return not column.values, terse, roles_named(header)[role]

    named.sort(key=doubt)
    if role == "text" and named and _is_outdone(named[0], columns):
        return []
    return named


def _is_vague(header: str) -> bool:
    return name_words(header)[-1:] in ([name] for name in _VAGUE_TEXT_NAMES)


def _is_remark(header: str, column: Column) -> bool:
    return _is_vague(header) and column.length < 2


def _is_outdone(header: str, columns: Mapping[str, Column]) -> bool:
    """Whether a column named like text is plainly not the reviews, as another column is."""
    column = columns[header]
    if not _is_vague(header) and (column.length > 2 or column.variety > 0.5 or not column.values):
        return False
    others = [o for h, o in columns.items() if o is not column and o.is_prose and not is_reply(h)]
    if name_words(header) == ["response"] and any(
        o.length * o.variety > _BODY_WORDS for o in others
    ):
        return True  # the seller's, and not the answer to a survey
    return any(
        other.length * other.variety > 3 * column.length * column.variety for other in others
    )


def _suits(role: str, column: Column) -> bool:
    if role == "rating":
        return column.share(lambda value: parse_rating(value) or rating_from_date(value)) >= 0.5
    if role == "date":
        return column.share(lambda value: parse_date(value, "dmy")) >= 0.5
    if role == "id":
        return column.variety >= 0.6
    return role == "product" or column.share(_is_wording) >= 0.3


def _is_wording(value: str) -> bool:
    """Not a number, a flag, a link or a date."""
    if not any(map(str.isalpha, value)) or value.lower() in ("true", "false", "yes", "no"):
        return False
    if value.startswith(("http://", "https://")) and " " not in value:
        return False
    return not (value[0].isdigit() and sum(map(str.isdigit, value)) > len(value) / 2)


def _guess_text(columns: Mapping[str, Column], has_phrases: bool) -> str | None:
    """The column that says the most. Beside pros and cons, it must be plainly a body."""
    fewest = _BODY_WORDS if has_phrases else 2 if len(columns) > 1 else 1
    wordy = {
        header: column.length * column.variety
        for header, column in columns.items()
        if column.length >= fewest and column.share(_is_wording) > 0.5 and not is_reply(header)
    }
    if len(wordy) > 1:
        wordy = {h: says for h, says in wordy.items() if name_words(h) != ["response"]}
    return max(wordy, key=wordy.__getitem__, default=None)


def _guess_lists(columns: Mapping[str, Column], has_phrases: bool) -> str | None:
    """One column of "Pros: … Cons: …". Its labels sort the phrases out."""

    def is_list(value: str) -> bool:
        return opening_label(value)[0] in ("pros", "cons")

    labelled = (header for header, column in columns.items() if column.share(is_list) > 0.5)
    return None if has_phrases else next(labelled, None)


def _guess_rating(columns: Mapping[str, Column], _: bool) -> str | None:
    """Only a column that says so itself, as 4/5 and ★★★★ do. A bare 4 could be anything."""

    def is_rating(value: str) -> bool:
        rating = parse_rating(value)
        marked = "★" in value or "star" in value.lower()
        return rating is not None and (marked or rating.scale in (5, 10, 100))

    return next((h for h, column in columns.items() if column.share(is_rating) > 0.9), None)


def _guess_name(columns: Mapping[str, Column], _: bool) -> str | None:
    """A "name" that repeats is a product's, and one that does not is an author's."""
    named = (header for header in columns if name_words(header) in _NAMES_OF_THINGS)
    return next((header for header in named if 0 < columns[header].variety <= 0.5), None)


_GUESSES = {
    "text": _guess_text,
    "pros": _guess_lists,
    "rating": _guess_rating,
    "product": _guess_name,
}
