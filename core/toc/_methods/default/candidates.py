"""A section's candidate titles: its phrases, their other forms, and compositions of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from core.text.tokens import stem, words
from core.toc._document.analysis import is_word, title_words_of
from core.toc._methods.base import Lengths
from core.toc._methods.default import grammar
from core.toc._methods.default.conventions import Suggestion
from core.toc._methods.default.counts import Priors, SectionCounts
from core.toc._methods.default.text import TaggedText
from core.toc._methods.default.words import WordChances
from core.toc._network import Array, Columns

# Every phrase that could stand as a title, and how each section uses it


Phrase = tuple[int, ...]  # word ids

# Stems of verbs that name no activity, so that "Containing the files" is no title.
_STATE_VERBS = "contain includ involv follow requir mean need want say know seem becom"
_STATES = frozenset(_STATE_VERBS.split())
_SHARE_OF_ENDINGS = 0.5


class PhraseFamilies:
    """Phrases that differ only in their endings or articles are one family, and count together."""

    def __init__(self, text: TaggedText, priors: Priors) -> None:
        self.text = text
        self._gerunds = text.commonest_words("G")
        known = {stem(word): word for word in priors.keys("gerund")}
        for stem_id, name in enumerate(list(text.stems)):
            if stem_id not in self._gerunds and name in known:
                self._gerunds[stem_id] = text.word_id(known[name])

        numbers: dict[Phrase, int] = {}
        self.kinds: list[str] = []
        occurrences = []
        stem_ids = text.stem_ids.tolist()
        for (start, end, kind, whole_start, whole_end), phrase in text.phrases():
            if kind == "verb" and text.grammar is None:
                if stem_ids[start] not in self._gerunds or text.stems[stem_ids[start]] in _STATES:
                    continue
                article = (text.word_id("the"),) if text.classes[start + 1] == "W" else phrase[1:2]
                phrase = (self._gerunds[stem_ids[start]], *article, *phrase[2:])
            if phrase not in numbers:
                numbers[phrase] = len(numbers)
                self.kinds.append(kind)
            occurrences.append((start, end, numbers[phrase], whole_start, whole_end))
        table = np.array(sorted(occurrences), dtype=np.int32).reshape(-1, 5)
        self._starts, self._ends, ids, self._whole_starts, self._whole_ends = table.T

        self.phrases = list(numbers)
        self.word_ids = padded(self.phrases)
        stems = text.stem_of_word()[self.word_ids]
        self.families = np.unique(stems, axis=0, return_inverse=True)[1].ravel()
        self.tally = SectionCounts(text, self._starts, ids)
        self.family_tally = SectionCounts(text, self._starts, self.families[ids])
        self.after_the = self.tally.share(text.is_of("T")[self._starts - 1])
        self.whole = self.tally.share(self._whole_starts & self._whole_ends)
        self.is_sound = self._soundness(ids, stems)

    def _soundness(self, ids: Array, stems: Array) -> Array:
        """Whether each phrase names its last word only once, and ends as a noun phrase can."""
        text = self.text
        last_words = np.array([phrase[-1] for phrase in self.phrases], dtype=int)
        endings = np.bincount(
            text.word_ids[np.unique(self._ends[self._whole_ends > 0]) - 1],
            minlength=len(text.words),
        )
        uses = np.bincount(text.word_ids, minlength=len(text.words))
        ends_well = np.bincount(ids, self._whole_ends) > 0
        ends_well |= endings[last_words] >= _SHARE_OF_ENDINGS * uses[last_words]
        heads = (stems == text.stem_of_word()[last_words, None]).sum(axis=1)
        return np.asarray(ends_well & (heads == 1))

    def features(self, rows: Array) -> Columns:
        """Of the given rows of the tally."""
        text, tally, families = self.text, self.tally, self.family_tally
        family_rows = families.rows(tally.sections[rows], self.families[tally.items[rows]])
        columns = {name: values[family_rows] for name, values in families.features().items()}
        whole = self._whole_starts & self._whole_ends
        for name, marks in {
            "starts its noun phrase": self._whole_starts,
            "ends its noun phrase": self._whole_ends,
            "after “the”": text.is_of("T")[self._starts - 1],
            "after “a”": text.is_of("A")[self._starts - 1],
            "before “of”": text.is_of("O")[self._ends],
        }.items():
            shares = families.share(marks)
            columns[name] = shares[family_rows]
            columns[f"{name}, in the document"] = families.in_document(shares)[family_rows]
        columns["count as a whole noun phrase"] = families.total(whole)[family_rows]
        columns["first used whole"] = whole[families.first[family_rows]]
        columns["first used in this form"] = families.first[family_rows] == tally.first[rows]
        return columns


def padded(phrases: Sequence[Phrase]) -> Array:
    """One row of word ids for each phrase, filled up with word 0."""
    width = max(map(len, phrases), default=1)
    rows = [phrase + (0,) * (width - len(phrase)) for phrase in phrases]
    return np.array(rows, dtype=np.int32).reshape(-1, width)


def word_counts(text: TaggedText) -> Array:
    """How many words a reader counts in each token: two in "worst-case", none in a comma."""
    if not text.analysis.language.spaced:
        return np.array([int(is_word(word)) for word in text.words])
    return np.array([0 if word == "'s" else len(words(word)) for word in text.words])


# Each section's best phrases, their other forms, and compositions of them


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


class DraftTitle(NamedTuple):
    """A candidate, and the rows of the phrases' tally that it was made from."""

    section: int
    words: Phrase
    kind: str
    row: int = -1
    second_row: int = -1
    inflected: bool = False
    convention: float = 0.0  # its chance as a title such as "Introduction"


