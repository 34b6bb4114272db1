"""The pieces between which a text may be cut, and what its layout says of each cut.

A unit is a sentence, or a short run of unpunctuated speech.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from core._progress import Progress, silent
from core.text.embeddings import Encoder
from core.text.tokens import sentence_spans, whole_words, words
from core.toc._document.tree import CODE_INDENT, Anchor, Node, turns

Floats = NDArray[np.float64]

BARRED = -1000.0  # the log odds of a gap that is cut only if a given count cannot be met without it

_LONGEST_SENTENCE = 70  # words; anything longer is taken for speech with no punctuation
_RUN = 16  # words in one piece of such speech


@dataclass(frozen=True)
class Units:
    """Unit `i` runs from `starts[i]` to the next start, so together they hold the whole text."""

    starts: NDArray[np.int64]
    texts: list[str]
    words: list[list[str]]
    opens_paragraph: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def words_before(self) -> NDArray[np.int64]:
        """For each unit, and for the end."""
        return np.cumsum([0, *map(len, self.words)])

    def embed(self, encoder: Encoder, progress: Progress = silent) -> NDArray[np.float32]:
        return encoder.encode(self.texts, max_tokens=48, batch_size=16, progress=progress)


def split_units(text: str, anchors: Sequence[Anchor] = (), *, run: int | None = None) -> Units:
    """Cut `text` into units of at least one word. With `run`, no unit is much longer than that."""
    cue_starts = [anchor.offset for anchor in anchors if anchor.time is not None]
    starts = [
        piece
        for start, end in sentence_spans(text)
        for piece in _piece_starts(text, start, end, cue_starts, run)
    ]
    starts[:1] = [0]
    pieces = [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
    closes_paragraph = [piece[len(piece.rstrip()) :].count("\n") > 1 for piece in pieces]
    return Units(
        np.array(starts),
        [piece.strip() for piece in pieces],
        [_words(piece) for piece in pieces],
        np.array([True, *closes_paragraph[:-1]]),
    )


def _words(text: str) -> list[str]:
    if text.isascii():
        return words(text)
    return [token.text.lower().replace("’", "'") for token in whole_words(text)]


def _piece_starts(
    text: str, start: int, end: int, cue_starts: list[int], run: int | None
) -> Iterator[int]:
    sentence = text[start:end]
    tokens = whole_words(sentence)
    if tokens:
        yield start
    if len(tokens) <= (run or _LONGEST_SENTENCE):
        return
    run = run or _RUN
    cues = set(cue_starts[bisect_left(cue_starts, start) : bisect_left(cue_starts, end)])
    unbroken_lines = "\n" not in sentence and not cues
    length = 0
    for token in tokens:
        before = sentence[token.start - 1] if token.start else ""
        # Speakers and subtitlers break lines where they pause, so wait a little for a line's end.
        opens_line = before == "\n" or start + token.start in cues
        wanted = run // 2 if opens_line else run if unbroken_lines else 2 * run
        stands_apart = before.isspace() or (before.isalnum() or before in ("，", "、"))
        if length >= max(wanted, 1) and stands_apart:
            yield start + token.start
            length = 0
        length += 1


# What layout, pauses and changes of speaker add to the log odds of a boundary


_LONGEST_PARAGRAPH = 400  # words; a longer one is a speaker's turn, which may change topic
_LONGEST_HEADING = 10
_INSIDE_PARAGRAPH, _INSIDE_TURN = -8.0, -1.5
_HEADING = 5.0
_RAREST_TURNS = 0.03  # of the units
_LONGEST_PAUSE = 8.0  # seconds
_LONGEST_LIST, _LARGEST_SHARE_OF_LIST = 1500, 0.7  # words; beyond either, it is the text itself

_CODE = re.compile(rf"^{CODE_INDENT}.*|^ *(```|~~~)(?s:.*?)\s\1", re.M)
_MARKED_LINE = re.compile(r"^ *(?:[-*+–] |[•▪◦‣●○■>|]).*", re.M)
_NUMBERED_LINE = re.compile(r"^ *\(?(?:(\d{1,3})|([a-z]))[.)] .*", re.M)
# Each paragraph of a long quotation opens with a mark, and only the last closes with one.
_RUNNING_QUOTATION = re.compile(r'(?:(“[^“”\n]*+)|^[^"\n]*+("[^"\n]*+))\n\s*+(?=([“"].*))', re.M)


def layout_log_odds(units: Units, whole: Node) -> Floats:
    # The paragraphs of subtitles are our reader's, so they say nothing of the topic.
    if any(anchor.time is not None for anchor in whole._anchors):
        return np.log1p(_pauses(units, whole._anchors)) + _turn_log_odds(units, whole)
    set_off = _set_off(units, whole)
    introduced = np.array([text.endswith((":", "：")) for text in ["", *units.texts[:-1]]])
    runs_on = np.append(False, set_off[:-1]) & [text[:1].islower() for text in units.texts]
    odds = _paragraph_log_odds(units, set_off) + _turn_log_odds(units, whole)
    return np.where(set_off | introduced | runs_on, BARRED, odds)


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


def _set_off(units: Units, whole: Node) -> NDArray[np.bool_]:
    """Whether each unit is in a list, a quotation, a table or code."""
    text = whole.text
    firsts = units.starts.copy()
    firsts[0] = len(text) - len(text.lstrip())

    def within(spans: Iterable[tuple[int, int]]) -> NDArray[np.bool_]:
        marked = np.zeros(len(units), dtype=bool)
        for span in spans:
            marked[slice(*np.searchsorted(firsts, span))] = True
        return marked

    anchors = pairwise([*whole._anchors, Anchor(len(text))])
    listed = within((own.offset, after.offset) for own, after in anchors if own.set_off)
    listed |= within(_typed_lists(text))
    runs = np.cumsum(~listed)
    words = np.bincount(runs, np.diff(units.words_before) * listed)[runs]
    listed &= words <= min(_LONGEST_LIST, _LARGEST_SHARE_OF_LIST * units.words_before[-1])
    return listed | within(found.span() for found in _CODE.finditer(text))


def _typed_lists(text: str) -> Iterator[tuple[int, int]]:
    """The lists and quotations that show only by their marks, as in plain text and PDF."""
    yield from (found.span() for found in _MARKED_LINE.finditer(text))
    # A numbered line that stands alone is a heading.
    for item, after in pairwise(_NUMBERED_LINE.finditer(text)):
        own, other = (int(each[1]) if each[1] else ord(each[2]) for each in (item, after))
        if other - own in (0, 1) and not text[item.end() : after.start()].strip():
            yield item.start(), after.end()
    for found in _RUNNING_QUOTATION.finditer(text):
        yield found.start(1 if found[1] else 2), found.end(3)


def _paragraph_log_odds(units: Units, set_off: NDArray[np.bool_]) -> Floats:
    paragraph_of = np.cumsum(units.opens_paragraph) - 1
    lengths = np.bincount(paragraph_of, np.diff(units.words_before))[paragraph_of]
    inside = np.where(lengths <= _LONGEST_PARAGRAPH, _INSIDE_PARAGRAPH, _INSIDE_TURN)
    odds = np.where(units.opens_paragraph, 0, inside if paragraph_of[-1] else 0.0)

    is_bare = np.array([text[-1:].isalnum() for text in units.texts]) & ~set_off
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
