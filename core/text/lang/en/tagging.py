"""Parts of speech, from the lexicon that ships inside TextBlob."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

_LOADING = threading.Lock()


def tag(tokens: Sequence[str]) -> list[str]:
    """The Penn Treebank tag of each token of one sentence."""
    with _LOADING:  # TextBlob fills its lexicon on first use, and another thread would see half
        parser = _parser()
    return [label for _, label in parser.find_tags([token.replace("’", "'") for token in tokens])]


@cache
def _parser() -> Any:
    from textblob.en import parser  # slow to import

    parser.find_tags(["load"])
    return parser
