"""Reviews that come twice, and products that are spelled in two ways."""

import datetime
import re
import unicodedata
from array import array
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import inf, log

from core.reviews._data.corpus import Review
from core.text.tokens import word_count, words

# With this many different words, a text is not written twice by chance: ever, or on one day with
# one rating.
_UNIQUE_WORDS, _UNIQUE_WORDS_IN_A_DAY = 10, 6
_LONGEST_COINCIDENCE = 200  # characters
_MOST_EXPORTS = 4  # a review that comes more often was pasted, and says nothing of its neighbours
_FEWEST_CHOICES = 3
_COPIES_AT_A_JOIN = 5
_CHANCE = 1e-3  # that a file of independent rows has a run that is taken for a repeat
_ROWS_HELD = 200  # until the rows after them have shown whether they begin a run
_MOST_REMEMBERED = 500_000  # so that a stream's memory is bounded
_ROW_NUMBER = re.compile(r"#?\d{1,6}")


@dataclass(slots=True)
class ReviewRow:
    """A review with its row. `moment` is its date as typed, where that has a time of day too."""

    number: int
    review: Review
    moment: str = ""
    is_repeat: bool = False
    begins_export: bool = False
    record: int = 0  # a hash of its wording, product, rating and date
    surprisal: float = 0  # -log of the chance that another author wrote the same


class Repeats:
    """Finds the reviews that came before, in this file or an earlier one.

    A long review is known by its words. Many people write "Good app", so a short one needs its id,
    its time of day, a run of rows that comes again, or a day that two exports both cover.
    """

    def __init__(self) -> None:
        self._records = array("q")  # of every row so far
        self._first_rows: dict[int, int] = {}  # by wording
        self._titles: dict[int, int] = {}  # the first, by wording
        self._times_again: Counter[int] = Counter()
        self._short: Counter[int] = Counter()  # how many were kept, by record
        self._identities: set[int] = set()
        self._run_distance = 0
        self._has_choices = False
        # Of the export that is being read, which is a file or one of several joined in it:
        self._export_start = 0
        self._unmatched: Counter[int] = Counter()  # the short reviews before it, by record
        self._shared_weeks: set[int] = set()  # where it has a copy of an earlier export's review
        self._days_with_new_reviews: set[datetime.date] = set()  # where it has a new, long one
        self._copies: deque[tuple[int, int]] = deque(maxlen=_COPIES_AT_A_JOIN)  # row, first row

    def marked(self, entries: Iterable[ReviewRow], *, has_choices: bool) -> Iterator[ReviewRow]:
        """One file's entries, in order, with `is_repeat` set. See `are_choices`."""
        self._has_choices, self._run_distance = has_choices, 0
        held: deque[ReviewRow] = deque()
        for entry in entries:
            if not held:
                self._begin_export(entry, len(self._records))
            held.append(entry)
            self._judge(held)
            if len(held) > _ROWS_HELD:
                yield self._settled(held.popleft())
        yield from map(self._settled, held)

    def _begin_export(self, entry: ReviewRow, row: int) -> None:
        entry.begins_export, self._export_start = True, row
        self._shared_weeks.clear()
        self._days_with_new_reviews.clear()
        self._copies.clear()

    def _judge(self, held: deque[ReviewRow]) -> None:
        entry, row = held[-1], len(self._records)
        review = entry.review
        text = review.text or review.title
        wording = hash((review.product, text.casefold(), review.keyphrases))
        # One export may have titles and the next none, so only another title makes a difference.
        if review.title and len(self._titles) < _MOST_REMEMBERED:
            title = hash(review.title.casefold())
            wording += title - self._titles.setdefault(wording, title)
        if review.keyphrases:  # people tick the same boxes, so go by the longest single text
            text = max(text, *(phrase.text for phrase in review.keyphrases), key=len)
        entry.record = hash((wording, review.rating, review.date))
        is_short = len(text) <= _LONGEST_COINCIDENCE
        identities = _identities(entry) if is_short else []
        if (first := self._first_rows.get(wording)) is None:
            self._run_distance = 0
            if self._export_start and review.date and word_count(text) >= _UNIQUE_WORDS:
                self._days_with_new_reviews.add(review.date)
        else:
            self._times_again[wording] += 1
            times = self._times_again[wording]
            length = inf if not is_short else 0 if self._has_choices else len(set(words(text)))
            entry.is_repeat = (
                length >= _UNIQUE_WORDS
                or (length >= _UNIQUE_WORDS_IN_A_DAY and entry.record in self._short)
                or not self._identities.isdisjoint(identities)
            )
            is_sure = entry.is_repeat and times < _MOST_EXPORTS
            entry.surprisal = inf if is_sure else log(row / times)
            is_copy = is_sure and self._records[first] == entry.record
            is_in_order = len(held) > 1 and self._records[first - 1] == held[-2].record
            if is_copy and review.date and not is_in_order:  # `_follow_run` finds those in order
                self._note_copy(held, first, _week(review.date))
            self._follow_run(held, first)
        if row < _MOST_REMEMBERED:
            self._records.append(entry.record)
            self._first_rows.setdefault(wording, row)
            self._identities.update(identities)
            if is_short:
                self._short.setdefault(entry.record, 0)

    def _note_copy(self, held: deque[ReviewRow], first: int, week: int) -> None:
        """Copies close together, all of rows before them, show where exports were joined."""
        if first < self._export_start:
            self._shared_weeks.add(week)
            return
        row = len(self._records)
        self._copies.append((row, first))
        join = self._copies[0][0]
        is_join = len(self._copies) == _COPIES_AT_A_JOIN and row - join < len(held)
        if is_join and all(earlier < join for _, earlier in self._copies):
            self._begin_export(held[join - row - 1], join)

    def _follow_run(self, held: deque[ReviewRow], first: int) -> None:
        """A run is a repeat once chance would hardly give it, from any two places in the file."""
        row = len(self._records)
        if row >= _MOST_REMEMBERED:
            return
        if self._run_distance and self._records[row - self._run_distance] == held[-1].record:
            held[-1].is_repeat = True
            return
        self._run_distance, run = 0, []
        earlier = range(first, max(2 * first - row, -1), -1)  # which must not reach into the run
        for entry, place in zip(reversed(held), earlier, strict=False):
            if entry.record != self._records[place]:
                break
            run.append(entry)
        # A sorted file has like rows side by side, so each counts once.
        if sum({e.record: e.surprisal for e in run}.values()) > log(row**2 / _CHANCE):
            self._run_distance = row - first
            for entry in run:
                entry.is_repeat = True

    def _settled(self, entry: ReviewRow) -> ReviewRow:
        """Where exports overlap in another order, each earlier review cancels one copy."""
        if entry.begins_export:
            self._unmatched = self._short.copy()
        if self._unmatched.get(entry.record) and (day := entry.review.date):
            entry.is_repeat |= (
                _week(day) in self._shared_weeks and day not in self._days_with_new_reviews
            )
            self._unmatched[entry.record] -= entry.is_repeat
        if not entry.is_repeat and entry.record in self._short:
            self._short[entry.record] += 1
        return entry


