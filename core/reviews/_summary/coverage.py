"""What a summary is of, so that a report can be forwarded without its sender."""

import datetime
from dataclasses import dataclass

from core.reviews._data.corpus import Filter
from core.reviews._summary.observations import Observations
from core.text.plurals import counted


@dataclass(frozen=True)
class Source:
    name: str
    warnings: tuple[str, ...]
    with_embeddings: bool
    with_lists: bool
    filter: Filter | None
    notes: tuple[str, ...]


def coverage(source: Source, observations: Observations) -> tuple[str, ...]:
    count, days = len(observations.days), observations.days[observations.days > 0]
    of_all = (
        f"{count:,} of {source.filter.size:,} reviews"
        if source.filter
        else counted(count, "review")
    )
    dated = ""
    if len(days):
        first, last = (datetime.date.fromordinal(int(day)) for day in (days.min(), days.max()))
        dated = f", dated {first}" + f" to {last}" * (first != last)
    reader = "with the embedding model" if source.with_embeddings else "on words alone"
    lists = ", and the authors' lists count too" * source.with_lists
    return (
        f"{source.name}: {of_all}{dated}.",
        f"Filter: {'; '.join(source.filter.conditions)}." if source.filter else "No filter.",
        f"The text was read {reader}{lists}.",
        *source.notes,
    )
