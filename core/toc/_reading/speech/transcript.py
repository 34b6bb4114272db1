"""From cues to paragraphs, with each word once, its speaker and its time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from core._errors import InputError
from core.toc._document.tree import clock
from core.toc._reading.blocks import Block, Draft
from core.toc._reading.headings.wording import ends_sentence
from core.toc._reading.speech.cues import HOUR, SECONDS_A_WORD, Cue
from core.toc._reading.speech.repeats import without_loops, without_rolling
from core.toc._reading.speech.speakers import with_speakers

_PAUSE = 2.0  # seconds of silence that end a paragraph
_LONGEST_OVERLAP = 30.0  # seconds by which a cue may come late, as people talk over each other
_LONGEST_CUE = 80  # words; a longer one is a whole turn, in which a chapter may start
_LONGEST_LEAD_IN = 300  # seconds of a film before its first word
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?…]) (?![a-z])")


def transcript(cues: list[Cue], name: str, title: str = "") -> Draft:
    cues = [cue for cue in with_speakers(cues) if cue.lines or cue.above]
    if not cues:
        raise InputError(f"{name} holds no timed captions. If it is plain text, name it .txt.")
    cues, warnings = _from_zero(cues, name)
    cues, loops = without_loops(without_rolling(cues), name)
    warnings += loops
    if any(before.start > cue.start + _LONGEST_OVERLAP for before, cue in pairwise(cues)):
        warnings.append(f"The times in {name} go backwards. Its order was kept.")
    if (last := cues[-1]).end is None:
        words = sum(len(cue.words) for cue in cues if cue.start == last.start)
        cues[-1] = last._replace(end=last.start + SECONDS_A_WORD * words)
    return Draft(list(_at_an_even_pace(_blocks(cues))), title, warnings, is_final=True)


def _from_zero(cues: list[Cue], name: str) -> tuple[list[Cue], list[str]]:
    """A video editor's timeline starts on the hour, mostly at 01:00:00, and a player's at zero."""
    hours, lead_in = divmod(min(cue.start for cue in cues), HOUR)
    if not hours or lead_in > _LONGEST_LEAD_IN:
        return cues, []

    def earlier(time: float) -> float:
        return max(round(time - hours * HOUR, 3), 0)

    return [c._replace(start=earlier(c.start), end=c.end and earlier(c.end)) for c in cues], [
        f"The times in {name} were counted from {clock(hours * HOUR)}, where a video editor's "
        "timeline starts. If it is a later part of a recording, add that to each chapter's time."
    ]


def _blocks(cues: list[Cue]) -> Iterator[Block]:
    speakers = {cue.speaker for cue in cues}
    for before, cue in zip([cues[0], *cues], cues, strict=False):
        yield from (
            replace(block, time=cue.start)
            for block in cue.above
            if block.level is not None or not _is_roster(block.text, speakers)
        )
        text = " ".join(cue.lines)
        yield Block(
            ""
            if not cue.speaker and _is_roster(text, speakers)
            else text.removeprefix(">>").lstrip(),
            page=cue.page,
            time=cue.start,
            end_time=cue.end,
            speaker=cue.speaker,
            continues=not (text.startswith(">>") or cue.above or _breaks(before, cue)),
        )


def _is_roster(text: str, speakers: set[str | None]) -> bool:
    """The list of speakers above a transcript says what its turns say."""
    return text == "SPEAKERS" or set(text.split(", ")) <= speakers


def _breaks(before: Cue, cue: Cue) -> bool:
    if before.speaker != cue.speaker or not before.lines:
        return True
    is_closed = ends_sentence(before.lines[-1])
    if before.end is None:
        return is_closed and 2 * len(before.words) > _LONGEST_CUE
    return cue.start - before.end >= _PAUSE * (1 if is_closed else 2)


def _at_an_even_pace(blocks: Iterator[Block]) -> Iterator[Block]:
    """Where one time stands for a long passage, each sentence's time is estimated."""
    passages = [list(same) for _, same in groupby(blocks, key=lambda block: block.time)]
    for passage, after in zip(passages, [*passages[1:], passages[-1]], strict=True):
        if sum(block.text.count(" ") for block in passage) < _LONGEST_CUE:
            yield from passage
            continue
        start, end = passage[0].time or 0.0, passage[-1].end_time or after[0].time or 0.0
        pace = max(end - start, 0) / sum(len(block.text) + 1 for block in passage)
        offset = 0
        for block in passage:
            is_heading = block.level is not None
            sentences = [block.text] if is_heading else _BETWEEN_SENTENCES.split(block.text)
            for index, text in enumerate(sentences):
                yield replace(
                    block,
                    text=text,
                    time=round(start + pace * offset, 3),
                    end_time=block.end_time if index + 1 == len(sentences) else None,
                    continues=block.continues or index > 0,
                )
                offset += len(text) + 1
