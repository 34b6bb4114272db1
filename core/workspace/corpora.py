"""Saved corpora. They are kept as read, so that a newer reader cannot move anyone's labels."""

import json
from functools import lru_cache
from typing import Any

from core.reviews._corpus import Corpus, Keyphrase, Review
from core.workspace.items import SOURCE, Item
from core.workspace.store import Workspace

_CORPUS = "corpus.json"


def add_corpus(
    workspace: Workspace, corpus: Corpus, source: bytes | None = None, **details: Any
) -> Item:
    """`source` is the file that it came from, kept so that it can be read another way."""
    stored = {
        "reviews": [_review_to_json(review) for review in corpus],
        "warnings": corpus.warnings,
        "columns": dict(corpus.columns),
    }
    files = {_CORPUS: json.dumps(stored).encode(), **({SOURCE: source} if source else {})}
    details = {"reviews": len(corpus), **details}
    return workspace.add("corpus", corpus.name, details=details, files=files)


def load_corpus(item: Item) -> Corpus:
    return _named_corpus(item, item.name)


@lru_cache(maxsize=8)
def _named_corpus(item: Item, name: str) -> Corpus:
    stored = item.read_json(_CORPUS)
    reviews = tuple(_review_from_json(review) for review in stored["reviews"])
    return Corpus(reviews, name, tuple(stored["warnings"]), stored["columns"])


def _review_to_json(review: Review) -> dict[str, Any]:
    return {
        "id": review.id,
        "text": review.text,
        "keyphrases": review.keyphrases,
        "product": review.product,
        "rating": review.rating,
        "gold": review.gold,
        "fields": dict(review.fields),
    }


def _review_from_json(stored: dict[str, Any]) -> Review:
    keyphrases = tuple(Keyphrase(*keyphrase) for keyphrase in stored["keyphrases"])
    gold = None if stored["gold"] is None else tuple(stored["gold"])
    return Review(**{**stored, "keyphrases": keyphrases, "gold": gold})
