"""From cues to paragraphs, with each word once, its speaker and its time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from core._errors import InputError
from core.toc._reading.blocks import Block, Draft
from core.toc._reading.headings.wording import ends_sentence
from core.toc._reading.speech.cues import SECONDS_A_WORD, Cue
from core.toc._reading.speech.repeats import without_loops, without_rolling
from core.toc._reading.speech.speakers import with_speakers

_PAUSE = 2.0  # seconds of silence that end a paragraph
_LONGEST_OVERLAP = 30.0  # seconds by which a cue may come late, as people talk over each other
_LONGEST_CUE = 80  # words; a longer one is a whole turn, in which a chapter may start
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?…]) (?![a-z])")


def transcript(cues: list[Cue], name: str, title: str = "") -> Draft:
    cues = [cue for cue in with_speakers(cues) if cue.lines or cue.headings]
    if not cues:
        raise InputError(f"{name} holds no timed captions. If it is plain text, name it .txt.")
    cues, warnings = without_loops(without_rolling(cues), name)
    if any(before.start > cue.start + _LONGEST_OVERLAP for before, cue in pairwise(cues)):
        warnings.append(f"The times in {name} go backwards. Its order was kept.")
    if (last := cues[-1]).end is None:
        cues[-1] = last._replace(end=last.start + SECONDS_A_WORD * len(last.words))
    return Draft(list(_blocks(cues)), title, warnings, is_final=True)


def _blocks(cues: list[Cue]) -> Iterator[Block]:
    for before, cue, after in zip([cues[0], *cues], cues, [*cues[1:], cues[-1]], strict=False):
        yield from (replace(heading, time=cue.start) for heading in cue.headings)
        text = " ".join(cue.lines)
        block = Block(
            text.removeprefix(">>").lstrip(),
            time=cue.start,
            end_time=cue.end,
            speaker=cue.speaker,
            continues=not (text.startswith(">>") or cue.headings or _breaks(before, cue)),
        )
        if text.count(" ") < _LONGEST_CUE:
            yield block
        else:
            yield from _sentences(block, max(cue.end or after.start, cue.start))


def _breaks(before: Cue, cue: Cue) -> bool:
    if before.speaker != cue.speaker or not before.lines:
        return True
    is_closed = ends_sentence(before.lines[-1])
    if before.end is None:
        return is_closed and 2 * len(before.words) > _LONGEST_CUE
    return cue.start - before.end >= _PAUSE * (1 if is_closed else 2)


def _sentences(turn: Block, end: float) -> Iterator[Block]:
    """A long turn has one time. Those of its sentences assume an even pace."""
    start, offset = turn.time or 0.0, 0
    for sentence in _BETWEEN_SENTENCES.split(turn.text):
        time = round(start + (end - start) * offset / len(turn.text), 3)
        continues = turn.continues or offset > 0
        offset += len(sentence) + 1
        end_time = turn.end_time if offset > len(turn.text) else None
        yield replace(turn, text=sentence, time=time, end_time=end_time, continues=continues)
