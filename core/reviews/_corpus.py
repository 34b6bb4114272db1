"""Reviews as they were read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Polarity = Literal["+", "-"] | None


class Keyphrase(NamedTuple):
    """A pro (`+`), a con (`-`) or a plain keyphrase (None), in its author's words."""

    text: str
    polarity: Polarity = None


@dataclass(frozen=True, slots=True)
class Review:
    """`gold` is every property that the text supports, or None where nobody labelled it."""

    id: str
    text: str
    keyphrases: tuple[Keyphrase, ...] = ()
    product: str | None = None
    rating: float | None = None
    gold: tuple[str, ...] | None = None
    fields: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Corpus:
    """Reviews with distinct ids. `columns` says which column of the file played each role."""

    reviews: tuple[Review, ...]
    name: str = "reviews"
    warnings: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.reviews)

    def __iter__(self) -> Iterator[Review]:
        return iter(self.reviews)

    def __repr__(self) -> str:
        return f"<Corpus {self.name!r} of {len(self):,} reviews>"
