"""Reviews as they were read."""

import datetime
import random
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from core._errors import InputError, notes_as_html
from core.text.formatting import shortened
from core.text.masking import masked
from core.text.tokens import words

if TYPE_CHECKING:
    import pandas as pd

Polarity = Literal["+", "-"] | None
Side = Literal["pros", "cons"]

PHRASE_ROLES: Mapping[str, Polarity] = {"pros": "+", "cons": "-", "keyphrases": None}

_Day = datetime.date | str | None
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_]\w{2,8})*")  # pt-BR is pt


class Keyphrase(NamedTuple):
    """A pro (`+`), a con (`-`) or a plain keyphrase (None), in its author's words."""

    text: str
    polarity: Polarity = None

    @property
    def id(self) -> str:
        """As in `Model.phrases()`: the same for spellings that differ in case or punctuation."""
        return (self.polarity or "") + " ".join(words(masked(self.text)))


@dataclass(frozen=True, slots=True)
class Review:
    """`gold` is every property that the text supports, or None where nobody labelled it.

    `fields` holds the file's other columns, as typed.
    """

    id: str
    text: str
    keyphrases: tuple[Keyphrase, ...] = ()
    product: str | None = None
    rating: float | None = None
    gold: tuple[str, ...] | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    date: datetime.date | None = None
    title: str = ""

    @property
    def full_text(self) -> str:
        """The title on a line above the text. The `start` and `end` of evidence index this."""
        # Some sites make a title of the text's first words.
        if not self.title or self.text.startswith(self.title.rstrip(".… ")):
            return self.text
        return f"{self.title}\n{self.text}" if self.text else self.title


class Filter(NamedTuple):
    """The conditions in words, and what a report must know of the reviews before them."""

    conditions: tuple[str, ...]
    size: int
    top_rating: float | None


class ReviewStream(Iterator[Review]):
    """A file's reviews, one at a time. Its `warnings` are complete once the last has been read."""

    def __init__(
        self, name: str, reviews: Iterator[Review], warnings: Callable[[], Iterable[str]]
    ) -> None:
        self.name, self._reviews, self._warnings = name, reviews, warnings

    def __next__(self) -> Review:
        return next(self._reviews)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._warnings())


