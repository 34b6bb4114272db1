"""Which titles are learned from, and which are tested."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core._errors import InputError
from core._remedies import Remedy
from core.toc._training_task import Book

_TEST_SHARE = 0.2


class Tree(NamedTuple):
    """A chapter and all below it."""

    book: int
    sections: range


class Split(NamedTuple):
    """The same books' text, each time with only the titles of one side."""

    train: Sequence[Book]
    test: Sequence[Book]


def trees_of(books: Sequence[Book]) -> list[Tree]:
    """The chapters that have titles. A lone section around a whole book is no chapter."""
    trees = []
    for number, book in enumerate(books):
        sections, top = book.analysis.sections, 0
        while len(sections[top].children) == 1 and sections[top + 1].children:
            top += 1
        starts = sections[top].children
        for start, end in zip(starts, [*starts[1:], len(sections)], strict=True):
            if any(book.titles[start:end]):
                trees.append(Tree(number, range(start, end)))
    return trees


def random_splits(books: Sequence[Book], count: int, seed: int) -> Iterator[Split]:
    trees = trees_of(books)
    if len(trees) < 2:
        raise InputError(
            "There is only one chapter with headings, which cannot be split into training and "
            f"test chapters. Give a longer book, or another book to test on {Remedy('test')}."
        )
    tested = max(1, round(_TEST_SHARE * len(trees)))
    random = np.random.default_rng(seed)
    for _ in range(count):
        shuffled = [trees[place] for place in random.permutation(len(trees))]
        yield Split(_keeping(books, shuffled[tested:]), _keeping(books, shuffled[:tested]))


def _keeping(books: Sequence[Book], trees: Sequence[Tree]) -> list[Book]:
    kept = {(tree.book, section) for tree in trees for section in tree.sections}
    return [
        book._replace(
            titles=tuple(t if (number, s) in kept else "" for s, t in enumerate(book.titles))
        )
        for number, book in enumerate(books)
    ]
