"""Surveys saved with a row for each answer, made into a row for each respondent."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from core.reviews._reading.names import name_words
from core.reviews._reading.table import Cell, Options, Report, Row, Table, as_text
from core.reviews._reading.values import clean

_KIND = r"(?: (?:text|title|label|name|value|wording|number|numeric|score|code|id))?"
_QUESTION = re.compile(rf"(?:survey )?(?:question|prompt|frage|pregunta){_KIND}")
_ANSWER = re.compile(
    rf"(?:text |numeric )?(?:answer|response|value|antwort|respuesta)(?! id| code){_KIND}"
)
_RESPONDENT = re.compile(
    r".*\b(?:respondent|response|submission|participant|user|customer|person|session|email|id)\b.*"
)


def widened(table: Table, options: Options) -> Table:
    """With a column for each question, if the table has one of questions and one of answers."""
    first = next(table.rows(Report("", "")), Row(0, {}))
    questions, answers = (_named(pattern, first) for pattern in (_QUESTION, _ANSWER))
    chosen = {tuple(name_words(name)) for names in options.chosen.values() for name in names}
    if not (questions and answers) or any(tuple(name_words(h)) in chosen for h in answers):
        return table
    long = list(table.rows(Report("", "")))
    asked = max(questions, key=lambda header: sum(map(len, _column(long, header))))
    if not 1 < len(set(_column(long, asked))) <= len(long) / 2:
        return table  # as on a shop's page of questions and answers
    others = [h for h in _named(_RESPONDENT, first) if h not in (*questions, *answers)]
    # The respondent's column repeats, unlike a row's id, but less than a survey's id does.
    counts = {header: len(set(_column(long, header))) for header in others}
    who = max((h for h in others if 1 < counts[h] < len(long)), key=counts.__getitem__, default="")

    def rows(report: Report) -> Iterator[Row]:
        wide: list[tuple[int, dict[str, Cell]]] = []
        latest: dict[str, tuple[dict[str, Cell], str]] = {}  # each one's row and last question
        for number, cells in table.rows(report):
            person = unicodedata.normalize("NFKC", as_text(cells.get(who, ""))).strip()
            question = " ".join(clean(as_text(cells.get(asked, ""))).split()) or asked
            answer = max((as_text(cells.get(header, "")) for header in answers), key=len)
            row, last = latest.get(person, ({}, ""))
            if person and question == last:  # several choices
                answer = f"{as_text(row[question])}\n{answer}"
            elif not last or question in row:
                row = {h: cell for h, cell in cells.items() if h not in (*questions, *answers)}
                wide.append((number, row))
            row[question], latest[person] = answer, (row, question)
        return map(Row._make, wide)

    note = f"{options.name} has a row for each answer, so each {asked!r} was read as a column."
    return replace(table, rows=rows, warnings=(*table.warnings, note), was_long=True)


def _named(pattern: re.Pattern[str], row: Row) -> list[str]:
    return [header for header in row.cells if pattern.fullmatch(" ".join(name_words(header)))]


def _column(rows: Sequence[Row], header: str) -> list[str]:
    return [as_text(row.cells.get(header, "")) for row in rows]