@dataclass(frozen=True, repr=False)
class Corpus:
    """Reviews with distinct ids.

    `headers` and `sheets` are those of the file, and `columns` says which header played each role,
    or which several, where the user gave several.
    `mined` says that keyphrases were taken from the text. `side` says that every text is praise
    ("pros") or a complaint ("cons"), and `language` is a code such as "de". Only a user sets them.
    `filtered` is what `filter` did to make it, for reports to state.
    """

    reviews: tuple[Review, ...]
    name: str = "reviews"
    warnings: tuple[str, ...] = ()
    columns: Mapping[str, str | tuple[str, ...]] = field(default_factory=dict)
    mined: bool = False
    headers: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    side: Side | None = None
    language: str | None = None
    filtered: Filter | None = field(default=None, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        if self.side not in (None, "pros", "cons"):
            raise InputError(f"{self.side!r} is no side. Choose pros or cons.")
        if self.language is not None:
            code = _LANGUAGE_TAG.fullmatch(str(self.language).strip().lower())
            if code is None:
                raise InputError(f"{self.language!r} is no language code. Give one such as de.")
            object.__setattr__(self, "language", code[1])

    def __len__(self) -> int:
        return len(self.reviews)

    def __iter__(self) -> Iterator[Review]:
        return iter(self.reviews)

    def __repr__(self) -> str:
        return f"<Corpus {self.name!r} of {len(self):,} reviews>"

    def to_frame(self) -> "pd.DataFrame":
        """One row a review. Phrases are lists, and the kept columns come last."""
        import pandas as pd

        own = ["id", "product", "rating", "date", "title", "text", *PHRASE_ROLES, "gold"]
        rows = [
            [r.id, r.product, r.rating, r.date, r.title, r.text]
            + [[p.text for p in r.keyphrases if p.polarity == s] for s in PHRASE_ROLES.values()]
            + [None if r.gold is None else list(r.gold)]
            for r in self
        ]
        frame = pd.DataFrame(rows, columns=own).astype({"rating": float})
        kept = pd.DataFrame([dict(review.fields) for review in self], index=frame.index)
        if isinstance(title := self.columns.get("title"), str):
            kept = kept.drop(columns=title, errors="ignore")
        return frame.join(kept.rename(columns={name: f"{name} (kept)" for name in own}))

    def statistics(self) -> "pd.DataFrame":
        """The thesis's Table 3.1 and a few more counts, as one row."""
        import pandas as pd

        phrases = [(p.text.casefold(), p.polarity) for review in self for p in review.keyphrases]
        size = max(len(self), 1)
        row = {
            "reviews": len(self),
            "words_per_review": sum(len(words(review.full_text)) for review in self) / size,
            "keyphrases_per_review": len(phrases) / size,
            "distinct_keyphrases": len(set(phrases)),
            "products": len({review.product for review in self} - {None}),
            "with_text": sum(bool(review.full_text) for review in self),
            "with_keyphrases": sum(bool(review.keyphrases) for review in self),
            "with_gold": sum(review.gold is not None for review in self),
        }
        return pd.DataFrame([row], index=[self.name])

    def filter(
        self,
        *,
        products: str | Iterable[str] | None = None,
        ratings: tuple[float | None, float | None] = (None, None),
        dates: tuple[_Day, _Day] = (None, None),
        fields: Mapping[str, str | Iterable[str]] | None = None,
    ) -> "Corpus":
        """The reviews that meet every condition. Ranges include their ends; None is an open end."""
        names = None if products is None else _as_set(products)
        days = (_as_day(dates[0]), _as_day(dates[1]))
        wanted = {column: _as_set(values) for column, values in (fields or {}).items()}
        for column in wanted:
            if self.reviews and not any(column in review.fields for review in self):
                kept = ", ".join(sorted({c for review in self for c in review.fields})) or "none"
                raise InputError(f"{self.name} has no kept column {column!r}. It has: {kept}.")
        conditions = (
            *([_among("product", names)] if names is not None else []),
            *_between("rating", *(r if r is None else f"{r:g}" for r in ratings)),
            *_between("date", *days),
            *(_among(column, values) for column, values in wanted.items()),
        )
        top = max((review.rating for review in self if review.rating is not None), default=None)
        before = self.filtered or Filter((), len(self), top)
        filtered = before._replace(conditions=before.conditions + conditions)
        return replace(self, filtered=filtered if filtered.conditions else None)._with(
            review
            for review in self
            if (names is None or review.product in names)
            and _within(review.rating, *ratings)
            and _within(review.date, *days)
            and all(review.fields.get(column, "") in wanted[column] for column in wanted)
        )

    def split(
        self, *, seed: int = 0, shares: Sequence[float] = (0.5, 0.15, 0.35)
    ) -> tuple["Corpus", ...]:
        """Random parts. The default shares are the thesis's training, development and test sets."""
        if min(shares, default=0) < 0 or abs(sum(shares) - 1) > 1e-6:
            raise InputError(f"The shares {tuple(shares)} must be positive and add up to 1.")
        generator = random.Random(seed)
        draws = [generator.random() for _ in self]  # the one method that Python keeps stable
        order = sorted(range(len(self)), key=draws.__getitem__)
        cuts = [round(share * len(self)) for share in accumulate(shares, initial=0.0)]
        return tuple(
            self._with(self.reviews[index] for index in sorted(order[start:end]))
            for start, end in pairwise(cuts)
        )

    def _with(self, reviews: Iterable[Review]) -> "Corpus":
        return replace(self, reviews=tuple(reviews))

    def _repr_html_(self) -> str:
        first = self._with(self.reviews[:5]).to_frame()
        shown = first.loc[:, [role for role in first if role in self.columns or role == "text"]]
        shown["text"] = [shortened(text, 200) for text in shown["text"]]
        return "".join(
            [
                self.statistics().to_html(float_format="{:.1f}".format),
                shown.to_html(index=False, na_rep=""),
                notes_as_html(self.warnings),
            ]
        )


def _as_set(values: str | Iterable[str]) -> Collection[str]:
    return {values} if isinstance(values, str) else set(map(str, values))


def _among(column: str, values: Collection[str]) -> str:
    return f"{column} is {' or '.join(sorted(value or 'blank' for value in values))}"


def _between(column: str, low: object, high: object) -> list[str]:
    if low is None:
        return [] if high is None else [f"{column} up to {high}"]
    if low == high:
        return [f"{column} is {low}"]
    return [f"{column} from {low}" + ("" if high is None else f" to {high}")]


def _as_day(day: _Day) -> datetime.date | None:
    if isinstance(day, datetime.datetime):
        return day.date()
    try:
        return datetime.date.fromisoformat(day) if isinstance(day, str) else day
    except ValueError as error:
        raise InputError(f"{day!r} is not a date. Write it as 2024-01-31.") from error


def _within(value: Any, low: Any, high: Any) -> bool:
    if value is None:
        return low is None and high is None
    return (low is None or low <= value) and (high is None or value <= high)
