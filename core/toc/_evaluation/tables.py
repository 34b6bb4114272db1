"""Tables 4.2 and 4.3, and the sign tests."""

from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from statistics import fmean
from typing import Any

import pandas as pd

from core._statistics import SignTest, sign_test
from core.toc._document.analysis import title_length
from core.toc._evaluation.ranking import Ballot, ballots
from core.toc._evaluation.splits import trees_of
from core.toc._search.lattice import title_key
from core.toc._training_task import Book

ROUGES = ["rouge_1", "rouge_l", "rouge_w"]


class Evaluation:
    """What `evaluate` returns: four DataFrames.

    `scores` is Table 4.3, with the shares of titles that occur twice in their chapter and that the
    global model changed. `sign_tests` sets the first method against each other. `statistics` is
    Table 4.2. `titles` has every title that was scored, beside its reference. `protocol` says
    what was trained and tested on.
    """

    def __init__(
        self,
        rows: Sequence[Mapping[str, Any]],
        statistics: Mapping[str, float],
        protocol: str,
        warnings: Sequence[str],
    ) -> None:
        self.titles = pd.DataFrame(rows)
        self.scores = _scores(self.titles)
        self.sign_tests = _sign_tests(self.titles)
        values = pd.Series(statistics.values(), dtype=object)  # counts stay whole numbers
        self.statistics = pd.DataFrame({"statistic": list(statistics), "value": values})
        self.warnings = tuple(dict.fromkeys(warnings))
        count = self.titles["randomization"].nunique()
        self.protocol = protocol + (f", mean of {count} randomizations" if count > 1 else "")

    def ballots(self, methods: Sequence[str], judge: str) -> list[Ballot]:
        """For the blind ranking of these methods against the author, in the judge's own order."""
        return ballots(self.titles, methods, judge)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that have rows, by caption."""
        tables = {
            "The books tested (Table 4.2)": self.statistics,
            f"Titles against the reference (Table 4.3): {self.protocol}": self.scores,
            "Sign tests over the sections": self.sign_tests,
        }
        return {title: table for title, table in tables.items() if len(table)}

    def __repr__(self) -> str:
        return "\n\n".join(
            f"{title}\n{table.to_string(index=False, float_format='{:.3g}'.format)}"
            for title, table in self.tables().items()
        )

    def _repr_html_(self) -> str:
        tables = (
            f"<p><b>{title}</b></p>{table.to_html(index=False, float_format='{:.3g}'.format)}"
            for title, table in self.tables().items()
        )
        notes = (f"<p><small>{escape(warning)}</small></p>" for warning in self.warnings)
        return "".join([*tables, *notes])


def corpus_statistics(books: Sequence[Book]) -> dict[str, float]:
    trees = trees_of(books)
    titles, duplicates, depth, branching = [], 0, 0, []
    for tree in trees:
        book = books[tree.book]
        own = [book.titles[section] for section in tree.sections if book.titles[section]]
        sections = [book.analysis.sections[section] for section in tree.sections]
        titles += own
        duplicates += sum(uses for uses in Counter(map(title_key, own)).values() if uses > 1)
        depth = max(depth, *(len(each.path) - len(sections[0].path) + 1 for each in sections))
        branching += [len(section.children) for section in sections if section.children]
    return {
        "titles": len(titles),
        "trees": len(trees),
        "tree depth": depth,
        "words": sum(int(book.analysis.is_word.sum()) for book in books),
        "mean title length": fmean(map(title_length, titles)),
        "mean branching": fmean(branching or [0]),
        "duplicate titles": duplicates,
        "share of duplicates": duplicates / len(titles),
    }


def _scores(titles: pd.DataFrame) -> pd.DataFrame:
    measures = [*ROUGES, "full_match", "duplicate", "changed"]
    each = titles.groupby(["method", "randomization"], sort=False)[measures].mean()
    means = each.groupby("method", sort=False).mean()
    return means.rename(columns={"duplicate": "duplicates"}).reset_index()


def _sign_tests(titles: pd.DataFrame) -> pd.DataFrame:
    """A section that several randomizations tested counts once, with its mean score."""
    first, *others = titles["method"].unique()
    means = titles.groupby(["method", "book", "section"])[ROUGES].mean().round(9)
    rows = [
        (first, other, measure, *sign_test(means.loc[first, measure], means.loc[other, measure]))
        for other in others
        for measure in ROUGES
    ]
    return pd.DataFrame(rows, columns=["method", "against", "measure", *SignTest._fields])
