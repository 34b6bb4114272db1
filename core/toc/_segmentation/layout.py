"""What the author's layout and the speaker's pauses add to the odds of a boundary."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from core.toc._document.tree import Anchor
from core.toc._segmentation.evidence import Floats
from core.toc._segmentation.units import Units

_LONGEST_PARAGRAPH = 400  # words; a longer one is a speaker's turn, which may change topic
_LONGEST_HEADING = 10
_INSIDE_PARAGRAPH, _INSIDE_TURN = -8.0, -1.5
_HEADING = 5.0
_LONGEST_PAUSE = 8.0  # seconds


def layout_log_odds(units: Units, anchors: Sequence[Anchor]) -> Floats:
    # The paragraphs of subtitles are our reader's, so they say nothing of the topic.
    is_spoken = any(anchor.time is not None for anchor in anchors)
    return np.log1p(_pauses(units, anchors)) if is_spoken else _paragraph_log_odds(units)


def _paragraph_log_odds(units: Units) -> Floats:
    paragraph_of = np.cumsum(units.opens_paragraph) - 1
    lengths = np.bincount(paragraph_of, np.diff(units.words_before))[paragraph_of]
    inside = np.where(lengths <= _LONGEST_PARAGRAPH, _INSIDE_PARAGRAPH, _INSIDE_TURN)
    odds = np.where(units.opens_paragraph, 0, inside if paragraph_of[-1] else 0.0)

    is_bare = np.array([text[-1:].isalnum() for text in units.texts])
    # Where most lines are bare, or each sentence stands alone, a bare line is no heading.
    if is_bare.mean() < 0.3 and units.opens_paragraph.mean() < 0.8:
        ends_bare = is_bare[np.append(units.opens_paragraph[1:], True)][paragraph_of]
        in_heading = ends_bare & (lengths <= _LONGEST_HEADING)
        follows_heading = np.append(False, in_heading[:-1])
        odds += np.where(follows_heading, _INSIDE_PARAGRAPH, _HEADING * in_heading)
    return odds


def _pauses(units: Units, anchors: Sequence[Anchor]) -> Floats:
    silence = {
        cue.offset: cue.time - previous.end_time
        for previous, cue in pairwise(anchors)
        if cue.time is not None and previous.end_time is not None
    }
    return np.clip([silence.get(start, 0.0) for start in units.starts], 0, _LONGEST_PAUSE)
