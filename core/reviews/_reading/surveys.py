"""Questions as the names of columns, and the headers of several rows that survey tools write."""

import re
from collections.abc import Sequence

from core.text.tokens import words

_NUMBERING = r"(?:\W*q?\d[\d._a-z]{0,5}\W+)?"
_PROMPT = re.compile(
    rf"{_NUMBERING}(?:[^.!?]{{0,300}}[,.] (?=please|tell us|describe))?(?:please (?:\w+ )?)?"
    r"(?:describe|tell us|explain|list (?:any|the|up)|share (?:any|your)|let us know|"
    r"(?:rate|indicate|select) (?:the|your|how|all)|in your own words)\b",
    re.IGNORECASE,
)
_CLOSED = re.compile(
    rf"{_NUMBERING}(?:overall\W+|please )?(?:did|do|does|would|will|is|was|are|were|have|has|rate|"
    r"select|indicate|on a scale|to what extent|who|where|when|which|"
    r"how (?!(?:can|could|might|should) ))\b"
    r"|.*\b(?:names?|e-?mail|address|phone number|job title|your (?:role|age|gender|job))\b",
    re.IGNORECASE,
)
_OPEN = re.compile(r"\b(?:any|anything|why|what (?:did|do|could|would)|explain)\b", re.IGNORECASE)
_CODE = re.compile(r"(?:Q|QID|V)\d+[\w.#]*")
_QUALTRICS_OWN = ("StartDate", "RecordedDate", "ResponseId", "ResponseID")
_ANSWER_KINDS = ("Response", "Open-Ended Response")


def is_question(text: str) -> bool:
    return "?" in text[1:] or "？" in text or _PROMPT.match(text) is not None


def is_closed_question(text: str) -> bool:
    """Whether it asks for a choice, a number or a name, and not for an opinion in words."""
    return is_question(text) and _CLOSED.match(text) is not None and not _OPEN.search(text)


def is_import_row(cells: Sequence[str]) -> bool:
    """The last row of a Qualtrics header."""
    return any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in cells)


def names_of_two_rows(upper: Sequence[str], lower: Sequence[str]) -> list[str] | None:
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
