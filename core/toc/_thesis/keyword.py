"""The keyword baseline (4.5): a section's noun phrase with the highest TF*IDF."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from core.toc._parts import Candidate, Reason
from core.toc._thesis.text import Text


def keyword_candidates(
    text: Text, lengths: Sequence[int | None], most: int
) -> Iterator[list[Candidate]]:
    """Each section's whole noun phrases. Those of the wanted length, if any, come first."""
    sizes = text.nominal_runs
    phrases = text.noun_phrases[sizes - 1, np.arange(len(sizes))]
    continued = np.append((phrases[1:] >= 0) & (sizes[1:] > 1), False)[: len(sizes)]
    phrases = np.where(continued | text.is_stop_word[text.word_ids], -1, phrases)
    rarity = text.inverse_frequencies(phrases)
    for section, length in enumerate(lengths):
        ends = text.starts[section] + np.flatnonzero(phrases[text.span(section)] >= 0)
        nodes, first, counts = np.unique(phrases[ends], return_index=True, return_counts=True)
        ends, scores = ends[first], counts * rarity[nodes]
        best = np.lexsort((ends, -scores, sizes[ends] != length))[:most]
        yield [
            Candidate(
                text.spell(text.word_ids[end + 1 - sizes[end] : end + 1]),
                score,
                partial(_explain, score),
            )
            for end, score in zip(ends[best], scores[best].tolist(), strict=True)
        ]


def _explain(score: float) -> list[Reason]:
    return [Reason("TF*IDF", score, score)]
