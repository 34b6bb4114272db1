"""Transcripts that meeting tools, video sites and recognizers write as text with time stamps."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from core.toc._document.tree import clock, is_code
from core.toc._reading.blocks import Block, Draft
from core.toc._reading.heading_text import find_label, is_titular
from core.toc._reading.transcript import (
    HOUR,
    TIMECODE,
    Cue,
    is_name,
    is_proper_name,
    seconds,
    transcript,
)

_TIME = rf"(?:{TIMECODE}|(?:\d{{1,2}}:)?\d{{1,3}}:[0-5]\d(?:[.,]\d{{1,6}})?(?: ?[AP]M\b)?)"
_LOOSE_TIME = r"(?:(?:\d{1,3}:){1,3}\d{1,3}(?:[.,]\d{1,6})?|\d{1,6}\.\d{1,6}(?:s|(?=[ \d.>-]*\])))"
# YouTube and Teams spell times out for screen readers. "1 second" may run into "so we".
_UNIT = "(?:hour|minute|second)"
_AMOUNT = rf"(?:1 {_UNIT}(?:s(?![a-z]))?|\d{{1,3}} {_UNIT}s?)"
_DURATION = rf"{_AMOUNT}(?:,? {_AMOUNT}){{0,2}}"

_PATTERNS = tuple(
    (layout, re.compile(pattern))
    for layout, pattern in (
        # Whisper's "[00:01.000 --> 00:04.000] Text", and SBV's "0:00:01.000,0:00:04.000"
        (
            "range",
            rf"[\[(]?(?P<start>{_LOOSE_TIME})(?: ?--?> ?|(?<=\.\d\d\d),(?=\d+:))"
            rf"(?P<end>{_LOOSE_TIME})(?:[\])]:? ?| |$)",
        ),
        ("range", rf"[\[(]?(?P<start>{TIMECODE}) ?[-–— ] ?(?P<end>{TIMECODE})[\])]?:? ?"),
        ("opening", rf"[\[(]?(?P<start>{_TIME}) ?[-–—] ?(?P<end>{_TIME})(?:[\])]:? ?|:? |$)"),
        # YouTube's panel: "1:03", or "1:031 minute, 3 secondsText"
        ("alone", rf"[\[(]?(?P<start>{_TIME})[\])]?:?$"),
        ("opening", rf"(?P<start>{_TIME}){_DURATION}"),
        ("opening", rf"[\[(]?(?P<start>{_TIME})(?:[\])]:? ?|:? )(?:[-–—|] )?"),
        # Zoom's "[Name] 14:00:05", Rev's "Name (00:05):", and Otter's and Teams' "Name  0:05"
        ("named", rf"\[(?P<name>[^\[\]]{{1,80}})\] (?P<start>{_TIME})(?::? |$)"),
        ("named", rf"(?P<name>[^:]{{1,80}}?):? ?[\[(](?P<start>{_TIME})[\])]:? ?"),
        (
            "named",
            rf"(?P<name>[^:]{{1,80}}?)(?::| [-–—|·])? (?P<start>{_TIME})(?::? |:?$|(?=[A-Z]))",
        ),
    )
)
_HAS_TIME = re.compile(r"\d[:;.]\d")
_VERSE = re.compile(r"\d{1,3}:\d ")
_SPELLED_TIME = re.compile(_DURATION)
_TURN_HEAD = re.compile(rf"{_DURATION} ?(?P<start>{_TIME})")
_SPELLED_STAMP = re.compile(rf"(?:(?P<name>.{{1,80}}?) )??(?P<start>{_DURATION})")
_NOTICE = re.compile(
    r"Transcribed by https://otter\.ai|.{1,80} (?:started|stopped) transcription"
    r"|(?:Transcription|Meeting) ended after [\d:]+\W*|This editable transcript was computer .*"
    r"|AI-generated content may be incorrect|Transcript\. Use arrow keys to navigate .*"
)
_STRAY = 60  # seconds out of order, past which a time is something that was said
_SLOWEST, _FASTEST = 0.1, 10.0  # words a second; a timetable is slower


class _Stamp(NamedTuple):
    layout: str
    start: float
    end: float | None
    name: str | None
    rest: str


def timed_text(draft: Draft, name: str) -> Draft | None:
    """The draft as a transcript, or None if its lines are not stamped as one's are."""
    lines = _with_plain_stamps([line for block in draft.blocks for line in _lines(block)])
    stamps = _in_order(_of_one_layout(lines))
    if not stamps or not _is_speech(lines, stamps):
        return None
    title = draft.title or _title(lines[: min(stamps)])
    if title == lines[0].text and lines[0].level is None and 0 not in stamps:
        lines[0] = Block("")  # else the first chapter might be named after the file
    for index, chapter in _chapters(lines, stamps).items():
        lines[index] = replace(lines[index], text=chapter, level=1)
    first = next(iter(stamps.values()))
    # No recording is silent for its first hour, so these are times of day.
    origin = first.start if first.start >= HOUR and first.layout != "range" else 0.0
    found = transcript(list(_cues(lines, stamps, origin)), name, title)
    of_day = [
        f"{name} gives times of day, which were counted from its first, {clock(origin)}. "
        "If the recording starts at another moment, every chapter is off by the difference."
    ]
    return replace(found, warnings=[*draft.warnings, *(of_day if origin else []), *found.warnings])


