"""Adding an export to a model, and saying what it brought."""

import threading
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from core._errors import InputError, notes_as_html
from core._progress import Progress, resolve_progress
from core.reviews._data.corpus import Corpus, Review
from core.reviews._methods import DEFAULT, METHODS
from core.reviews._methods.fitted import Seen
from core.reviews._model import Model
from core.reviews._reading import read
from core.reviews._reading.sources import Sources, listed
from core.reviews._summary.summary import Summary
from core.text.formatting import counted

EXPORT = "export file"  # the kept column that says which export brought a review

_ABOUT = ["cluster", "label", "polarity", "kind"]


@dataclass(frozen=True, eq=False, repr=False)
class Update:
    """The new `model`, the reviews that were `added` to it, and those it had seen `earlier`."""

    model: Model
    added: Corpus
    earlier: Corpus
    warnings: tuple[str, ...]

    @property
    def description(self) -> str:
        return describe_update(len(self.added), len(self.earlier), len(self.findings()))

    def findings(self) -> pd.DataFrame:
        """The new findings, each with its `reviews` and `share` of those added, and a quote."""
        columns = [*_ABOUT, "reviews", "share", "evidence"]
        if not (len(self.added) and self.model.new_findings):
            return pd.DataFrame(columns=columns)
        found = self._summary.properties()
        return found.loc[found["cluster"].isin(self.model.new_findings), columns].reset_index(
            drop=True
        )

    def changes(self) -> pd.DataFrame:
        """The findings whose share differs beyond chance: `before`, and `after` in those added."""
        if not len(self.earlier):
            raise InputError(
                "No earlier review was given to compare with. Give the last export too."
            )
        both = (*from_export(self.earlier, "earlier"), *from_export(self.added, "added"))
        return export_changes(self.model.summarize(self.added._with(both)), "earlier", "added")

    @cached_property
    def _summary(self) -> Summary:
        return self.model.summarize(self.added)

    def __repr__(self) -> str:
        return f"<Update by {len(self.added):,} reviews>"

    def _repr_html_(self) -> str:
        table = self.findings()
        shown = table.to_html(index=False, na_rep="") if len(table) else ""
        return f"{notes_as_html(self.warnings, self.description)}{shown}"


def update(
    model: Model,
    source: Sources,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    stop: threading.Event | None = None,
    **reading: Any,
) -> Update:
    """Keep a model's findings, and add those that the reviews which it has not seen newly have.

    `source` is a corpus, or what `read` takes, with its options. Columns are read as last time.
    """
    from core.reviews._methods.clauses.updating import with_new_findings  # slow to import

    seen = check_updatable(model)
    if isinstance(source, Corpus):
        corpus, warnings = source, []
    else:
        sources = listed(source)
        if not isinstance(sources[0], Corpus):
            sources.insert(0, seen.layout())
        corpus = read(sources, **reading)
        warnings = list(corpus.warnings)
    earlier, added = seen.split(corpus)
    if len(added):
        fitted, notes = with_new_findings(
            model._fitted, added, threads, resolve_progress(progress), stop or threading.Event()
        )
        model = Model(replace(fitted, seen=seen.with_reviews(added)))
        warnings += notes
    return Update(model, added, earlier, tuple(warnings))


def check_updatable(model: Model) -> Seen:
    if model.method != DEFAULT:
        raise InputError(
            f"This model is of the method “{METHODS[model.method].title}”, which cannot take in "
            "new reviews. Fit the old and the new together. A model of the default method can."
        )
    if model._fitted.seen is None:
        raise InputError(
            "An earlier release fitted this model, so it cannot take in new reviews. Fit the old "
            "and the new together once, and later exports can be added to that model."
        )
    return model._fitted.seen


def describe_update(added: int, repeated: int, findings: int) -> str:
    if not added:
        return f"Nothing was added: the file's {counted(repeated, 'review')} came before."
    overlap = f", and {repeated:,} more that came before were counted once" * bool(repeated)
    found = counted(findings, "new finding") if findings else "no new finding"
    return f"Added {counted(added, 'review')} with {found}{overlap}."


def from_export(corpus: Corpus, export: str) -> list[Review]:
    return [replace(review, fields={**review.fields, EXPORT: export}) for review in corpus]


def export_changes(summary: Summary, earlier: str, later: str) -> pd.DataFrame:
    """The properties whose share differs between two exports, the clearest first."""
    columns = [*_ABOUT, "before", "after", "reviews"]
    exports = summary._shares.observations.fields.get(EXPORT)
    if exports is None or not {earlier, later} <= set(exports):
        return pd.DataFrame(columns=columns)
    table = summary.groups(EXPORT, [earlier, later])
    table = table[(table["group"] == later) & (table["differs"] != "")]
    table = table.rename(columns={"rest": "before", "share": "after"})
    return table[columns].reset_index(drop=True)
