"""Product summaries: each review's findings, their tally by product, and its tables and files."""

from typing import TYPE_CHECKING

from core._errors import InputError
from core._progress import Progress
from core.reviews._data.corpus import Corpus
from core.reviews._prediction.predictor import Reviews
from core.reviews._summary.findings import find
from core.reviews._summary.summary import Summary
from core.reviews._summary.tally import Tally

if TYPE_CHECKING:
    from core.reviews._model import Model

__all__ = ["Summary", "summarize"]


def summarize(
    model: "Model",
    reviews: Reviews,
    *,
    lists: bool = True,
    progress: Progress | None = None,
    name: str | None = None,
) -> Summary:
    """An interrupt gives the summary of the reviews so far, with a warning."""
    tally, done, warnings = Tally(), 0, list(model.warnings)
    try:
        for found in find(model, reviews, lists=lists, progress=progress):
            tally.add(found.batch.reviews, found.mentions(model, lists=lists))
            done += len(found.batch.reviews)
    except KeyboardInterrupt:
        if not done:
            raise
        warnings.append(f"Interrupted: this summary covers only the first {done:,} reviews.")
    if not done:
        raise InputError("There are no reviews to summarize. Give some, or widen the filter.")
    name = name or (reviews.name if isinstance(reviews, Corpus) else "Reviews")
    return Summary(model, tally, name, warnings)