def _title(above: Sequence[Block]) -> str:
    """The first of the lines above the first stamp. The last may be a speaker's name."""
    if len(above) < 2 or any(line.level is not None for line in above):
        return ""
    return above[0].text if is_titular(above[0].text) and not above[0].text.isupper() else ""


def _lines(block: Block) -> Iterator[Block]:
    if block.lines and block.level is None:
        yield from (Block(line, page=block.page) for line in block.lines if line)
    elif block.text:
        yield block


def _with_plain_stamps(lines: list[Block]) -> list[Block]:
    """Teams heads a turn with initials, a name and "1 minute 3 seconds1:03", on three lines.

    It opens each passage of the turn with "Name 1 minute 3 seconds". Both become "Name (1:03)".
    """
    passages = [_SPELLED_STAMP.fullmatch(line.text) for line in lines]
    uses = Counter(each["name"] for each in passages if each and each["name"])
    # A selection may have no heads. "About 5 minutes" is no speaker's, as it does not recur.
    names = {name for name in uses if uses[name] > 2 and is_proper_name(name)}
    if not names and not any(_TURN_HEAD.fullmatch(line.text) for line in lines):
        return lines
    plain, speaker = list[Block](), None
    for line, passage, after in zip(lines, passages, [*lines[1:], Block("")], strict=True):
        if head := _TURN_HEAD.fullmatch(line.text):
            above = plain[-1].text if plain else ""
            is_named = above and (after.text.startswith(f"{above} ") or is_proper_name(above))
            speaker = plain.pop().text if is_named else None
            if speaker and plain and _are_initials(plain[-1].text, speaker):
                plain.pop()
            line = replace(line, text=f"{speaker or ''} ({head['start']})".lstrip())
        elif passage and (passage["name"] == speaker or passage["name"] in names):
            time = clock(_spelled(passage["start"]))
            line = replace(line, text=f"{passage['name'] or ''} ({time})".lstrip())
        plain.append(line)
    return plain


def _are_initials(text: str, name: str) -> bool:
    return len(text) <= 3 and set(text) <= {word[0] for word in re.findall(r"\w+", name.upper())}


def _chapters(lines: Sequence[Block], stamps: dict[int, _Stamp]) -> dict[int, str]:
    """By line, the titles that YouTube's panel puts between its cues, which have one line each."""
    if any(line.level is not None for line in lines):
        return {}
    spare, first = [], min(stamps)
    for before, index in pairwise([-1, *stamps]):
        own = [before] if before in stamps and stamps[before].rest else []
        own += range(before + 1, index)
        own = [i for i in own if lines[i].text and not _SPELLED_TIME.fullmatch(lines[i].text)]
        spare += own[-1:] if before < 0 else own[1:]
    titles = {index: lines[index].text for index in spare}
    labels = {index: find_label(title) for index, title in titles.items()}
    numbered = {
        index: label.title or titles[index]
        for index, label in labels.items()
        if label and label.is_named and index + 1 in stamps
    }
    if len(numbered) > 1 and 2 * len(numbered) > len(titles):  # and not a wrapped line of speech
        return numbered
    # There are three or more, from the start. Speakers' names would come back.
    are_titles = all(i + 1 in stamps and is_titular(title) for i, title in titles.items())
    is_list = first - 1 in titles and 3 <= len(set(titles.values())) == len(titles)
    return titles if are_titles and is_list and 2 * len(titles) <= len(stamps) else {}


def _stamp(line: Block) -> _Stamp | None:
    text = line.text
    if not _HAS_TIME.search(text, 0, 100) or is_code(text) or _NOTICE.fullmatch(text):
        return None
    for layout, pattern in _PATTERNS:
        if match := pattern.match(text):
            name, end, rest = *map(match.groupdict().get, ("name", "end")), text[match.end() :]
            if (name and not is_name(name)) or (rest and line.level is not None):
                return None
            return _Stamp(layout, _time(match["start"]), _time(end) if end else None, name, rest)
    return None


def _time(text: str) -> float:
    time = seconds(text.rstrip(" APMs"))
    if not text.endswith("M"):
        return time
    time *= 60 if text.count(":") == 1 else 1
    return time % (12 * HOUR) + 12 * HOUR * text.endswith("PM")


