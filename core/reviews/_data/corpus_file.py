"""A corpus as the workspace stores it, with nothing lost and nothing guessed again."""

import datetime
from dataclasses import replace
from typing import Any

from core._archive import Archive, Format
from core._files import Source
from core.reviews._data.corpus import Corpus, Keyphrase, Review


def _with_side_and_language(archive: Archive) -> Archive:
    return replace(archive, data=archive.data | {"side": None, "language": None})


def _with_titles(archive: Archive) -> Archive:
    reviews = [record | {"title": ""} for record in archive.data["reviews"]]
    return replace(archive, data=archive.data | {"reviews": reviews})


_FORMAT = Format("corpus", (_with_side_and_language, _with_titles))


def corpus_to_bytes(corpus: Corpus) -> bytes:
    data = {
        "name": corpus.name,
        "warnings": corpus.warnings,
        "columns": dict(corpus.columns),
        "mined": corpus.mined,
        "headers": corpus.headers,
        "sheets": corpus.sheets,
        "side": corpus.side,
        "language": corpus.language,
        "reviews": [_pack(review) for review in corpus],
    }
    return _FORMAT.pack(data)


def corpus_from_bytes(source: Source, name: str | None = None) -> Corpus:
    with _FORMAT.open(source, name) as archive:
        data = archive.data
        return Corpus(
            tuple(map(_unpack, data["reviews"])),
            name=data["name"],
            warnings=tuple(data["warnings"]),
            columns={r: h if isinstance(h, str) else tuple(h) for r, h in data["columns"].items()},
            mined=data["mined"],
            headers=tuple(data["headers"]),
            sheets=tuple(data["sheets"]),
            side=data["side"],
            language=data["language"],
        )


def _pack(review: Review) -> dict[str, Any]:
    return {
        "id": review.id,
        "title": review.title,
        "text": review.text,
        "keyphrases": review.keyphrases,
        "product": review.product,
        "rating": review.rating,
        "gold": review.gold,
        "fields": dict(review.fields),
        "date": review.date and review.date.isoformat(),
    }


def _unpack(record: dict[str, Any]) -> Review:
    typed: dict[str, Any] = {
        "keyphrases": tuple(Keyphrase(*phrase) for phrase in record["keyphrases"]),
        "gold": None if record["gold"] is None else tuple(record["gold"]),
        "date": record["date"] and datetime.date.fromisoformat(record["date"]),
    }
    return Review(**(record | typed))
