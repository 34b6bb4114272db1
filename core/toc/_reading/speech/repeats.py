"""Words that a transcript holds more often than they were said."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from core.toc._document.tree import clock
from core.toc._reading.speech.cues import Cue

_ROLLING_SHARE = 0.4
_LONGEST_OVERLAP = 100  # words
# More repeats in a row than people make, and the longest cycle that is looked for.
_LOOP_OF_CUES, _CYCLE_OF_CUES = 5, 3
_LOOP_OF_WORDS, _CYCLE_OF_WORDS = 10, 12


def without_rolling(cues: list[Cue]) -> list[Cue]:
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
    old, new = before.words[-_LONGEST_OVERLAP:], cue.words
    # A single word counts only if it is a line of its own.
    is_line = any(" " not in line and [line] == cue.lines[:1] for line in before.lines[-1:])
    for count in range(min(len(old), len(new)), 0 if is_line or len(old) == 1 else 1, -1):
        if old[-count] == new[0] and old[-count:] == new[:count]:
            return count
    return 0


def without_loops(cues: list[Cue], name: str) -> tuple[list[Cue], list[str]]:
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
