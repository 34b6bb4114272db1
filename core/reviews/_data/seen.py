"""What a model remembers of its reviews: enough to know them again, and how they were read."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import blake2b

import numpy as np

from core._archive import require, saved
from core.reviews._data.arrays import Integers
from core.reviews._data.corpus import Corpus, Review, Side

_OWN_CHARACTERS = 80  # from which no two authors write the same


@saved("Seen")
@dataclass(frozen=True, eq=False)
class Seen:
    digests: Integers  # one for each review, sorted
    columns: Mapping[str, str | tuple[str, ...]]
    headers: tuple[str, ...]
    side: Side | None
    count: int  # of the reviews, by which a record that was cut short is known

    def __post_init__(self) -> None:
        require(self.digests.shape == (self.count,), "sizes differ")
        require(self.side in (None, "pros", "cons"), "no such side")

    @classmethod
    def of(cls, corpus: Corpus) -> "Seen":
        digests = np.sort(np.fromiter(map(_digest, corpus), np.int64))
        return cls(digests, dict(corpus.columns), corpus.headers, corpus.side, len(digests))

    def with_reviews(self, added: Corpus) -> "Seen":
        latest = Seen.of(added)
        digests = np.sort(np.r_[self.digests, latest.digests])
        layout = latest if added.columns else self
        return replace(layout, digests=digests, side=self.side, count=len(digests))

    def layout(self) -> Corpus:
        """With no reviews. A file that is read after it is read as the last was."""
        return Corpus((), "", columns=self.columns, headers=self.headers, side=self.side)

    def split(self, corpus: Corpus) -> tuple[Corpus, Corpus]:
        """The reviews that came before, and the rest. Each earlier one answers for one like it."""
        left = Counter(self.digests.tolist())
        earlier: list[Review] = []
        added: list[Review] = []
        for review in corpus:
            left[digest := _digest(review)] -= 1
            (earlier if left[digest] >= 0 else added).append(review)
        return corpus._with(earlier), corpus._with(added)


def _digest(review: Review) -> int:
    """Many write "Good app", so a short review is known by its day too, or else by its id."""
    text = review.text or review.title
    said = " ".join((text or " ".join(p.id for p in review.keyphrases)).casefold().split())
    mark = f"{review.rating or 0:g} {review.date or review.id}" * (len(text) < _OWN_CHARACTERS)
    content = ascii([said, review.product, mark]).encode()
    return int.from_bytes(blake2b(content, digest_size=8).digest(), "little", signed=True)
