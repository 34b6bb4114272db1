"""From the cues of any transcript to paragraphs, with each word once, its speaker and its time."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from core._errors import InputError
from core.toc._document.tree import SECONDS_A_WORD, clock, is_code
from core.toc._reading.blocks import Block, Draft
from core.toc._reading.heading_text import ends_sentence

HOUR = 3600
TIMECODE = r"\d{1,2}(?:[:;]\d\d){3}\d?"


class Cue(NamedTuple):
    """Many formats give no `end`. `above` it may stand headings, or a title page."""

    start: float
    end: float | None
    lines: list[str]
    speaker: str | None = None
    above: tuple[Block, ...] = ()
    page: int | None = None

    @property
    def words(self) -> list[str]:
        return " ".join(self.lines).split()


def seconds(time: str) -> float:
    """Of 62.5, 1:02.5, 00:01:02,500 or a video editor's 00:01:02:12.

    Frames are taken for hundredths. Their rate is not given, and the second is right at any.
    """
    fields = re.split("[.,:;]", time)
    fraction = fields.pop() if len(fields) == 4 or re.search("[.,]", time) else "0"
    whole = sum(int(field) * 60**place for place, field in enumerate(reversed(fields)))
    return float(f"{whole}.{fraction}")


_PAUSE = 2.0  # seconds of silence that end a paragraph
_LONGEST_OVERLAP = 30.0  # seconds by which a cue may come late, as people talk over each other
_LONGEST_CUE = 80  # words; a longer one is a whole turn, in which a chapter may start
_LONGEST_LEAD_IN = 300  # seconds of a film before its first word
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?…]) (?![a-z])")


def transcript(cues: list[Cue], name: str, title: str = "") -> Draft:
    cues = [cue for cue in _with_speakers(cues) if cue.lines or cue.above]
    if not cues:
        raise InputError(f"{name} holds no timed captions. If it is plain text, name it .txt.")
    cues, warnings = _from_zero(cues, name)
    cues, loops = _without_loops(_without_rolling(cues), name)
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


# Speakers' names, told from the words that they speak

_LABEL = re.compile(
    r"(?:>>+ ?|- ?)?(?:\[(?P<boxed>[^\[\]]{1,60})\] ?:"
    r"|[\[(](?P<numbered>(?i:speaker)[ _]?\w{1,3})[\])]"
    r"|(?P<bare>[^:：\[\]>]{1,80}?) ?(?::(?= |$)|：)) ?"
)
_REMARK = re.compile(r"\([^()]*\)| [-–|@] .*")  # pronouns, or an employer
_SENTENCE_END = re.compile(r"[!?。！？,，、…]$|[^\W\d]{4}(?<!Prof|Capt|Corp)\.(?: |$)")
_MOST_WORDS = 6
_FEWEST_UNTIMED_TURNS = 6


def is_name(text: str) -> bool:
    """Whether it could be one. People join meetings as "ann's iPad", or by a phone number."""
    name = _REMARK.sub("", text).strip()
    is_short = len(text) <= 80 and len(name.split()) <= _MOST_WORDS
    return is_short and any(map(str.isalnum, name)) and not _SENTENCE_END.search(name)


def is_proper_name(text: str) -> bool:
    """Whether it is written as one, which allows for a "van" or a "de" in the middle."""
    words = _REMARK.sub("", text).split()
    return (
        is_name(text)
        and words[0][0].isalpha()
        and not any(word.islower() for word in (words[0], words[-1]))
        and not any(word.islower() and len(word) > 3 for word in words)
    )


def _with_speakers(cues: list[Cue]) -> list[Cue]:
    """Each cue with its speaker, who stays until another is named, and without their label."""
    if not any(cue.speaker for cue in cues):
        cues = _with_names_on_own_lines(cues)
    lines = [line for cue in cues if not cue.speaker for line in cue.lines]
    names = _speakers_among(lines, len(cues))
    turns: list[Cue] = []
    speaker = None
    for cue in cues:
        speaker = cue.speaker or speaker
        turns.append(cue._replace(lines=[], speaker=speaker))
        for line in cue.lines:
            name, said = _split(line)
            if (name in names and not cue.speaker) or name == speaker is not None:
                speaker, line = name, said
            elif line.startswith(">>"):  # a captioner's sign for a new voice
                speaker = cue.speaker
            if turns[-1].lines and (speaker != turns[-1].speaker or line.startswith(">>")):
                turns.append(cue._replace(lines=[], above=()))
            turns[-1] = turns[-1]._replace(speaker=speaker)
            turns[-1].lines.extend([line] if line else [])
    return turns


def with_untimed_speakers(blocks: list[Block]) -> list[Block] | None:
    """An interview's paragraphs with their speakers, or None if the text is no dialogue."""
    lines = [line for block in blocks if block.level is None for line in _lines(block)]
    labels = [name for name, said in map(_split, lines) if name and said and is_proper_name(name)]
    uses = Counter(labels)
    changes = sum(name != after for name, after in pairwise(labels))
    # Speakers alternate, unlike a manual's "Note:", and recur, unlike a glossary's terms.
    turns = len(labels) if all(" " in name for name in uses) else changes
    is_habit = 3 * len(uses) <= len(labels) and 2 * len(labels) >= len(lines)
    if turns < _FEWEST_UNTIMED_TURNS or not is_habit:
        return None
    return list(_turns(blocks, _established(uses)))


