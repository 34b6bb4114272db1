"""Titles that name a section's role and not its subject, such as "Introduction" and "Proof"."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core.toc._methods.base import Book
from core.toc._methods.default.counts import Priors
from core.toc._methods.default.text import TaggedText
from core.toc._network import Array

_FEWEST_USES = 6
_FEW_BOOKS = 3  # with more, a convention must be more than one author's habit
_MOST_TITLES = 24
_SHARE_NOT_QUOTED = 0.35  # a title that the opening usually holds is a subject
_LONGEST = 3  # words
_OPENING_TOKENS = 40
_PSEUDO_COUNT = 2
_LEAST_CHANCE = 0.03
_USUAL_SHARE = 0.1  # rarer titles were mostly wrong on held-out books, unless the text held them
_LEAST_CUE = 3.0  # log likelihood ratio of the opening words; a brief first section needs none
_BRIEF = 0.5  # of the mean length of the top sections


class Suggestion(NamedTuple):
    section: int
    title: str
    chance: float
    is_usual: bool  # at such a place, so that it may stand though the section never says it


def conventional_titles(books: Sequence[Book]) -> list[str]:
    uses, not_quoted, spread = Counter[str](), Counter[str](), Counter[str]()
    for analysis, titles in books:
        spread.update(set(map(_plain, titles)))
        for section, title in zip(analysis.sections, map(_plain, titles), strict=True):
            if 0 < len(title.split()) <= _LONGEST:
                end = min(section.end, section.start + 2 * _OPENING_TOKENS)
                uses[title] += 1
                not_quoted[title] += title.lower() not in analysis.quote(section.start, end).lower()
    fewest_books = 2 if len(books) > _FEW_BOOKS else 1
    found = [
        title
        for title, count in uses.most_common()
        if count >= _FEWEST_USES
        and spread[title] >= fewest_books
        and not_quoted[title] >= _SHARE_NOT_QUOTED * count
    ]
    return sorted(found[:_MOST_TITLES])


def count_conventions(
    priors: Priors, text: TaggedText, titles: Sequence[str], conventional: Sequence[str]
) -> None:
    for title, place, opening in zip(titles, _places(text), _openings(text), strict=True):
        if title:
            kept = _plain(title) if _plain(title) in conventional else ""
            used = [text.words[word] for word in opening.tolist() if word]
            priors.observe(f"title that comes {place}", [kept])
            priors.observe("opening", used)
            if kept:
                priors.observe("conventional title", [kept])
                priors.observe(f"opening of {kept}", used)


def suggestions(text: TaggedText, priors: Priors) -> Iterator[Suggestion]:
    """By naive Bayes, from each section's place among its siblings and its opening words."""
    conventional = priors.keys("conventional title")
    openings, places = _openings(text), _places(text)
    by_place = {p: priors.frequencies(f"title that comes {p}", conventional) for p in set(places)}
    shares = np.array([by_place[place] for place in places])
    word_ids, columns = np.unique(openings, return_inverse=True)
    used = [text.words[word] for word in word_ids.tolist()]
    usual, cues = priors.frequencies("opening", used), np.zeros_like(shares)
    for index, title in enumerate(conventional):
        seen = priors.counts(f"opening of {title}", used)
        lifts = (seen + _PSEUDO_COUNT) / (
            usual * priors.total(f"opening of {title}") + _PSEUDO_COUNT
        )
        cues[:, index] = np.log(lifts)[columns].sum(axis=1)
    # What a whole document shares with such sections, as all speech does with "Q&A", says nothing.
    cues -= np.maximum(np.median(cues, axis=0), 0)
    is_brief = text.lengths * text.child_counts[0] < _BRIEF * text.lengths[0]
    is_preamble = (is_brief & (np.array(places) == "first of all"))[:, None]
    cues = np.where(is_preamble, cues.clip(0), cues)
    # Halved, because the words of one opening are far from independent.
    odds = shares * np.exp(cues / 2)
    chances = odds / (odds.sum(axis=1, keepdims=True) + 1 - shares.sum(axis=1, keepdims=True))
    likely = (chances >= _LEAST_CHANCE) & ((cues >= _LEAST_CUE) | is_preamble)
    for section, index in np.argwhere(likely).tolist():
        is_usual = shares[section, index] >= _USUAL_SHARE
        yield Suggestion(section, conventional[index], chances[section, index], is_usual)


def _plain(title: str) -> str:
    return " ".join(word if word.isupper() else word.lower() for word in title.split())


def _places(text: TaggedText) -> list[str]:
    first, last = text.previous < 0, text.next < 0
    is_outermost = (text.parents == 0) & (text.child_counts == 0)
    places = {
        "between": first == last,
        "first of all": first & is_outermost,
        "last of all": last & is_outermost,
        "first": first,
    }
    return list(np.select(list(places.values()), list(places), "last").tolist())


def _openings(text: TaggedText) -> Array:
    """The distinct words that open each section, filled up with word 0."""
    tokens = text.starts[:, None] + np.arange(_OPENING_TOKENS)
    openings = np.sort(text.word_ids[np.where(tokens < text.ends[:, None], tokens, 0)])
    openings[:, 1:][openings[:, 1:] == openings[:, :-1]] = 0
    return openings
