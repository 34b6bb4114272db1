"""Whether a review says a finding: the question, a checker's answer, and whose answer counts."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from core._archive import saved
from core._errors import InputError

STRATA = 8
"""A finding's reviews fall into so many, from those surely counted to those far from it."""

ANYWHERE = STRATA - 1
"""Recorded for a review that was drawn from the whole corpus: the most thinly sampled stratum."""


@saved("Answer")
@dataclass(frozen=True)
class Answer:
    """A checker's yes or no. It names its review by the text, so it holds in any file with it.

    stratum: the one that its question was drawn from. With None, somebody chose the review. The
        answer then holds for it and teaches the matcher, but says nothing of the share.
    """

    finding: str
    text: str
    yes: bool
    annotator: str = ""
    model_labelled: bool = False
    stratum: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.yes, bool | np.bool_):
            raise InputError(f"The answer {self.yes!r} is neither yes nor no. Give True or False.")
        object.__setattr__(self, "yes", bool(self.yes))
        if not (isinstance(self.text, str) and self.text.strip()):
            raise InputError("An answer needs the text of its review. Give the question's.")
        if self.stratum is not None and not (
            type(self.stratum) is int and 0 <= self.stratum < STRATA
        ):
            raise InputError(f"{self.stratum!r} is no stratum. Give the question's, or none.")


class Question(NamedTuple):
    """Does this `review` say the finding with this `id`? The likeliest clause is marked in `text`.

    `chance` is that of a review of its `stratum` to be among the questions so far.
    """

    review: str
    id: str
    label: str
    text: str
    start: int
    end: int
    polarity: str | None
    stratum: int
    chance: float

    @property
    def clause(self) -> str:
        return self.text[self.start : self.end]

    def answered(self, yes: bool, annotator: str = "", *, model_labelled: bool = False) -> Answer:
        return Answer(self.id, self.text, yes, annotator, model_labelled, self.stratum)


def text_key(text: str) -> str:
    """Equal for two reviews that say the very same."""
    return " ".join(text.casefold().split())


def latest_answers(answers: Iterable[Answer]) -> tuple[Answer, ...]:
    """Each annotator's last word on each question. A question that was drawn stays so."""
    kept: dict[tuple[str, str, str, bool], Answer] = {}
    for answer in answers:
        key = answer.finding, text_key(answer.text), answer.annotator, answer.model_labelled
        if key in kept and kept[key].stratum is not None:
            answer = replace(answer, stratum=kept[key].stratum)
        kept[key] = answer
    return tuple(kept.values())


def answers_in_force(answers: Iterable[Answer]) -> list[Answer]:
    """One for each question. People outrank models, and where equals differ there is none."""
    given: dict[tuple[str, str], list[Answer]] = defaultdict(list)
    for answer in answers:
        given[answer.finding, text_key(answer.text)].append(answer)
    kept = []
    for group in given.values():
        voters = [answer for answer in group if not answer.model_labelled] or group
        if len({answer.yes for answer in voters}) == 1:
            stratum = next((each.stratum for each in group if each.stratum is not None), None)
            kept.append(replace(voters[0], stratum=stratum))
    return kept


def after_merges(answers: Iterable[Answer], successors: dict[str, str]) -> tuple[Answer, ...]:
    """A yes to a part is a yes to the whole, but a no is not, so the check starts again."""
    merged = {*successors, *successors.values()}
    return tuple(
        replace(each, finding=successors.get(each.finding, each.finding), stratum=None)
        if each.finding in merged
        else each
        for each in answers
        if each.yes or each.finding not in merged
    )
