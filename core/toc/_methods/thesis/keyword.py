"""The keyword baseline (4.5): a section's noun phrase whose words have the highest TF*IDF."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from core.toc._methods.thesis.text import Text
from core.toc._search.scoring import Candidate, Reason


def keyword_candidates(
    text: Text, lengths: Sequence[int | None], most: int
) -> Iterator[list[Candidate]]:
    """Each section's whole noun phrases. Those of the wanted length, if any, come first."""
    sizes = text.nominal_runs
    phrases = text.noun_phrases[sizes - 1, np.arange(len(sizes))]
    continued = np.append((phrases[1:] >= 0) & (sizes[1:] > 1), False)[: len(sizes)]
    phrases = np.where(continued | text.is_stop_word[text.word_ids], -1, phrases)
    rarity = text.inverse_frequencies()
    for section, length in enumerate(lengths):
        span = text.span(section)
        words = text.word_ids[span]
        sums = np.append(0, np.cumsum(np.bincount(words)[words] * rarity[words]))
        ends = np.flatnonzero(phrases[span] >= 0)
        ends = ends[np.unique(phrases[span][ends], return_index=True)[1]]
        scores = (sums[ends + 1] - sums[ends + 1 - sizes[span][ends]]).round(6)
        ends += span.start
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
