"""Features from embeddings: how near a title is in meaning to its section and to the others."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

import numpy as np

from core._progress import Progress, silent, stoppable
from core.text.embeddings import Encoder
from core.toc._methods.default.candidates.forms import WordChances
from core.toc._methods.default.text.passages import opening
from core.toc._methods.default.text.tally import highest, ranks
from core.toc._network.model import Array, Columns

# The encoder's time goes by the token, so it reads a section's opening and its key passage.
_OPENING_WORDS, _EXCERPT_TOKENS = 36, 80
_TITLE_TOKENS = 16
_TITLES_A_BATCH = 64
_ROWS_AT_ONCE = 4096


def meaning_features(
    chances: WordChances,
    sections: Array,
    titles: Sequence[str],
    encoder: Encoder,
    progress: Progress,
) -> Columns:
    text, openings = chances.words.text, _embedded(_excerpts(chances), encoder, progress)
    vectors = encoder.encode(
        [title.lower().removeprefix("the ") for title in titles],
        max_tokens=_TITLE_TOKENS,
        batch_size=_TITLES_A_BATCH,
        progress=progress,
        task="Embedding the titles",
    )
    wholes, below, rivals = openings.copy(), np.zeros_like(openings), np.zeros_like(openings)
    for section in range(len(openings) - 1, 0, -1):
        wholes[section] = _unit(openings[section] + below[section])
        below[text.parents[section]] += wholes[section]
    wholes[0] = _unit(below[0])
    np.add.at(rivals, sections, vectors)

    def near(targets: Array) -> Array:
        blocks = (slice(row, row + _ROWS_AT_ONCE) for row in range(0, len(titles), _ROWS_AT_ONCE))
        return np.concatenate([(vectors[b] * targets[sections[b]]).sum(axis=1) for b in blocks])

    nearness = {
        "the opening": near(openings),
        "the whole section": near(wholes),
        "the other candidates": near(_unit(rivals)),
        "the siblings": near(_unit(below[text.parents] - wholes)),
        "the parent": near(wholes[text.parents]),
    }
    columns = {}
    for name, values in nearness.items():
        columns[f"meaning: near {name}"] = values
        columns[f"meaning: near {name}, against the best"] = values - highest(sections, values)
    columns["meaning: near the whole section, rank"] = ranks(
        sections, nearness["the whole section"]
    )
    return columns


@contextmanager
def embedding_sections_meanwhile(chances: WordChances, encoder: Encoder | None) -> Iterator[None]:
    """For `meaning_features` to find remembered. Work in Python leaves the other cores idle."""
    stop = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        if encoder:
            thread.submit(_embedded, _excerpts(chances), encoder, stoppable(silent, stop))
        try:
            yield
        except BaseException:
            stop.set()
            raise


def _excerpts(chances: WordChances) -> list[str]:
    text = chances.words.text
    return [
        f"{opening(text, section, _OPENING_WORDS)} {'' if children else chances.passage(section)}"
        for section, children in enumerate(text.child_counts.tolist())
    ]


def _embedded(excerpts: Sequence[str], encoder: Encoder, progress: Progress) -> Array:
    known = _remembered(encoder)[0]
    new = [excerpt for excerpt in excerpts if excerpt not in known]
    vectors = encoder.encode(
        new, max_tokens=_EXCERPT_TOKENS, progress=progress, task="Embedding the sections"
    )
    known = known | dict(zip(new, vectors, strict=True))
    _remembered(encoder)[0] = {excerpt: known[excerpt] for excerpt in excerpts}
    return np.array([known[excerpt] for excerpt in excerpts])


@cache
def _remembered(encoder: Encoder) -> list[dict[str, Array]]:
    """The last document's excerpts, since a user who moves a boundary changes only one or two."""
    return [{}]


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6))
