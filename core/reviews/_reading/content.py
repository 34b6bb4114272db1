"""What a row says: its text and its listed phrases."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from core.reviews._data.corpus import PHRASE_ROLES, Keyphrase, Side
from core.reviews._reading import site_text, values
from core.reviews._reading.labels import opening_label, sections
from core.reviews._reading.names import CONTENT_ROLES
from core.reviews._reading.phrases import split_phrases
from core.reviews._reading.profile import Column
from core.reviews._reading.table import Cell, Report, as_text

_LISTS_OF_BOTH = re.compile(r"\bpros\W*:.*\bcons\W*:", re.IGNORECASE | re.DOTALL)
_STOCK_TITLE = re.compile(r"(?:One|Two|Three|Four|Five) Stars?")  # Amazon's, for none
_LONGEST_NON_ANSWER = 200  # characters


class Content(NamedTuple):
    title: str
    text: str
    phrases: tuple[Keyphrase, ...]
    originals: dict[str, str]  # of the cells that a site translated, by a name for the column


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

    def read(self, cells: Mapping[str, Cell], number: int) -> Content:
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
        text = "\n".join(filter(None, texts))
        return Content(self._title(cells, number), text, tuple(phrases.values()), originals)

    def _title(self, cells: Mapping[str, Cell], number: int) -> str:
        for header in self._title_headers:
            if (cell := as_text(cells.get(header, ""))) and not _STOCK_TITLE.fullmatch(cell):
                return self._text(self._authors_words(cell, number)[0], number)
        return ""

    def _authors_words(self, cell: str, number: int) -> tuple[str, str]:
        """The cell without what the site added, and its original if it is a translation."""
        if site_text.is_placeholder(cell):
            self._report.note("a site's words for no comment were read as empty", number)
            return "", ""
        if translated := site_text.split_translation(cell):
            self._report.note("read Google's translation, and kept the original beside it", number)
        cell, original = translated or (cell, "")
        return site_text.without_bbcode(site_text.without_controls(cell)), original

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
