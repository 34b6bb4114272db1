"""Coded reviews as training examples: clauses, with the findings that they state.

There are two sources, both model-labelled: real reviews in DATA/coded, and those in `written`,
whose README gives their format.
"""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

from core.reviews import Review, read
from core.reviews._data.arrays import NOWHERE
from core.reviews._data.clauses import cutter
from core.reviews._methods.clauses.matcher import (
    COMPLAINT,
    GENERAL_BLAME,
    GENERAL_PRAISE,
    KINDS,
    NARRATIVE,
    PRAISE,
    REQUEST,
)

WRITTEN = Path(__file__).with_name("written")

_MARK = re.compile(r"\[([^\[\]]+)\]\{([^{}]+)\}")
_KINDS = {"+": PRAISE, "-": COMPLAINT, "?": REQUEST}
_KINDS |= {"praise": PRAISE, "complaint": COMPLAINT, "request": REQUEST}
_UNLISTED = {
    "G+": GENERAL_PRAISE,
    "G-": GENERAL_BLAME,
    "X+": PRAISE,
    "X-": COMPLAINT,
    "X?": REQUEST,
}
_GRADES = {"good": 1.0, "fair": 0.45, "bad": 0.0}
# Beside written reviews. Each of the three sources then gives about a third of the batches.
_WEIGHT_OF_REAL, _WEIGHT_OF_PARAPHRASES = 1.5, 0.3
_NO_FINDING = frozenset({NARRATIVE, GENERAL_PRAISE, GENERAL_BLAME})


class Finding(NamedTuple):
    statement: str
    kind: int
    theme: str | None


class Mark(NamedTuple):
    """A code is a finding's, with `!` before it for a denial and `~` if it is said of a rival."""

    code: str
    start: int
    end: int


class Cluster(NamedTuple):
    """Clauses as a fit gathers them from real reviews, and their statement, if they make one."""

    statement: str | None
    clauses: list[str]


class Example(NamedTuple):
    text: str
    review: int
    states: frozenset[str]
    may_state: frozenset[str]  # it is the lesser part of a span that was cut in two
    contradicts: frozenset[str]  # it denies them, or says them of a rival
    kinds: frozenset[int]  # any of these is right
    is_sure: bool  # of its kinds
    is_clause: bool  # as the product cuts them, and not a marked span


@dataclass(frozen=True, eq=False)
class Domain:
    name: str
    language: str
    findings: dict[str, Finding]
    reviews: list[tuple[str, list[Mark]]]
    is_complete: bool  # every claim is marked, so that the rest is narrative
    weight: float = 1.0  # how often each of its examples is drawn

    def examples(self) -> Iterator[Example]:
        cut = cutter((self.language,))
        for number, (text, marks) in enumerate(self.reviews):
            clauses = [(a, b) for a, b in cut.cut([Review("", text)]).spans.tolist()]
            wordings = {text[a:b].lower().strip(" .!,") for a, b in clauses}
            spans = {m[1:] for m in marks if text[m.start : m.end].lower() not in wordings}
            for start, end in [*clauses, *sorted(spans)]:
                yield self._example(number, start, end, (start, end) in clauses)

    def _example(self, review: int, start: int, end: int, is_clause: bool) -> Example:
        text, marks = self.reviews[review]
        shares = [
            (m.code, (min(end, m.end) - max(start, m.start)) / (m.end - m.start)) for m in marks
        ]
        codes = {code for code, share in shares if share >= 0.5}
        touched = {code for code, share in shares if share > 0} - codes
        kinds = set().union(*map(self._kinds, codes))
        if kinds & {PRAISE, COMPLAINT, REQUEST} and len(codes) > 1:
            kinds -= _NO_FINDING
        if not codes:
            kinds = set(KINDS) if touched else {NARRATIVE} if self.is_complete else set(_NO_FINDING)
        return Example(
            text[start:end],
            review,
            frozenset(codes & self.findings.keys()),
            frozenset(touched & self.findings.keys()),
            frozenset(code[1:] for code in codes if code[0] in "!~"),
            frozenset(kinds),
            bool(codes) or self.is_complete,
            is_clause,
        )

    def _kinds(self, code: str) -> set[int]:
        if code[0] == "!":
            denied = self._kinds(code[1:])
            return {COMPLAINT} if denied == {PRAISE} else {PRAISE, GENERAL_PRAISE, NARRATIVE}
        if code[0] == "~":
            return {NARRATIVE}
        return {_UNLISTED[code] if code in _UNLISTED else self.findings[code].kind}


def coded_domains(data: Path) -> list[Domain]:
    domains = []
    for path in sorted(data.glob("coded/*.json")):
        sample = json.loads(path.read_text(encoding="utf-8"))
        findings = {
            finding["code"]: Finding(finding["statement"], _KINDS[finding["kind"]], None)
            for finding in sample["findings"]
            if finding["code"] not in _UNLISTED
        }
        reviews = [(r["text"], [Mark(**span) for span in r["spans"]]) for r in sample["reviews"]]
        domains.append(Domain(path.stem, "en", findings, reviews, False, _WEIGHT_OF_REAL))
    return domains


