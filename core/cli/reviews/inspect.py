"""`gistbench reviews inspect`."""

from textwrap import shorten
from typing import TYPE_CHECKING, Any

from core.cli.output import JsonFlag, print_json, print_table
from core.cli.reviews.reading import Reading, ReviewFile, with_reading_options

if TYPE_CHECKING:
    from core.reviews import Corpus, Review

_REVIEWS_SHOWN = 5


@with_reading_options
def inspect(file: ReviewFile, as_json: JsonFlag = False, *, reading: Reading) -> None:
    """Show how a file of reviews is read."""
    corpus = reading.read(file)
    if as_json:
        reviews = [_as_json(review) for review in corpus]
        columns = dict(corpus.columns)
        print_json({"reviews": reviews, "columns": columns, "warnings": corpus.warnings})
    else:
        _print_tables(corpus)


def _as_json(review: "Review") -> dict[str, Any]:
    return {
        "id": review.id,
        "product": review.product,
        "title": review.title,
        "text": review.text,
        "keyphrases": [phrase._asdict() for phrase in review.keyphrases],
        "rating": review.rating,
        "date": review.date and review.date.isoformat(),
        "gold": review.gold,
        "fields": dict(review.fields),
    }


def _print_tables(corpus: "Corpus") -> None:
    roles = {
        header: role
        for role, used in corpus.columns.items()
        for header in ([used] if isinstance(used, str) else used)
    }
    uses = [(header, roles.get(header, "kept for filtering")) for header in corpus.headers]
    print_table("Columns", ["column", "read as"], uses)
    [counts] = corpus.statistics().round(1).to_dict("records")
    figures = [(name.replace("_", " "), f"{value:,}") for name, value in counts.items()]
    print_table("Statistics", ["", corpus.name], figures)
    first = [
        (
            review.id,
            review.product,
            shorten(review.full_text, 160, placeholder=" …") or review.full_text[:160],
            "\n".join(f"{p.polarity or '·'} {p.text}" for p in review.keyphrases),
        )
        for review in corpus.reviews[:_REVIEWS_SHOWN]
    ]
    print_table("First reviews", ["id", "product", "text", "phrases"], first)
