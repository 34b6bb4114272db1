"""Whether a candidate speaks for its whole section, and not for one corner of it."""

import numpy as np

from core.toc._methods.default.candidates.words import Words
from core.toc._methods.default.text.tally import take
from core.toc._network.model import Array, Columns

TOPIC_BEFORE = "names the topic before, from the opening"
ONE_SUBSECTION = "names only one subsection"
SPREAD = "share of the section that its words span"

_LEAD_IN = 60  # tokens
_NEARLY_ALL, _MOST = 0.8, 0.6


def coverage_features(words: Words, sections: Array, word_ids: Array) -> Columns:
    text, tally = words.text, words.tally
    rows = tally.rows(sections[:, None], text.stem_of_word()[word_ids])
    is_content, last = rows >= 0, tally.last_offsets()

    lengths = text.lengths[tally.sections]
    before = take(tally.counts, tally.rows(text.previous[tally.sections], tally.items))
    is_left_over = (last < _LEAD_IN) & (lengths > 3 * _LEAD_IN) & (before > tally.counts)

    holders = np.where(is_content, take(_holding_subsections(words), rows), -1)
    holder = holders.max(axis=1)
    is_held = ((holders == holder[:, None]) | ~is_content).all(axis=1) & (holder > 0)

    spans = take((last - tally.offsets) / lengths, rows)
    return {
        TOPIC_BEFORE: take(is_left_over, rows).any(axis=1),
        ONE_SUBSECTION: is_held,
        SPREAD: spans.sum(axis=1) / np.maximum(is_content.sum(axis=1), 1),
    }


def _holding_subsections(words: Words) -> Array:
    """For each row of the tally, the minor subsection that has nearly all its uses, or 0."""
    text, tally = words.text, words.tally
    parents = text.parents[tally.sections]
    parent_rows = tally.rows(parents, tally.items)
    holds = (tally.sections > 0) & (tally.counts >= _NEARLY_ALL * take(tally.counts, parent_rows))
    holds &= text.lengths[tally.sections] <= _MOST * text.lengths[parents]
    holders = np.zeros(len(tally.counts), dtype=int)
    holders[parent_rows[holds]] = tally.sections[holds]
    return holders
