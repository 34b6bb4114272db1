"""What the author's layout, pauses and changes of speaker add to the odds of a boundary."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from core.toc._document.tree import Anchor, Node, turns
from core.toc._segmentation.evidence import Floats
from core.toc._segmentation.units import Units

_LONGEST_PARAGRAPH = 400  # words; a longer one is a speaker's turn, which may change topic
_LONGEST_HEADING = 10
_INSIDE_PARAGRAPH, _INSIDE_TURN = -8.0, -1.5
_HEADING = 5.0
_RAREST_TURNS = 0.03  # of the units
_LONGEST_PAUSE = 8.0  # seconds


def layout_log_odds(units: Units, whole: Node) -> Floats:
    # The paragraphs of subtitles are our reader's, so they say nothing of the topic.
    is_spoken = any(anchor.time is not None for anchor in whole._anchors)
    odds = np.log1p(_pauses(units, whole._anchors)) if is_spoken else _paragraph_log_odds(units)
    return odds + _turn_log_odds(units, whole)


def unit_times(units: Units, whole: Node) -> Floats | None:
    """When each unit of a recording is spoken, and when the last ends."""
    timed = [(anchor.offset, anchor.time) for anchor in whole._anchors if anchor.time is not None]
    offsets, times = np.array(timed).reshape(-1, 2).T
    times = np.cumsum(np.diff(times, prepend=0).clip(0))  # in several files, each starts at 0
    if not timed or offsets[-1] == offsets[0] or times[-1] == times[0]:
        return None
    # After the last time that is given, the speaker goes on at the same pace.
    pace = (times[-1] - times[0]) / (offsets[-1] - offsets[0])
    places = np.append(units.starts, len(whole.text))
    return np.asarray(np.interp(places, offsets, times) + pace * (places - offsets[-1]).clip(0))


def _turn_log_odds(units: Units, whole: Node) -> Floats:
    """If half of all sections open with a new speaker, a change says more the rarer it is."""
    opens_turn = np.isin(units.starts, [turn.offset for turn in turns(whole)[1:]])
    if not opens_turn.any():
        return np.zeros(len(units))
    return np.asarray(np.log(0.5 + 0.5 * opens_turn / max(opens_turn.mean(), _RAREST_TURNS)))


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
