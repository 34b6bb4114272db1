"""One file or several, read as one run of reviews in which each counts once."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from core._errors import Remedy
from core._files import Source, name_of
from core.reviews._data.corpus import Corpus, Review
from core.reviews._reading.formats import open_table
from core.reviews._reading.repeats import Repeats, ReviewRow, Spellings, are_choices
from core.reviews._reading.rows import ReviewReader
from core.reviews._reading.table import HOW_MANY, Options, Report, as_lists

if TYPE_CHECKING:
    import pandas as pd

Sources: TypeAlias = "Source | pd.DataFrame | Corpus | Sequence[Source | pd.DataFrame | Corpus]"

_FILE_NAME = re.compile(r".*\.(?:[ct]sv|jsonl?|ndjson|txt|xls[xbm]?|ods)", re.IGNORECASE)
_NAMES_LISTED = 3
_SAMPLED = 1000  # reviews
_SET_ASIDE = (
    f"{HOW_MANY} came before, and counted only once. "
    f"To count every row, stop skipping repeats {Remedy('skip_repeats', False)}"
)


class _ReadBefore:
    """A corpus in the place of a file."""

    def __init__(self, corpus: Corpus, spellings: Spellings) -> None:
        self._corpus = corpus
        self.report = Report(corpus.name, "review")
        self.guesses, self.headers, self.sheets = corpus.warnings, corpus.headers, corpus.sheets
        self.roles = as_lists(corpus.columns)
        self.top_rating = max((r.rating for r in corpus if r.rating is not None), default=None)
        self.has_choices = are_choices(Counter(r.text for r in corpus.reviews[:_SAMPLED]))
        for product in dict.fromkeys(review.product for review in corpus if review.product):
            spellings.usual(product)

    def entries(self, _before: int) -> Iterator[ReviewRow]:
        return (ReviewRow(number, review) for number, review in enumerate(self._corpus, 1))


class SourceReader:
    """Each source has its own format and columns. Those of the first stand for all."""

    def __init__(self, source: Sources, options: Options, *, whole: bool) -> None:
        """`options.name` is empty where the user gave none."""
        sources = listed(source)
        if isinstance(sources[0], Corpus) and len(sources) > 1:
            options = replace(options, earlier=sources[0])
            sources = sources if len(sources[0]) else sources[1:]
        names = [source_name(each) for each in sources]
        if len(sources) == 1 or (options.earlier and len(sources) == 2):
            names[-1] = options.name or names[-1]
        if len(set(names)) < len(names):
            names = [f"{name} ({place})" for place, name in enumerate(names, 1)]
        more = len(names) - _NAMES_LISTED
        joined = " + ".join(names[:_NAMES_LISTED]) + f" + {more} more" * (more > 0)
        self.name = options.name or joined
        self._skips_repeats, spellings = options.skip_repeats, Spellings()
        self._readers: list[ReviewReader | _ReadBefore] = []
        for each, name in zip(sources, names, strict=True):
            own = replace(options, name=name)
            self._readers.append(
                _ReadBefore(each, spellings)
                if isinstance(each, Corpus)
                else ReviewReader(open_table(each, own, whole=whole), own, spellings)
            )
        self.guesses = [guess for reader in self._readers for guess in reader.guesses]
        self.guesses += self._differences(names)
        self.headers = tuple(dict.fromkeys(h for reader in self._readers for h in reader.headers))
        self.sheets = self._readers[0].sheets
        self.roles: dict[str, list[str]] = {}
        for reader in self._readers:
            self.roles |= {r: used for r, used in reader.roles.items() if r not in self.roles}

    def notes(self) -> list[str]:
        """Complete once the last review has been read."""
        return [warning for reader in self._readers for warning in reader.report.warnings()]

    def reviews(self, *, distinct_ids: bool) -> Iterator[Review]:
        repeats, count = Repeats(), 0
        uses: dict[str, int] = {}
        for reader in self._readers:
            # A corpus that is added to keeps its repeats, as annotations may refer to any review.
            is_kept_whole = reader is self._readers[0] and isinstance(reader, _ReadBefore)
            entries = reader.entries(count)
            if self._skips_repeats:
                entries = repeats.marked(entries, has_choices=reader.has_choices)
            for entry in entries:
                count += 1
                if entry.is_repeat and not is_kept_whole:
                    reader.report.note(_SET_ASIDE, entry.number)
                else:
                    yield _with_new_id(entry, uses, reader.report) if distinct_ids else entry.review
            if is_kept_whole:  # its numbers skip those of its own repeats
                count = max([count, *(int(name[:18]) for name in uses if name.isdecimal())])

    def _differences(self, names: Sequence[str]) -> Iterator[str]:
        """What would make the files' reviews differ, though their authors did not."""
        named = list(zip(names, self._readers, strict=True))
        for role in ("product", "rating", "date"):
            lacking = [name for name, reader in named if role not in reader.roles]
            if 0 < len(lacking) < len(named):
                yield f"No {role} was found in {', '.join(lacking)}, unlike the rest."
        scales = {
            next(top for top in (5, 10, float("inf")) if reader.top_rating <= top): name
            for name, reader in named
            if reader.top_rating is not None
        }
        if len(scales) > 1:
            yield (
                f"The ratings of {' and '.join(scales.values())} seem to be on different scales, "
                "and were not converted."
            )


def source_name(source: "Source | pd.DataFrame | Corpus") -> str:
    if isinstance(source, str | bytes | os.PathLike):
        return name_of(source)
    return source.name if isinstance(source, Corpus) else "the DataFrame"


def listed(source: Any) -> list[Any]:
    """A list may hold sources, or be one: texts or dictionaries."""
    if not isinstance(source, list | tuple) or not source:
        return [source]
    if not all(isinstance(each, str) for each in source):
        has_sources = any(
            isinstance(each, bytes | os.PathLike | Corpus) or hasattr(each, "columns")
            for each in source
        )
    else:  # with one mistyped file name, the list must not be taken for reviews' texts
        has_sources = any(map(_FILE_NAME.fullmatch, source)) and all(
            " " not in each or _FILE_NAME.fullmatch(each) or os.path.isfile(each)  # noqa: PTH113
            for each in source
        )
    return list(source) if has_sources else [source]


def _with_new_id(entry: ReviewRow, uses: dict[str, int], report: Report) -> Review:
    review, typed = entry.review, entry.review.id
    if typed in uses:
        report.note("the id was used before, and was given a suffix such as #2", entry.number)
    while review.id in uses:
        uses[typed] += 1
        review = replace(review, id=f"{typed}#{uses[typed]}")
    uses[review.id] = 1
    return review
