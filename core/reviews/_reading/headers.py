"""Finding the header in the rows of a delimited file or a sheet, and naming the cells by it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise, zip_longest
from typing import NamedTuple

from core._errors import InputError, Remedy
from core.reviews._reading.names import (
    CONTENT_ROLES,
    LOOSE_RANK,
    is_question,
    name_words,
    roles_named,
)
from core.reviews._reading.ratings import parse_rating
from core.reviews._reading.table import Line, Options, Report, Row
from core.reviews._reading.values import clean, is_missing
from core.text.english import BLAME, PRAISE
from core.text.tokens import words

_ROWS_SEARCHED = 50
_ROWS_ABOVE_A_SURVEY = 5
_FULL_TITLE_ROWS = 3
_LONGEST_NAME = 2000
_RULE = re.compile(r"[-=_:+| ]*")
_DATA = re.compile(r"[-+]?\d[\d\W]*(?:T[\d\W]+Z?|[AP]M)?")
_VERDICTS = (PRAISE | BLAME) - {"likes", "problems", "issues"}
_TOTAL = re.compile(r"(?:grand |sub)?(?:totals?|sum):?|average:", re.IGNORECASE)
_MEAN = re.compile(r"\d+[.,](?![05]0*$)\d+")  # no rating that a person gives


class Header(NamedTuple):
    """`rows` is empty where there is no header. `roles` counts the roles that its names suggest."""

    rows: range
    names: tuple[str, ...]
    roles: int = 0
    aliases: Mapping[str, str] = {}


NO_HEADER = Header(range(0), ())


def opening_lines(lines: Iterable[Line], options: Options) -> list[Line]:
    filled = (line for line in lines if _width(line))
    return list(islice(filled, _ROWS_SEARCHED + (options.header_row or 0)))


def find_header(opening: Sequence[Line], options: Options) -> Header:
    widths = Counter(len(line.cells) for line in opening)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    none = NO_HEADER._replace(names=distinct_names([""] * usual))
    if options.header_row == 0 or not opening:
        return none
    survey = _survey_header(opening, options)
    if survey and options.header_row in (None, *survey.rows):
        return survey
    line = _chosen_line(opening, options) if options.header_row else _likeliest(opening, options)
    if line is None:
        return none
    rows = range(line.number, line.number + 1)
    return Header(rows, distinct_names(line.cells), _count_roles(line, options))


def header_warnings(header: Header, options: Options) -> tuple[str, ...]:
    if header.rows or options.header_row is not None:
        return ()
    remedy = Remedy("header_row")
    return (f"{options.name} seems to have no header. If it has, give its row {remedy}.",)


def named_rows(lines: Iterable[Line], header: Header, report: Report) -> Iterator[Row]:
    spelled = [name.casefold() for name in header.names]
    filled = (line for line in lines if not all(map(_RULE.fullmatch, line.cells)))
    above: Sequence[str] = ("",)
    for (number, cells), (_, below) in pairwise(chain(filled, [Line(0, ())])):
        if number in header.rows:
            continue
        if number < header.rows.start:
            report.note(f"skipped as a title above the header {Remedy('header_row')}", number)
        elif all(
            clean(cell[:_LONGEST_NAME]).casefold() == name
            for cell, name in zip(cells, spelled, strict=False)
        ):
            report.note("skipped as a repeat of the header", number)
        elif _is_total(cells) or _is_mean(cells, above, below):
            report.note("skipped as a total", number)
        else:
            pairs = enumerate(zip_longest(header.names, cells, fillvalue=""), 1)
            yield Row(number, {name or f"column {at}": cell for at, (name, cell) in pairs})
        above = cells


def _is_total(cells: Sequence[str]) -> bool:
    is_named = bool(_TOTAL.fullmatch(cells[0].strip()))
    return is_named and not any(map(str.isalpha, "".join(cells[1:])))


def _is_mean(cells: Sequence[str], above: Sequence[str], below: Sequence[str]) -> bool:
    """People write "Average" too. A mean ends its table, under a total or with a fraction."""
    if cells[0].strip().lower() != "average":
        return False
    figures = [cell.strip() for cell in cells[1:] if cell.strip()]
    if not all(re.fullmatch(r"[\d.,%]+", figure) for figure in figures):
        return False  # it has a date, or words
    is_last = not below or _is_total(below)
    return is_last and (_is_total(above) or any(map(_MEAN.fullmatch, figures)))


def distinct_names(cells: Iterable[str]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = " ".join(clean(cell).split()) or f"column {position}"
        while name in names:
            name = f"{name} ({position})"
        names[name] = None
    return tuple(names)


def _survey_header(opening: Sequence[Line], options: Options) -> Header | None:
    """A header of two or three rows. Its names are the questions, unless the user chose a row."""
    for at, (upper, lower) in enumerate(pairwise(opening[:_ROWS_ABOVE_A_SURVEY])):
        imports = [line for line in opening[at + 1 : at + 3] if _is_import_row(line.cells)]
        names = _names_of_two_rows(upper.cells, lower.cells)
        if imports and _width(upper) > _width(imports[0]) / 2:
            names = list((upper if imports[0] is lower else lower).cells)
        widest_above = max(map(_width, opening[:at]), default=1)
        if names is None or _width(upper) < 2 * widest_above:  # only titles may stand above it
            continue
        codes = distinct_names(upper.cells)
        distinct = codes if options.header_row == upper.number else distinct_names(names)
        rows = range(upper.number, (imports[0] if imports else lower).number + 1)
        roles = max(1, _count_roles(Line(0, distinct), options))
        return Header(rows, distinct, roles, dict(zip(codes, distinct, strict=False)))
    return None


def _chosen_line(opening: Sequence[Line], options: Options) -> Line:
    for line in opening:
        if line.number == options.header_row:
            return line
    raise InputError(
        f"{options.name} has nothing in row {options.header_row}. "
        f"Give the number of the row that names the columns {Remedy('header_row')}."
    )


def _likeliest(opening: Sequence[Line], options: Options) -> Line | None:
    """A title is narrower than the table, and an answer is no header once the table has begun."""
    widths = list(map(_width, opening))
    filled = sorted(widths)[len(opening) // 2]
    widest = next(line for line in opening if 2 * _width(line) > max(widths))
    if _asks_questions(widest) or _heads_numbers(widest, opening):
        return widest
    scores: dict[int, tuple[int, bool]] = {}
    full_above = 0
    for at, line in enumerate(opening):
        roles = _count_roles(line, options, strictly=full_above > 0)
        if roles > 1 or at == 0 or (2 * widths[at] > filled and full_above < _FULL_TITLE_ROWS):
            scores[at] = (roles, widths[at] >= filled)
        full_above += widths[at] >= max(filled, 2)
    best = max(scores, key=scores.__getitem__)
    if scores[best][0] and (widths[best] > 1 or _heads_one_column(opening[best], opening)):
        return opening[best]
    first = next(line for line in opening if _width(line) >= filled)
    below = [line for line in opening if line.number > first.number]
    return first if _looks_like_names(first, below) else None


def _heads_numbers(line: Line, opening: Sequence[Line]) -> bool:
    """Whether a row has only words, and stands right above a column of numbers or dates."""
    cells = [cell.strip() for cell in line.cells]
    if any(_DATA.fullmatch(cell) or parse_rating(cell) for cell in cells):
        return False
    below = [other.cells for other in opening if other.number > line.number]
    columns = zip(cells, zip(*below, strict=False), strict=False) if len(below) > 2 else ()
    return any(not is_missing(name) and all(map(_DATA.fullmatch, held)) for name, held in columns)


def _asks_questions(line: Line) -> bool:
    """A review may ask something too, but beside a number or a date, and seldom of "you"."""
    cells = [cell.strip() for cell in line.cells if cell.strip()]
    questions = [cell for cell in cells if is_question(cell)]
    others = [cell for cell in cells if cell not in questions]
    if any(_DATA.fullmatch(cell) for cell in others):
        return False
    if len(questions) > 1:
        return True
    is_addressed = any(re.search(r"(?i)\byour?\b|^please", cell) for cell in questions)
    return is_addressed and not any(map(_is_sentence, others))


def _width(line: Line) -> int:
    return sum(bool(cell.strip()) for cell in line.cells)


def _count_roles(line: Line, options: Options, *, strictly: bool = False) -> int:
    """A row with a bare number or a sentence in it is data, whatever its other cells say.

    `strictly` leaves out what an answer might say too: "Good", or "I don't like the rating".
    """
    cells = [clean(cell[:_LONGEST_NAME]) for cell in line.cells]
    given = {tuple(name_words(name)) for names in options.chosen.values() for name in names}
    chosen = sum(tuple(name_words(cell)) in given for cell in cells) if given else 0
    roles = {
        role
        for cell in cells
        if not _is_sentence(cell) and not (strictly and cell.lower() in _VERDICTS)
        for role, rank in islice(roles_named(cell).items(), 1)
        if not strictly or rank < LOOSE_RANK or is_question(cell)
    }
    if _is_verdict(line):
        return chosen
    if len(roles) < 2 and any(map(_is_data, cells)):
        return chosen
    return chosen + len(roles)


def _is_data(cell: str) -> bool:
    return _is_sentence(cell) or parse_rating(cell) is not None


def _is_sentence(cell: str) -> bool:
    is_long = len(cell) > 200 and not cell.endswith("?")
    return is_long or (cell.endswith((".", "!")) and cell.count(" ") > 1)


def _is_verdict(line: Line) -> bool:
    """Good and Bad can head two columns, but a lone "Good" is a review."""
    return "".join(line.cells).strip().lower() in _VERDICTS


def _heads_one_column(line: Line, opening: Sequence[Line]) -> bool:
    """A lone "Reviews" above a wider table is a title."""
    named = roles_named(clean("".join(line.cells))).keys() & CONTENT_ROLES
    above = [other for other in opening if other.number < line.number]
    wider = sum(_width(other) > 1 for other in opening)
    have_begun = sum(_is_sentence("".join(other.cells)) for other in above) > 1
    return bool(named) and len(above) < 5 and not have_begun and 2 * wider < len(opening)


def _looks_like_names(first: Line, below: Sequence[Line]) -> bool:
    """Short words, above a column of numbers or of much longer text."""
    cells = [cell.strip() for cell in first.cells]
    if any(map(_is_data, cells)) or not below or _is_verdict(first):
        return False
    for position, name in enumerate(cells):
        column = [c for line in below for c in line.cells[position : position + 1] if c.strip()]
        numbers = column and all(parse_rating(cell.strip()) for cell in column)
        longer = column and sum(map(len, column)) > 2.5 * len(name) * len(column)
        if name and (numbers or name.endswith("?") or (longer and name.count(" ") < 3)):
            return _width(first) > 1 or " " not in name or name.endswith("?")
    return False


# The headers of several rows that survey tools write

_CODE = re.compile(r"(?:Q|QID|V)\d+[\w.#]*")
_QUALTRICS_OWN = ("StartDate", "RecordedDate", "ResponseId", "ResponseID")
_ANSWER_KINDS = ("Response", "Open-Ended Response")


def _is_import_row(cells: Sequence[str]) -> bool:
    """The last row of a Qualtrics header."""
    return any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in cells)


def _names_of_two_rows(upper: Sequence[str], lower: Sequence[str]) -> list[str] | None:
    """The columns' names, if these rows are one header."""
    pairs = [(above.strip(), below.strip()) for above, below in zip(upper, lower, strict=False)]
    if _has_answer_kinds(pairs):
        names, question = [], ""
        for above, below in pairs:  # a question stands only above the first of its columns
            question = above or question
            names.append(question if below in ("", *_ANSWER_KINDS) else f"{question} - {below}")
        return [*names, *upper[len(names) :]]
    if _spells_out_codes(pairs):
        return [*(below or above for above, below in pairs), *upper[len(pairs) :]]
    return None


def _has_answer_kinds(pairs: Sequence[tuple[str, str]]) -> bool:
    """SurveyMonkey's second row."""
    if any(below == _ANSWER_KINDS[1] for _, below in pairs):
        return True
    return any(_squashed(above) == "respondentid" and not below for above, below in pairs[:1])


def _spells_out_codes(pairs: Sequence[tuple[str, str]]) -> bool:
    """Qualtrics has StartDate and Q1 in one row, and Start Date and the question in the next."""
    is_coded = any(_CODE.fullmatch(above) or above in _QUALTRICS_OWN for above, _ in pairs)
    has_number = any(cell and not any(map(str.isalpha, cell)) for pair in pairs for cell in pair)
    if has_number or not is_coded or any(_CODE.fullmatch(a) and a == b for a, b in pairs):
        return False
    alike = sum(bool(above) and _squashed(above) == _squashed(below) for above, below in pairs)
    asked = [is_question(below) for above, below in pairs if _CODE.fullmatch(above)]
    if alike == sum(bool(above) for above, _ in pairs):
        return False  # the header, repeated
    return alike + sum(asked) > 1 and (alike > 0 or all(asked))


def _squashed(name: str) -> str:
    return "".join(words(name[:100]))
