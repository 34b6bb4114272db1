"""Questions as a file for a checker to fill in, and the answers that come back."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from core._errors import InputError
from core._files import FilePath, Source, name_of, write_file
from core._progress import Progress
from core._tables import to_csv, to_xlsx
from core.reviews._data.answers import STRATA, Answer, Question, text_key
from core.reviews._data.clauses import text_of
from core.reviews._data.corpus import Corpus, Review
from core.reviews._model import Model
from core.reviews._reading.formats import open_table
from core.reviews._reading.table import Options, Report, as_text
from core.reviews._reading.values import clean
from core.text.formatting import counted, unescape_formula
from core.text.tokens import words

QUESTION_FORMATS = (".jsonl", ".csv", ".xlsx")

_SAID = {
    **dict.fromkeys(["true", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero"], True),
    **dict.fromkeys(["false", "no", "n", "0", "0.0", "falsch", "faux", "falso"], False),
}
_OPENING = 30  # words by which a review is known again, as a spreadsheet may cut a long one


class AnswerFile(NamedTuple):
    answers: tuple[Answer, ...]
    warnings: tuple[str, ...]


def save_questions(questions: Sequence[Question], path: FilePath) -> None:
    """As JSON Lines, CSV or a workbook, with an empty `yes` to fill in."""
    suffix = Path(path).suffix.lower()
    records = [question._asdict() | {"clause": question.clause} for question in questions]
    if suffix not in QUESTION_FORMATS:
        raise InputError(
            f"{path} names no format of questions. End it in {', '.join(QUESTION_FORMATS)}."
        )
    if suffix == ".jsonl":
        lines = (json.dumps(each | {"yes": None}, ensure_ascii=False) + "\n" for each in records)
        write_file(path, "".join(lines).encode(errors="replace"))
        return
    columns = ["label", "yes", "clause", "text", "review", "id", "stratum"]
    table = pd.DataFrame(records, columns=columns).assign(yes="")
    write_file(path, to_csv(table) if suffix == ".csv" else to_xlsx({"Questions": table}))


def read_answers(
    source: Source,
    model: Model,
    corpus: Corpus,
    *,
    annotator: str = "",
    model_labelled: bool = False,
    name: str | None = None,
    progress: Progress | None = None,
) -> AnswerFile:
    """For `Model.with_answers`: questions with `yes` filled in, in any format that reviews take.

    A row needs `yes`, its finding's `id` or `label`, and its `review` or `text`.
    """
    name = name_of(source, name)
    table = open_table(source, Options(name, columns={"gold": "yes"}), whole=True)
    report, known = Report(name, table.unit), _Known(model, corpus)
    answers: dict[tuple[str, str], Answer] = {}
    for number, row in table.rows(report):
        cells = {h.lower(): unescape_formula(clean(as_text(cell))) for h, cell in row.items()}
        where = f"{name}, {table.unit} {number}"
        if not (said := cells.get("yes", "").lower()):
            report.note("not answered, and left for later", number)
            continue
        if said not in _SAID:
            raise InputError(f"{where}: {cells['yes']!r} is no answer. Write yes, no or nothing.")
        finding, text = known.finding(cells, where), text_of(known.review(cells, where))
        stratum = {str(n): n for n in range(STRATA)}.get(
            cells.get("stratum", "").removesuffix(".0")
        )
        answer = Answer(finding, text, _SAID[said], annotator, model_labelled, stratum)
        if answers.setdefault((finding, text), answer).yes != answer.yes:
            raise InputError(f"{where} contradicts an earlier answer to its question. Keep one.")
    if not answers:
        raise InputError(f"{name} holds no answer. Fill in “yes” for each question: yes or no.")
    given = _with_strata(list(answers.values()), model, corpus, progress)
    warnings = [*table.warnings, *report.warnings()]
    if chosen := sum(answer.stratum is None for answer in given):
        warnings.append(
            f"{name} has {counted(chosen, 'answer')} to no question that was drawn. Such answers "
            "hold for their reviews and teach the matcher, but cannot vouch for a share."
        )
    return AnswerFile(given, tuple(warnings))


def _with_strata(
    answers: Sequence[Answer], model: Model, corpus: Corpus, progress: Progress | None
) -> tuple[Answer, ...]:
    """Where a file does not say how a question was drawn, the draw is made again."""
    if not (lacking := {answer.finding for answer in answers if answer.stratum is None}):
        return tuple(answers)
    counts = Counter(answer.finding for answer in (*model.answers, *answers))
    frame = model._frame(corpus, progress)
    drawn = {finding: frame.first_drawn(finding, counts[finding]) for finding in lacking}
    return tuple(
        replace(each, stratum=drawn[each.finding].get(text_key(each.text)))
        if each.stratum is None
        else each
        for each in answers
    )


class _Known:
    """Ids change with a refit and with the file, so they count only where the words agree."""

    def __init__(self, model: Model, corpus: Corpus) -> None:
        self._corpus, findings = corpus.name, model.checks()
        self._labels = {str(row.id): words(row.label) for row in findings.itertuples()}
        self._reviews = {review.id: review for review in corpus if text_of(review).strip()}
        self._by_opening: dict[tuple[str, ...], list[Review]] = defaultdict(list)
        for review in self._reviews.values():
            self._by_opening[_opening(text_of(review))].append(review)

    def finding(self, cells: Mapping[str, str], where: str) -> str:
        given, label = cells.get("id", ""), words(cells.get("label", ""))
        if given in self._labels and label in ([], self._labels[given]):
            return given
        named = [finding for finding, own in self._labels.items() if label and own == label]
        if len(named) != 1:
            what = f"“{cells['label']}”" if label else repr(given)
            raise InputError(
                f"{where}: this model has no finding {what}. Give the model that asked, or put "
                "in the id and the label that the finding has now."
            )
        return named[0]

    def review(self, cells: Mapping[str, str], where: str) -> Review:
        named, text = self._reviews.get(cells.get("review", "")), cells.get("text", "")
        alike = self._by_opening.get(_opening(text), []) if text else []
        if named and (not text or named in alike):
            return named
        if same := [review for review in alike if words(text_of(review)) == words(text)]:
            return same[0]
        raise InputError(
            f"{where}: {self._corpus} has no review {cells.get('review', '')!r}"
            f"{' with this text' * bool(text)}. Give the file that was asked about."
        )


def _opening(text: str) -> tuple[str, ...]:
    return tuple(words(text)[:_OPENING])