def written_domains() -> list[Domain]:
    reviews, paraphrases = (sorted(WRITTEN.glob(each)) for each in ("*.txt", "paraphrases/*.txt"))
    return [*map(_written, reviews), *map(_paraphrased, paraphrases)]


def clusters() -> list[Cluster]:
    lines = (WRITTEN / "clusters.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    return [Cluster(None if said == "None" else said, clauses) for _, said, *clauses in rows]


def statements() -> list[str]:
    """Those that were written only to serve as labels."""
    files = (path.read_text(encoding="utf-8") for path in sorted(WRITTEN.glob("statements/*.txt")))
    return [line for text in files for line in text.splitlines() if line and line[0] != "#"]


def lone_clauses() -> list[Example]:
    """Written clauses that have only a kind."""
    lines = (WRITTEN / "kinds.tsv").read_text(encoding="utf-8").splitlines()
    kinds = _UNLISTED | _KINDS | {"N": NARRATIVE}
    return [_lone(text, {kinds[code]}) for code, text in (line.split("\t") for line in lines)]


def short_verdicts() -> list[Example]:
    """An adjective and a noun, which is a part of the product or the whole."""
    table = tomllib.loads((WRITTEN / "subjects.toml").read_text(encoding="utf-8"))
    words = {name: [word.strip() for word in listed.split(",")] for name, listed in table.items()}
    kinds = {
        ("praise", "parts"): PRAISE,
        ("blame", "parts"): COMPLAINT,
        ("praise", "wholes"): GENERAL_PRAISE,
        ("blame", "wholes"): GENERAL_BLAME,
    }
    combined = [
        _lone(text, {kind})
        for (adjectives, nouns), kind in kinds.items()
        for adjective, noun in product(words[adjectives], words[nouns])
        for text in (f"{adjective} {noun}", f"the {noun} was {adjective}")
    ]
    faults = map(" ".join, product(words["degrees"], words["faults"]))
    combined += [_lone(text, {COMPLAINT}) for text in faults]
    return [*combined, *(_lone(text, {PRAISE}) for text in words["specific"])]


def listed_phrases(data: Path) -> list[str]:
    """Authors' pros and cons of a clause's length."""
    files = [data / "reviews" / name / "train.jsonl" for name in ("employers", "gps", "phones")]
    texts = {phrase.text for file in files for review in read(file) for phrase in review.keyphrases}
    return sorted(text for text in texts if 2 <= len(text.split()) <= 14)


def _lone(text: str, kinds: set[int]) -> Example:
    return Example(
        text, NOWHERE, frozenset(), frozenset(), frozenset(), frozenset(kinds), True, True
    )


def graded_wordings() -> dict[float, list[str]]:
    """Written wordings, by how well each would do as a label."""
    graded: dict[float, list[str]] = {grade: [] for grade in _GRADES.values()}
    for line in (WRITTEN / "wordings.tsv").read_text(encoding="utf-8").splitlines():
        grade, text = line.split("\t")
        graded[_GRADES[grade]].append(text)
    return graded


def training_texts(domains: Sequence[Domain]) -> list[str]:
    texts = {example.text for domain in domains for example in domain.examples()}
    texts |= {
        text
        for d in domains
        for f in d.findings.values()
        for text in (f.statement, f.theme)
        if text
    }
    texts |= {example.text for example in (*lone_clauses(), *short_verdicts()[::3])}
    return sorted(texts.union(*graded_wordings().values()))


def _written(path: Path) -> Domain:
    head, body = path.read_text(encoding="utf-8").split("\n---\n")
    rows = ([cell.strip() for cell in line.split("|")] for line in head.strip().splitlines()[1:])
    findings = {code: Finding(said, _KINDS[kind], theme) for code, kind, theme, said in rows}
    language = path.stem.partition(".")[2] or "en"
    reviews = [_unmarked(line) for line in body.splitlines() if line.strip()]
    return Domain(path.stem, language, findings, reviews, is_complete=True)


def _paraphrased(path: Path) -> Domain:
    findings, reviews = {}, list[tuple[str, list[Mark]]]()
    for code, line in enumerate(path.read_text(encoding="utf-8").splitlines()[1:]):
        kind, theme, statement, *wordings = (cell.strip() for cell in line.split("|"))
        if kind == "0":
            reviews += [(text, []) for text in wordings if text]
            continue
        findings[str(code)] = Finding(statement, _KINDS[kind], theme)
        reviews += [(text, [Mark(str(code), 0, len(text))]) for text in wordings if text]
    return Domain(path.stem, "en", findings, reviews, False, _WEIGHT_OF_PARAPHRASES)


def _unmarked(line: str) -> tuple[str, list[Mark]]:
    text, marks, position = "", [], 0
    for found in _MARK.finditer(line):
        start = len(text := text + line[position : found.start()])
        text, position = text + found[1], found.end()
        marks += [Mark(code.strip(), start, len(text)) for code in found[2].split(",")]
    return text + line[position:], marks