def _lines(block: Block) -> Sequence[str]:
    return block.lines or [block.text]


def _turns(blocks: list[Block], names: set[str]) -> Iterator[Block]:
    speaker = None
    for block in blocks:
        if block.level is not None or is_code(block.text):
            speaker = None
            yield block
            continue
        for index, line in enumerate(_lines(block)):
            name, said = _split(line)
            opens = name in names and bool(said)
            speaker = name if opens else speaker
            continues = not opens and (block.continues or index > 0)
            text = said if opens else line
            yield replace(block, text=text, speaker=speaker, continues=continues, lines=())


def _split(line: str) -> tuple[str | None, str]:
    """What may be a speaker's label, and the rest."""
    label = _LABEL.match(line)
    name = (label["boxed"] or label["numbered"] or label["bare"]).strip() if label else ""
    return (name, line[label.end() :]) if label and is_name(name) else (None, line)


def _speakers_among(lines: list[str], cue_count: int) -> set[str]:
    labels = [name for name, _ in map(_split, lines) if name]
    uses = Counter(labels)
    names = _established(uses)
    if 2 * len(labels) > cue_count:  # the file names a speaker on every cue
        recurring = {name for name in uses if uses[name] > 1}
        if 2 * sum(uses[name] for name in recurring) >= len(labels) or len(labels) <= 4:
            return recurring | {name for name in uses if is_proper_name(name) or " " not in name}
    # "Remember:" may open several cues of a lecture, but it is one word and has no partner.
    if len(names) > 1 or any(map(_is_full_name, names)):
        return names
    return {name for name in labels[:1] if _is_full_name(name) and name == _split(lines[0])[0]}


def _established(uses: Counter[str]) -> set[str]:
    """Names that come back. Beside those, a full name is believed though it comes once."""
    names = {name for name in uses if is_proper_name(name)}
    recurring = {name for name in names if uses[name] > 1}
    return recurring | set(filter(_is_full_name, names)) if recurring else set()


def _is_full_name(name: str) -> bool:
    return is_proper_name(name) and (name.isupper() or " " in name)


def _with_names_on_own_lines(cues: list[Cue]) -> list[Cue]:
    """Some programs put the name on the line below the time, and some on the line above it."""
    below = [cue.lines[0] if len(cue.lines) > 1 else "" for cue in cues]
    if names := _habitual(below):
        return [
            cue._replace(lines=cue.lines[1:], speaker=name) if name in names else cue
            for cue, name in zip(cues, below, strict=True)
        ]
    above = [cue.lines[-1] if cue.lines else "" for cue in cues[:-1]]
    if names := _habitual(above):
        speakers = [name if name in names else None for name in above]
        return [
            cue._replace(lines=cue.lines[:-1] if after else cue.lines, speaker=own)
            for cue, own, after in zip(cues, [None, *speakers], [*speakers, None], strict=True)
        ]
    return cues


def _habitual(lines: list[str]) -> set[str]:
    """The names, if nearly every line is one, and they come back."""
    uses = Counter(filter(is_name, lines))
    names = {name for name in uses if is_proper_name(name) and not name.endswith((".", ":"))}
    proper = sum(uses[name] for name in names)
    names |= {name for name in uses if uses[name] > 2 and not name.endswith((".", ":"))}
    count = sum(uses[name] for name in names)
    is_habit = count >= 0.8 * len(lines) and 2 * proper > count and 3 * len(names) <= 2 * count
    return names if is_habit else set()