def are_choices(texts: Counter[str]) -> bool:
    """Whether several sentences come often and make up most, as where people chose from a list."""
    long = [n for text, n in texts.items() if len(set(words(text))) >= _UNIQUE_WORDS_IN_A_DAY]
    frequent = [n for n in long if n > _MOST_EXPORTS]
    return len(frequent) >= _FEWEST_CHOICES and 2 * sum(frequent) > sum(long)


def _week(day: datetime.date) -> int:
    return day.toordinal() // 7


def _identities(entry: ReviewRow) -> list[int]:
    """Ids may begin again at 1, so a small number tells a review only together with its date."""
    review = entry.review
    is_own = review.date or not _ROW_NUMBER.fullmatch(review.id)
    return [hash((entry.record, mark)) for mark in (is_own and review.id, entry.moment) if mark]


class Spellings:
    """The one spelling of each product: the first met."""

    def __init__(self) -> None:
        self._usual_of_letters: dict[str, str] = {}
        self._usual_of_name: dict[str, str] = {}

    def usual(self, name: str) -> str:
        if usual := self._usual_of_name.get(name):
            return usual
        letters = _letters(name)
        if len(self._usual_of_name) < _MOST_REMEMBERED:
            self._usual_of_name[name] = self._usual_of_letters.setdefault(letters, name)
        return self._usual_of_letters.get(letters, name)


def _letters(name: str) -> str:
    spaced = re.sub(r"[\s_\-–®™]+", " ", name.rstrip("."))
    return re.sub(r"(?<!\d) | (?!\d)", "", unicodedata.normalize("NFKC", spaced).casefold())
