"""A section's candidate titles: its best phrases, their other forms, and compositions of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from core.toc._document.analysis import title_words_of
from core.toc._methods.default.candidates.conventions import Suggestion
from core.toc._methods.default.candidates.forms import WordChances
from core.toc._methods.default.candidates.phrases import Phrase, Phrases, word_counts
from core.toc._methods.default.text import grammar
from core.toc._network.model import Array

USUAL_TITLE_WORDS = 3.3

_QUOTED = 24
_VARIED = 12
_PAIRED = 5
_LISTED = 3
_RECURS = 3  # uses
_FEWEST = 4  # with fewer, a title may be unable to avoid its relatives'
_OF_WANTED_LENGTH = 10
_SHARE_OF_PLURALS = 0.25
_SHARE_BEFORE_OF = 0.25  # of a noun such as "structure", which asks "of what?"


class Draft(NamedTuple):
    """A candidate, and the rows of the phrases' tally that it was made from."""

    section: int
    words: Phrase
    kind: str
    row: int = -1
    second_row: int = -1
    inflected: bool = False
    convention: float = 0.0  # its chance as a title such as "Introduction"


class Composer:
    def __init__(self, phrases: Phrases, chances: WordChances) -> None:
        self._text = text = phrases.text
        self._phrases, self._words = phrases, chances.words
        self._the, self._and, self._of, self._comma = text.phrase_of("the and of ,")
        if text.grammar:
            self._and, self._comma = map(
                text.word_id, (text.grammar.conjunction, text.grammar.comma)
            )
        self._articles = {self._the, *text.phrase_of("a an")}
        self._stem_of_word = text.stem_of_word().tolist()
        self._singulars, self._plurals = text.commonest_words("N"), text.commonest_words("S")
        nouns = text.is_of(grammar.NOUNS)
        before_of = np.bincount(
            text.word_ids, nouns & np.roll(text.is_of("O"), -1), len(text.words)
        )
        self._uses = np.bincount(text.word_ids, minlength=len(text.words))
        self._asks_of = (before_of > _SHARE_BEFORE_OF * self._uses) & (text.grammar is None)

        tally, sizes = phrases.tally, word_counts(text)
        expected = np.zeros(len(tally.items))
        for column in phrases.word_ids.T:
            rows = np.flatnonzero(column[tally.items])
            word_ids = column[tally.items[rows]]
            expected[rows] += chances.of_words(tally.sections[rows], word_ids) * sizes[word_ids]
        lengths = sizes[phrases.word_ids].sum(axis=1)[tally.items]
        soundness = 1 + 0.3 * (phrases.whole > 0) + 0.2 * (tally.counts > 1)
        self._promise = soundness * expected / (lengths + USUAL_TITLE_WORDS)
        self._promise[~phrases.is_sound[tally.items]] -= 1

    def drafts(self, lengths: Sequence[int | None], suggested: Iterable[Suggestion]) -> list[Draft]:
        """The candidates of all the sections below the root, in the sections' order."""
        sections = self._phrases.tally.sections
        by_promise = np.lexsort((-self._promise, sections))
        bounds = np.searchsorted(sections, np.arange(len(lengths) + 1))
        drafts: dict[tuple[int, Phrase], Draft] = {}
        wanted = {section for section, length in enumerate(lengths) if section and length != 0}
        subjects: dict[int, Draft] = {}
        for section in sorted(wanted, reverse=True):  # subsections first
            rows = by_promise[bounds[section] : bounds[section + 1]]
            quoted = [self._quoted(section, row) for row in rows[:_QUOTED].tolist()]
            found = [*quoted, *self._varied(quoted[:_VARIED]), *self._composed(quoted)]
            found += self._of_subsections(section, subjects)
            if nouns := self._distinct_nouns(quoted):
                subjects[section] = nouns[0]
            if length := lengths[section]:
                found += self._of_length(section, rows, length)
            if len(found) < (1 if self._text.grammar else _FEWEST):  # they may be inflected
                found += self._lone_words(section)
            for draft in found:
                drafts.setdefault((section, draft.words), draft)
        for each in (each for each in suggested if each.section in wanted):
            words = self._text.phrase_of(each.title)
            draft = drafts.get((each.section, words), Draft(each.section, words, "conventional"))
            if each.is_usual or draft.kind != "conventional":
                drafts[each.section, words] = draft._replace(convention=each.chance)
        return sorted(drafts.values(), key=lambda draft: draft.section)

    def _quoted(self, section: int, row: int) -> Draft:
        phrase = self._phrases.tally.items[row]
        return Draft(section, self._phrases.phrases[phrase], self._phrases.kinds[phrase], row)

    def _lone_words(self, section: int) -> list[Draft]:
        words = self._words
        rows = words.rows[slice(*np.searchsorted(words.sections, [section, section + 1]))]
        tokens = self._text.starts[section] + words.tally.offsets[rows]
        return [
            Draft(section, (word,), "lone word") for word in self._text.word_ids[tokens].tolist()
        ]

    def _varied(self, quoted: list[Draft]) -> Iterator[Draft]:
        for draft in quoted if self._text.grammar is None else ():
            yield from self._in_other_number(draft)
            if draft.kind != "verb" and self._phrases.after_the[draft.row] > 0:
                yield draft._replace(words=(self._the, *draft.words))

    def _composed(self, quoted: list[Draft]) -> Iterator[Draft]:
        nouns = self._distinct_nouns(quoted)
        if self._text.grammar:  # the title model cannot tell which foreign nouns go together
            nouns = [each for each in nouns if self._phrases.tally.counts[each.row] >= _RECURS]
        for pair in combinations(map(self._without_article, nouns[:_PAIRED]), 2):
            yield from self._joined_by_and(*pair)
        for aspect in [draft for draft in nouns if self._asks_of[draft.words[-1]]][:2]:
            for topic in nouns[:3]:
                yield from self._joined_by_of(aspect, topic)

    def _of_subsections(self, section: int, subjects: Mapping[int, Draft]) -> Iterator[Draft]:
        """Lists of the longest subsections' `subjects`, for a parent whose parts share none."""
        text, tally = self._text, self._phrases.tally
        children = [
            child for child in text.analysis.sections[section].children if child in subjects
        ]
        items, used = list[Draft](), set[int]()
        for child in sorted(children, key=lambda child: -text.lengths[child]):
            draft = subjects[child]
            if len(items) < _LISTED and not used & self._stems(draft.words):
                row = int(tally.rows(np.array([section]), tally.items[[draft.row]])[0])
                items.append(self._without_article(draft._replace(section=section, row=row)))
                used |= self._stems(draft.words)
                if len(items) > 1:
                    yield self._listed(items)

    def _of_length(self, section: int, rows: Array, length: int) -> list[Draft]:
        """Phrases of that many words, and lists of noun phrases that add up to it."""
        quoted = [self._quoted(section, row) for row in rows[: 8 * _QUOTED].tolist()]
        sizes = {draft.row: len(title_words_of(self._text.spell(draft.words))) for draft in quoted}
        found = [draft for draft in quoted if sizes[draft.row] == length][:_OF_WANTED_LENGTH]
        nouns = self._distinct_nouns(quoted)
        for first in range(min(len(nouns), _OF_WANTED_LENGTH)):
            items: list[Draft] = []
            room, used = length - 1, set[int]()  # one word is "and"
            for draft in [nouns[first], *nouns]:
                if sizes[draft.row] <= room and not used & self._stems(draft.words):
                    items.append(draft)
                    room, used = room - sizes[draft.row], used | self._stems(draft.words)
            if len(items) > 1:
                found.append(self._listed(items))
        return found

    def _distinct_nouns(self, quoted: list[Draft]) -> list[Draft]:
        """The whole noun phrases, each in its likeliest form only."""
        phrases, found = self._phrases, dict[int, Draft]()
        for draft in quoted:
            if draft.kind == "noun" and phrases.whole[draft.row] > 0:
                found.setdefault(phrases.families[phrases.tally.items[draft.row]], draft)
        return list(found.values())

    def _stems(self, words: Phrase) -> set[int]:
        return {self._stem_of_word[word] for word in words}

    def _in_other_number(self, draft: Draft) -> Iterator[Draft]:
        *rest, last = draft.words
        stem = self._stem_of_word[last]
        singular, plural = self._singulars.get(stem), self._plurals.get(stem)
        if singular is None or plural is None or not self._are_one_noun(singular, plural):
            return
        if last == singular:
            bare = rest[:-1] if rest and rest[-1] in self._articles else rest
            if not self._articles.intersection(bare[-3:]):
                yield draft._replace(words=(*bare, plural), inflected=True)
        elif last == plural and draft.kind == "noun":
            yield draft._replace(words=(*rest, singular), inflected=True)

    def _without_article(self, draft: Draft) -> Draft:
        """A noun that is counted needs its plural: "users and hubs", not "user and hub"."""
        other = next(self._in_other_number(draft), draft)
        last, changed = draft.words[-1], other.words[-1]
        is_plural = changed == self._plurals.get(self._stem_of_word[last])
        is_usual = is_plural and self._uses[changed] >= _SHARE_OF_PLURALS * self._uses[last]
        return other if is_usual else draft

    def _are_one_noun(self, singular: int, plural: int) -> bool:
        one, many = self._text.words[singular], self._text.words[plural]
        return many in (one + "s", one + "es", one[:-1] + "ies")

    def _in_reading_order(self, drafts: Iterable[Draft]) -> list[Draft]:
        return sorted(drafts, key=lambda draft: self._phrases.tally.offsets[draft.row])

    def _listed(self, items: Iterable[Draft]) -> Draft:
        first, *between, last = self._in_reading_order(items)
        middle = (word for draft in between for word in (self._comma, *draft.words))
        words = (*first.words, *middle, self._and, *last.words)
        return Draft(first.section, words, "composed with and", first.row, last.row)

    def _joined_by_and(self, *pair: Draft) -> Iterator[Draft]:
        first, second = self._in_reading_order(pair)
        shares_head = (
            len(first.words) == len(second.words) > 1 and first.words[-1] == second.words[-1]
        )
        if shares_head and self._text.grammar is None:
            first = first._replace(words=first.words[:-1])  # "active and passive immunity"
        if not self._stems(first.words) & self._stems(second.words):
            yield self._listed([first, second])

    def _joined_by_of(self, aspect: Draft, topic: Draft) -> Iterator[Draft]:
        if self._stems(aspect.words) & self._stems(topic.words) or self._asks_of[topic.words[-1]]:
            return
        is_definite = self._phrases.after_the[topic.row] >= 0.5
        rest = (self._the, *topic.words) if is_definite else self._without_article(topic).words
        words = (*aspect.words, self._of, *rest)
        yield Draft(topic.section, words, "composed with of", topic.row, aspect.row)
