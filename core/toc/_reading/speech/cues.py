"""What every reader of a transcript gives: who said which lines, and when."""

import re
from typing import NamedTuple

from core.toc._reading.blocks import Block

SECONDS_A_WORD = 0.4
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