class Composer:
    def __init__(self, phrases: PhraseFamilies, chances: WordChances) -> None:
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
        self._salience = soundness * expected / (lengths + USUAL_TITLE_WORDS)
        self._salience[~phrases.is_sound[tally.items]] -= 1

    def drafts(self, lengths: Lengths, suggested: Iterable[Suggestion]) -> list[DraftTitle]:
        """The candidates of all the sections below the root, in the sections' order."""
        sections = self._phrases.tally.sections
        by_salience = np.lexsort((-self._salience, sections))
        bounds = np.searchsorted(sections, np.arange(len(lengths) + 1))
        drafts: dict[tuple[int, Phrase], DraftTitle] = {}
        wanted = {section for section, length in enumerate(lengths) if section and length != 0}
        subjects: dict[int, DraftTitle] = {}
        for section in sorted(wanted, reverse=True):  # subsections first
            rows = by_salience[bounds[section] : bounds[section + 1]]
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
            draft = drafts.get(
                (each.section, words), DraftTitle(each.section, words, "conventional")
            )
            if each.is_usual or draft.kind != "conventional":
                drafts[each.section, words] = draft._replace(convention=each.chance)
        return sorted(drafts.values(), key=lambda draft: draft.section)

    def _quoted(self, section: int, row: int) -> DraftTitle:
        phrase = self._phrases.tally.items[row]
        return DraftTitle(section, self._phrases.phrases[phrase], self._phrases.kinds[phrase], row)

    def _lone_words(self, section: int) -> list[DraftTitle]:
        words = self._words
        rows = words.rows[slice(*np.searchsorted(words.sections, [section, section + 1]))]
        tokens = self._text.starts[section] + words.tally.offsets[rows]
        return [
            DraftTitle(section, (word,), "lone word")
            for word in self._text.word_ids[tokens].tolist()
        ]

    def _varied(self, quoted: list[DraftTitle]) -> Iterator[DraftTitle]:
        for draft in quoted if self._text.grammar is None else ():
            yield from self._in_other_number(draft)
            if draft.kind != "verb" and self._phrases.after_the[draft.row] > 0:
                yield draft._replace(words=(self._the, *draft.words))

    def _composed(self, quoted: list[DraftTitle]) -> Iterator[DraftTitle]:
        nouns = self._distinct_nouns(quoted)
        if self._text.grammar:  # the title model cannot tell which foreign nouns go together
            nouns = [each for each in nouns if self._phrases.tally.counts[each.row] >= _RECURS]
        for pair in combinations(map(self._without_article, nouns[:_PAIRED]), 2):
            yield from self._joined_by_and(*pair)
        for aspect in [draft for draft in nouns if self._asks_of[draft.words[-1]]][:2]:
            for topic in nouns[:3]:
                yield from self._joined_by_of(aspect, topic)

    def _of_subsections(
        self, section: int, subjects: Mapping[int, DraftTitle]
    ) -> Iterator[DraftTitle]:
        """Lists of the longest subsections' `subjects`, for a parent whose parts share none."""
        text, tally = self._text, self._phrases.tally
        children = [
            child for child in text.analysis.sections[section].children if child in subjects
        ]
        items, used = list[DraftTitle](), set[int]()
        for child in sorted(children, key=lambda child: -text.lengths[child]):
            draft = subjects[child]
            if len(items) < _LISTED and not used & self._stems(draft.words):
                row = int(tally.rows(np.array([section]), tally.items[[draft.row]])[0])
                items.append(self._without_article(draft._replace(section=section, row=row)))
                used |= self._stems(draft.words)
                if len(items) > 1:
                    yield self._listed(items)

    def _of_length(self, section: int, rows: Array, length: int) -> list[DraftTitle]:
        """Phrases of that many words, and lists of noun phrases that add up to it."""
        quoted = [self._quoted(section, row) for row in rows[: 8 * _QUOTED].tolist()]
        sizes = {draft.row: len(title_words_of(self._text.spell(draft.words))) for draft in quoted}
        found = [draft for draft in quoted if sizes[draft.row] == length][:_OF_WANTED_LENGTH]
        nouns = self._distinct_nouns(quoted)
        for first in range(min(len(nouns), _OF_WANTED_LENGTH)):
            items: list[DraftTitle] = []
            room, used = length - 1, set[int]()  # one word is "and"
            for draft in [nouns[first], *nouns]:
                if sizes[draft.row] <= room and not used & self._stems(draft.words):
                    items.append(draft)
                    room, used = room - sizes[draft.row], used | self._stems(draft.words)
            if len(items) > 1:
                found.append(self._listed(items))
        return found

    def _distinct_nouns(self, quoted: list[DraftTitle]) -> list[DraftTitle]:
        """The whole noun phrases, each in its likeliest form only."""
        phrases, found = self._phrases, dict[int, DraftTitle]()
        for draft in quoted:
            if draft.kind == "noun" and phrases.whole[draft.row] > 0:
                found.setdefault(phrases.families[phrases.tally.items[draft.row]], draft)
        return list(found.values())

    def _stems(self, words: Phrase) -> set[int]:
        return {self._stem_of_word[word] for word in words}

    def _in_other_number(self, draft: DraftTitle) -> Iterator[DraftTitle]:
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

    def _without_article(self, draft: DraftTitle) -> DraftTitle:
        """A noun that is counted needs its plural: "users and hubs", not "user and hub"."""
        other = next(self._in_other_number(draft), draft)
        last, changed = draft.words[-1], other.words[-1]
        is_plural = changed == self._plurals.get(self._stem_of_word[last])
        is_usual = is_plural and self._uses[changed] >= _SHARE_OF_PLURALS * self._uses[last]
        return other if is_usual else draft

    def _are_one_noun(self, singular: int, plural: int) -> bool:
        one, many = self._text.words[singular], self._text.words[plural]
        return many in (one + "s", one + "es", one[:-1] + "ies")

    def _in_reading_order(self, drafts: Iterable[DraftTitle]) -> list[DraftTitle]:
        return sorted(drafts, key=lambda draft: self._phrases.tally.offsets[draft.row])

    def _listed(self, items: Iterable[DraftTitle]) -> DraftTitle:
        first, *between, last = self._in_reading_order(items)
        middle = (word for draft in between for word in (self._comma, *draft.words))
        words = (*first.words, *middle, self._and, *last.words)
        return DraftTitle(first.section, words, "composed with and", first.row, last.row)

    def _joined_by_and(self, *pair: DraftTitle) -> Iterator[DraftTitle]:
        first, second = self._in_reading_order(pair)
        shares_head = (
            len(first.words) == len(second.words) > 1 and first.words[-1] == second.words[-1]
        )
        if shares_head and self._text.grammar is None:
            first = first._replace(words=first.words[:-1])  # "active and passive immunity"
        if not self._stems(first.words) & self._stems(second.words):
            yield self._listed([first, second])

    def _joined_by_of(self, aspect: DraftTitle, topic: DraftTitle) -> Iterator[DraftTitle]:
        if self._stems(aspect.words) & self._stems(topic.words) or self._asks_of[topic.words[-1]]:
            return
        is_definite = self._phrases.after_the[topic.row] >= 0.5
        rest = (self._the, *topic.words) if is_definite else self._without_article(topic).words
        words = (*aspect.words, self._of, *rest)
        yield DraftTitle(topic.section, words, "composed with of", topic.row, aspect.row)
