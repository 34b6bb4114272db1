"""Speakers' names, told from the words that they speak."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from core.toc._document.tree import is_code
from core.toc._reading.blocks import Block
from core.toc._reading.speech.cues import Cue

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


def with_speakers(cues: list[Cue]) -> list[Cue]:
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
    # A manual's "Note" has no one to answer it, and the terms of a glossary do not come back.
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
