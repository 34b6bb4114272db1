"""A corpus as the workspace stores it, with nothing lost and nothing guessed again."""

import datetime
from typing import Any

from core._archive import Archive, unpacking
from core._files import Source
from core.reviews._data.corpus import Corpus, Keyphrase, Review

_KIND = "corpus"
_VERSION = 1


def corpus_to_bytes(corpus: Corpus) -> bytes:
    data = {
        "name": corpus.name,
        "warnings": corpus.warnings,
        "columns": dict(corpus.columns),
        "mined": corpus.mined,
        "headers": corpus._headers,
        "sheets": corpus._sheets,
        "reviews": [_pack(review) for review in corpus],
    }
    return Archive(_KIND, _VERSION, data, {}).to_bytes()


def corpus_from_bytes(source: Source, name: str | None = None) -> Corpus:
    with unpacking(source, _KIND, _VERSION, name) as archive:
        data = archive.data
        return Corpus(
            tuple(map(_unpack, data["reviews"])),
            name=data["name"],
            warnings=tuple(data["warnings"]),
            columns=data["columns"],
            mined=data["mined"],
            _headers=tuple(data["headers"]),
            _sheets=tuple(data["sheets"]),
        )


def _pack(review: Review) -> dict[str, Any]:
    return {
        "id": review.id,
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