def _of_one_layout(lines: Sequence[Block]) -> dict[int, _Stamp]:
    """By line. "See you at 10:30" is speech, as it lacks the layout of the file's other stamps."""
    stamps = {index: stamp for index, line in enumerate(lines) if (stamp := _stamp(line))}
    named = [stamp for stamp in stamps.values() if stamp.name]
    uses = Counter(stamp.name for stamp in named)
    is_inline = 2 * sum(bool(stamp.rest) for stamp in named) > len(named)
    stamps = {
        index: stamp
        for index, stamp in stamps.items()
        if not stamp.name
        or lines[index].text.startswith("[")
        or ((uses[stamp.name] > 1 or is_proper_name(stamp.name)) and (is_inline or not stamp.rest))
    }
    layouts = Counter(stamp.layout for stamp in stamps.values())
    if not layouts:
        return {}
    main = max(layouts, key=layouts.__getitem__)
    # A turn whose speaker is unknown has the time alone, and so has a cue with no words.
    allowed = {main, "alone", "named" if main == "alone" else main} if main != "range" else {main}
    return {index: stamp for index, stamp in stamps.items() if stamp.layout in allowed}


def _in_order(stamps: dict[int, _Stamp]) -> dict[int, _Stamp]:
    """Without a time that breaks the order of its neighbours, and running on past noon."""
    kept: dict[int, _Stamp] = {}
    starts = [stamp.start for stamp in stamps.values()]
    last = shift = 0.0
    for (index, stamp), after in zip(stamps.items(), [*starts[1:], None], strict=False):
        while stamp.start + shift < last - 11 * HOUR and stamp.layout != "range":
            shift += 12 * HOUR
        start = stamp.start + shift
        is_stray = after is not None and last <= after + shift
        is_stray &= not last - _STRAY <= start <= (after or 0) + shift + _STRAY
        if stamp.layout == "range" or not is_stray:
            kept[index] = stamp._replace(start=start, end=stamp.end and stamp.end + shift)
            last = start
    return kept


def _is_speech(lines: Sequence[Block], stamps: dict[int, _Stamp]) -> bool:
    """Whether the times advance as fast as the words could be spoken."""
    first, starts = min(stamps), [stamp.start for stamp in stamps.values()]
    layouts = {stamp.layout for stamp in stamps.values()}
    counts = [
        _word_count(stamps[index].rest if index in stamps else line.text)
        for index, line in enumerate(lines)
    ]
    spoken = sum(counts[first:])
    if spoken <= sum(counts[:first]):
        return False
    if "range" in layouts:
        return spoken <= _FASTEST * _STRAY * len(stamps) and (len(stamps) > 1 or first < 3)
    steps = [after - start for start, after in pairwise(starts)]
    if len(steps) < (1 if first == 0 else 2) or 10 * sum(step < -_STRAY for step in steps) > len(
        steps
    ):
        return False
    if "opening" in layouts and 20 * sum(bool(_VERSE.match(b.text)) for b in lines) > len(stamps):
        return False
    duration = sum(step for step in steps if step > 0) * len(stamps) / len(steps)
    return _SLOWEST * duration <= spoken <= _FASTEST * duration


def _word_count(text: str) -> int:
    """Some scripts have no spaces."""
    return max(len(text.split()), len(text) // 8)


def _cues(lines: Sequence[Block], stamps: dict[int, _Stamp], origin: float) -> Iterator[Cue]:
    """What stands above the first stamp, such as a title and a date, takes its time."""
    top = max(min(stamps) - 1, 0)  # the line just above it may name the speaker
    above = tuple(line for line in lines[:top] if not _NOTICE.fullmatch(line.text))
    cue = Cue(max(stamps[min(stamps)].start - origin, 0), None, [], None, above, lines[top].page)
    for index, line in enumerate(lines[top:], top):
        if stamp := stamps.get(index):
            above = () if cue.lines else cue.above
            yield from [cue] if cue.lines else ()
            start, end = max(stamp.start - origin, 0), stamp.end and max(stamp.end - origin, 0)
            cue = Cue(start, end, [stamp.rest] if stamp.rest else [], stamp.name, above, line.page)
        elif not line.text or _NOTICE.fullmatch(line.text) or _is_spelled_time(line.text, cue):
            continue
        elif line.level is None:
            cue.lines.append(line.text)
        else:
            yield from [cue] if cue.lines else ()
            cue = Cue(
                cue.start, None, [], None, (*(() if cue.lines else cue.above), line), line.page
            )
    yield cue


def _is_spelled_time(line: str, cue: Cue) -> bool:
    return not cue.lines and bool(_SPELLED_TIME.fullmatch(line)) and cue.start == _spelled(line)


def _spelled(duration: str) -> int:
    units = {"h": HOUR, "m": 60, "s": 1}
    return sum(int(n) * units[unit] for n, unit in re.findall(r"(\d+) (\w)", duration))
