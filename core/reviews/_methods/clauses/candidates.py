"""Wordings that might name a finding: its reviewers' own, and written statements."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import log_expit

from core.reviews._data.arrays import Floats, unit_rows
from core.reviews._data.properties import label_fault
from core.reviews._methods.clauses.matcher import Encoded, shipped
from core.reviews._methods.clauses.quick import ENGLISH as QUICK
from core.text.languages import ENGLISH, Language, connectives_of
from core.text.tokens import whole_words, words

Source = Literal["clause", "part", "written", "adapted"]

FEWEST_WORDS, MOST_WORDS = 2, 10
OFTEN_LISTED = 5
COMMON = 0.15  # of a finding's clauses
WEIGHT_OF_CORPUS = 3
CLAUSES_READ, CLAUSES_TRIED = 200, 10

_PARTS_TRIED, _WRITTEN_READ, _WRITTEN_TRIED = 3, 100, 12
_SHARPNESS = 6.0  # a cosine, weighed against the log chance of being well worded
_LONGEST_SMALL_WORD = 3  # letters. A label that repeats a longer word has a slip.
_RARE = 0.03  # a use
_UNFIT = re.compile(r"[•*\"“”()\[\]]")
SUBJECT = re.compile(r"(?:The )?(\w+)(?= )")  # or any other first word


@dataclass(frozen=True, eq=False)
class Group:
    """A finding's clauses in the main language, the most typical first."""

    texts: Sequence[str]
    encoded: Encoded
    centre: Floats
    plain: Floats  # their vectors before the corpus's projection
    side: int  # 0 for praise and 1 for blame
    listed: Sequence[str]  # those of them that authors listed
    language: Language
    usual: Mapping[str, float]  # each stem's share of the corpus's clauses

    @property
    def is_listed(self) -> bool:
        """So many authors list it that it is a finding, however it is worded."""
        return len(self.listed) >= OFTEN_LISTED

    @cached_property
    def meaning(self) -> Floats:
        return np.asarray(unit_rows(self.plain.sum(axis=0, keepdims=True))[0])

    @cached_property
    def sample(self) -> Sequence[str]:
        return self.texts[:: 1 + len(self.texts) // CLAUSES_READ]

    @cached_property
    def shares(self) -> dict[str, float]:
        """Of its clauses, for each stem."""
        return shares_of(self.sample, self.language)

    def use(self, word: str) -> float:
        """Its share of these clauses, and some of its share of all, which names the product."""
        stem = self.language.stem(word)
        return self.shares.get(stem, 0) + WEIGHT_OF_CORPUS * self.usual.get(stem, 0)


def candidates(group: Group) -> dict[str, Source]:
    scores = typicality(group.encoded.vectors @ group.centre, group.encoded.wording)
    best = np.argsort(-scores, kind="stable")[:CLAUSES_READ]
    clauses = dict.fromkeys(trimmed(group.texts[row], group.language) for row in best)
    own = [text for text in clauses if fits(text)][:CLAUSES_TRIED]
    own += [_as_label(text) for text, _ in Counter(group.listed).most_common(3) if fits(text)]
    found: dict[str, Source] = {_as_label(part): "part" for part in _shared_parts(group)}
    for text in own:
        found[text] = "clause"
    return found | _written(group) if group.language == ENGLISH else found


def trimmed(clause: str, language: Language) -> str:
    """As a label, with no conjunction before it."""
    return _as_label(_opening(language.code).sub("", clause))


def heading(group: Group) -> str:
    """Its most typical wording, which may be one word."""
    return _as_label(next(filter(fits, group.texts), group.texts[0]))


def typicality(likeness: Floats, wording: Floats) -> Floats:
    """How well clauses would stand for their finding, at a first look."""
    return np.asarray(_SHARPNESS * likeness + log_expit(wording))


@lru_cache(maxsize=2**15)
def terms(text: str, language: Language) -> tuple[str, ...]:
    telling = (word for word in words(text) if word not in language.stop_words)
    return tuple(dict.fromkeys(map(language.stem, telling)))


def shares_of(texts: Sequence[str], language: Language) -> dict[str, float]:
    uses = Counter(term for text in texts for term in terms(text, language))
    return {term: count / len(texts) for term, count in uses.items()}


def fits(text: str) -> bool:
    said = whole_words(text)
    is_whole = bool(said) and said[0].start == 0 and said[-1].end == len(text)
    is_faulty = _UNFIT.search(text) or label_fault(text, MOST_WORDS)
    long = [word.text.lower() for word in said if len(word.text) > _LONGEST_SMALL_WORD]
    return is_whole and len(said) >= FEWEST_WORDS and not is_faulty and len(set(long)) == len(long)


def _shared_parts(group: Group) -> list[str]:
    uses: Counter[str] = Counter()
    lengths: dict[str, int] = {}
    for text in map(str.lower, group.sample):
        said = whole_words(text)
        parts = {
            text[first.start : last.end]: length
            for length in range(FEWEST_WORDS, MOST_WORDS - 2)
            for first, last in zip(said, said[length - 1 :], strict=False)
            if last.text not in group.language.stop_words
        }
        uses.update(parts.keys())
        lengths |= parts
    shared = [part for part, count in uses.items() if count > 1]
    shared.sort(key=lambda part: -np.log(uses[part]) * lengths[part])
    return [part for part in shared[: 2 * _PARTS_TRIED] if fits(part)][:_PARTS_TRIED]


def _written(group: Group) -> dict[str, Source]:
    """The nearest of the shipped statements that name only things which these reviewers name.

    Each is also tried with a like subject that they name more: a phone for an app.
    """
    bank, found, use = statement_bank(), dict[str, Source](), cache(group.use)
    for row in sorted(
        np.argpartition(bank.vectors @ -group.meaning, _WRITTEN_READ)[:_WRITTEN_READ]
    ):
        found[text := bank.statements[row]] = "written"
        subject = SUBJECT.match(text)
        if subject and (predicate := text[subject.end() :]) in bank.predicates:
            own = subject[1].lower()
            other = max([own, *bank.like_subjects.get(own, ())], key=use)
            adapted = text[: subject.start(1)] + other + predicate
            if ENGLISH.stem(other) not in terms(predicate, ENGLISH):
                found.setdefault(adapted[0].upper() + adapted[1:], "adapted")
    texts = [
        text
        for text in found
        if all(use(word) >= _RARE for word in bank.nouns.intersection(words(text)))
    ]
    if not (texts := _with_usual_subjects(texts, group)):
        return {}
    said = [sum(group.shares.get(term, 0) for term in terms(text, ENGLISH)) for text in texts]
    ranks = _SHARPNESS * QUICK.encode(texts).vectors @ group.meaning + said
    best = (texts[row] for row in np.argsort(-ranks, kind="stable")[:_WRITTEN_TRIED])
    return {text: found[text] for text in best if fits(text)}


def _with_usual_subjects(texts: Sequence[str], group: Group) -> list[str]:
    """Where the clauses name no subject, the matcher cannot tell the phone from the app."""
    subjects = {t: found for t in texts if t.startswith("The ") and (found := SUBJECT.match(t))}
    by_use = sorted(subjects.values(), key=lambda subject: group.use(subject[1]))
    usual = {subject.string[subject.end() :]: subject[1] for subject in by_use}

    def is_usual(subject: re.Match[str]) -> bool:
        noun, predicate = subject[1], subject.string[subject.end() :]
        is_named = group.shares.get(ENGLISH.stem(noun), 0) >= COMMON
        return is_named or (usual[predicate] == noun and group.use(noun) >= COMMON)

    return [text for text in texts if text not in subjects or is_usual(subjects[text])]


class StatementBank(NamedTuple):
    statements: Sequence[str]
    vectors: Floats  # the quick matcher's, which only make a shortlist
    uses: Mapping[str, int]  # of each word
    nouns: frozenset[str]
    predicates: frozenset[str]  # those that are said of several subjects
    like_subjects: Mapping[str, Sequence[str]]  # those of which the same things are said


@cache
def statement_bank() -> StatementBank:
    data = shipped("labels").data
    vectors = QUICK.encode(data["statements"]).vectors
    sets = frozenset(data["nouns"]), frozenset(data["predicates"])
    return StatementBank(data["statements"], vectors, data["uses"], *sets, data["like_subjects"])


@cache
def _opening(code: str) -> re.Pattern[str]:
    connectives = connectives_of([code])
    return re.compile(rf"^\W*(?:(?:{connectives.contrasting}|{connectives.joining})\b[ ,]+)*", re.I)


def _as_label(text: str) -> str:
    text = " ".join(text.split()).rstrip(" ,:;.!-")
    text = text.lower() if text.isupper() or text.istitle() else text
    return re.sub(
        r"\bi\b(?=['’]| (?:am|can|cannot|do|have|love|was)\b)", "I", text[:1].upper() + text[1:]
    )
