"""Where one text ends and an unrelated one begins, as in a file of joined articles."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.toc._segmentation.evidence import Content, Floats, weighted_stems
from core.toc._segmentation.search import best_path
from core.toc._segmentation.spans import BARRED, Spans, most_sections

SHORTEST_TEXT = 150  # words
WORD_FEATURES = 6  # the first of `join_features`, which need no embeddings

_MOST_PIECES = 10  # the cuts between them are tried
_LEAST_SHARE = 0.05  # or a meeting's goodbyes would be a text of their own
_NEAR = 600  # words


def find_joins(content: Content, log_odds: Floats, weights: Floats) -> list[int]:
    """The first unit of each text but the first. The last of the `weights` is the intercept."""
    words = content.words_before
    count = min(words[-1] // (2 * SHORTEST_TEXT) + 1, _MOST_PIECES, most_sections(log_odds))
    if count < 2:
        return []
    spans = Spans.of(content, log_odds, count)
    path = best_path(spans.scores + BARRED * (spans.words < SHORTEST_TEXT), count)
    least = max(SHORTEST_TEXT, _LEAST_SHARE * words[-1])
    cuts = [cut for cut in spans.cuts[path] if least <= words[cut] <= words[-1] - least]
    odds = join_features(content, cuts) @ weights[:-1] + weights[-1] if cuts else np.zeros(1)
    if odds.max() <= 0:
        return []
    join = int(cuts[odds.argmax()])
    before = find_joins(content.part(0, join), log_odds[:join], weights)
    after = find_joins(content.part(join, len(content)), log_odds[join:], weights)
    return [*before, join, *(join + later for later in after)]


def join_features(content: Content, cuts: Sequence[int]) -> Floats:
    """For each cut, how alike its sides are, how alike the halves of each are, and their lengths.

    Unlike a gap's contrasts, these are not relative to the rest of the text.
    """
    words = content.words_before
    kinds: list[Any] = [weighted_stems(content)]
    if content.embeddings is not None:
        kinds.append(content.embeddings * content.weights.astype(np.float32)[:, None])
    rows = []
    for cut in cuts:
        at, end = words[cut], words[-1]
        near = min(at, end - at, _NEAR)
        pairs = [
            (0, at, end),
            (at - near, at, at + near),
            (max(at - 2 * near, 0), max(at - near, at // 2), at),
            (at, min(at + near, (at + end) // 2), min(at + 2 * near, end)),
        ]
        row = list(np.log(sorted([at, end - at])))
        for vectors in kinds:
            whole, beside, *within = (_likeness(vectors, *np.searchsorted(words, p)) for p in pairs)
            row += [whole, beside, *sorted(within)]
        rows.append(row)
    return np.array(rows)


def _likeness(vectors: Any, first: int, middle: int, end: int) -> float:
    one, other = vectors[first:middle].sum(axis=0), vectors[middle:end].sum(axis=0)
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-9))