# Words that a transcript holds more often than they were said

_ROLLING_SHARE = 0.4
_MOST_WORDS_ROLLED = 100  # words
# More repeats in a row than people make, and the longest cycle that is looked for.
_LOOP_OF_CUES, _CYCLE_OF_CUES = 5, 3
_LOOP_OF_WORDS, _CYCLE_OF_WORDS = 10, 12


def _without_rolling(cues: list[Cue]) -> list[Cue]:
    """Rolling captions open each cue with what is still on the screen."""
    repeats = [0, *(_repeated_words(before, cue) for before, cue in pairwise(cues))]
    # People do repeat themselves, so repeats are dropped only where they are the file's habit.
    grows = any(0 < count < len(cue.words) for count, cue in zip(repeats, cues, strict=True))
    if not grows or sum(map(bool, repeats)) < max(_ROLLING_SHARE * (len(cues) - 1), 1):
        return cues
    kept: list[Cue] = []
    for cue, count in zip(cues, repeats, strict=True):
        words = cue.words[count:]
        if words or cue.above:
            kept.append(cue._replace(lines=[" ".join(words)]) if count else cue)
        else:
            kept[-1] = kept[-1]._replace(end=cue.end)
    return kept


def _repeated_words(before: Cue, cue: Cue) -> int:
    if cue.speaker not in (None, before.speaker):
        return 0
    old, new = before.words[-_MOST_WORDS_ROLLED:], cue.words
    # A single word counts only if it is a line of its own.
    is_line = any(" " not in line and [line] == cue.lines[:1] for line in before.lines[-1:])
    for count in range(min(len(old), len(new)), 0 if is_line or len(old) == 1 else 1, -1):
        if old[-count] == new[0] and old[-count:] == new[:count]:
            return count
    return 0


def _without_loops(cues: list[Cue], name: str) -> tuple[list[Cue], list[str]]:
    """Over silence or music a recognizer may write one line again and again. It is kept once."""
    cues, loops = list(cues), list[tuple[float, str, int]]()
    for index, cue in enumerate(cues):
        words = cue.words
        if found := list(_loops([w.strip(",.") for w in words], _LOOP_OF_WORDS, _CYCLE_OF_WORDS)):
            loops += [(cue.start, " ".join(words[a:b]), (c - a) // (b - a)) for a, b, c in found]
            dropped = {place for _, first, end in found for place in range(first, end)}
            kept = (word for place, word in enumerate(words) if place not in dropped)
            cues[index] = cue._replace(lines=[" ".join(kept)])
    said = [(cue.speaker, cue.above, " ".join(cue.lines).casefold()) for cue in cues]
    dropped = set()
    for start, first, end in _loops(said, _LOOP_OF_CUES, _CYCLE_OF_CUES):
        text = " ".join(line for cue in cues[start:first] for line in cue.lines)
        loops.append((cues[start].start, text, (end - start) // (first - start)))
        cues[first - 1] = cues[first - 1]._replace(end=cues[end - 1].end)
        dropped.update(range(first, end))
    if not loops:
        return cues, []
    time, text, count = max(loops, key=lambda loop: loop[2])
    others = f", as were {len(loops) - 1:,} more" if len(loops) > 1 else ""
    return [cue for index, cue in enumerate(cues) if index not in dropped], [
        f"From {clock(time)}, {name} says “{text[:60]}” {count:,} times in a row. Speech "
        f"recognizers make such loops, so it was kept once{others}. Check the recording there."
    ]


def _loops(items: Sequence[object], fewest: int, longest: int) -> Iterator[tuple[int, int, int]]:
    """Where each loop starts, where its first round ends, and where its last whole one does."""
    start = 0
    while start <= len(items) - fewest:
        for cycle in range(1, longest + 1):
            end = start + cycle
            while end < len(items) and items[end] == items[end - cycle]:
                end += 1
            if (rounds := (end - start) // cycle) >= fewest:
                yield start, start + cycle, start + rounds * cycle
                start += rounds * cycle - 1
                break
        start += 1
