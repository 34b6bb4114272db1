"""A PDF's lines, joined into paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from core.toc._reading.blocks import Block, prominence
from core.toc._reading.formats.pdf.lines import Line
from core.toc._reading.headings.inference import body_prominence
from core.toc._reading.headings.numbering import find_label
from core.toc._reading.headings.printed_contents import has_leader
from core.toc._reading.headings.wording import ends_sentence

_BULLET = re.compile(r"[•▪◦‣●○■]|[–*-] ")
_WORD = re.compile(r"[\w-]+")
_CAPTION = re.compile(
    r"(?:fig(?:ure)?|table|listing|algorithm|theorem|lemma|corollary|proposition|definition|remark"
    r"|example|exercise|problem|step)s?\.? [\dA-Z]|(?:proof|note|warning|tip|key ?words)\W*$",
    re.IGNORECASE,
)


def with_run_ins_apart(pages: list[list[Line]]) -> list[list[Line]]:
    """The bold words that open a paragraph on a line of their own, as they may be its heading."""
    uses = Counter(line.bold_opening for lines in pages for line in lines)

    def parts(before: Line | None, line: Line) -> tuple[Line, ...]:
        opening = line.bold_opening
        rest = line.text.removeprefix(opening).lstrip()
        if (
            not opening
            or uses[opening] > 2
            or not rest
            or rest[0].islower()
            or _CAPTION.match(opening)
        ):
            return (line,)
        label = find_label(opening)
        is_set_off = bool(label.title) if label else ends_sentence(opening, ".:?—")
        opens = not before or ends_sentence(before.text) or before.prominence > line.prominence
        if not (is_set_off and opens) or opening[0].islower():
            return (line,)
        size = line.prominence // 0.5 * 0.5
        heading = line._replace(
            text=opening, prominence=prominence(size, True), is_hyphenated=False
        )
        return heading, line._replace(text=rest, prominence=size, runs_in=True)

    return [
        [part for pair in zip([None, *lines], lines, strict=False) for part in parts(*pair)]
        for lines in pages
    ]


class Layout:
    """A document's habits, by which its lines are joined into paragraphs."""

    def __init__(self, lines: list[Line], on_slides: bool) -> None:
        self._on_slides = on_slides
        self._right = max((line.right for line in lines), default=0.0)
        steps = Counter(
            round((line.y - after.y) / line.prominence, 1)
            for line, after in pairwise(lines)
            if line.y > after.y
            and line.prominence == after.prominence > 0
            and after.text[0].islower()
        )
        self._leading = max(steps, key=steps.__getitem__, default=1.2)
        self._body = body_prominence(lines)
        self._words = {word for line in lines for word in _WORD.findall(line.text.lower())}

    def paragraphs(self, lines: list[Line], before: list[Block]) -> Iterator[Block]:
        """`before` is the block before these lines, if there is one."""
        starts = [i for i in range(len(lines)) if i == 0 or self._breaks(lines, i)]
        for start, end in pairwise([*starts, len(lines)]):
            own = lines[start:end]
            runs_on = (
                start == 0
                and not self._on_slides
                and any(_runs_on(block, own[0]) for block in before)
            )
            least = min(line.prominence for line in own) if len(own) < 3 else body_prominence(own)
            lines_of_own = tuple(line.text for line in own) if len(own) > 1 else ()
            yield Block(
                self.text(own),
                page=own[0].page,
                continues=runs_on or own[0].runs_in,
                prominence=least,
                lines=() if any(line.is_hyphenated for line in own) else lines_of_own,
            )

    def _breaks(self, lines: list[Line], index: int) -> bool:
        line, after = lines[index - 1], lines[index]
        size, drop = max(line.prominence, after.prominence), line.y - after.y
        if line.is_hyphenated or after.runs_in:
            return after.runs_in
        if (
            has_leader(line.text)
            or _BULLET.match(after.text)
            or abs(line.prominence - after.prominence) > 0.75
        ):
            return True
        if self._on_slides and (
            drop > 1.4 * size or self._right - line.right > _room_for(after, size)
        ):
            return True  # bullets are often drawn, not written
        if after.text[0].islower() and not ends_sentence(line.text):
            return drop > 2 * self._leading * size
        if drop > 1.2 * self._leading * size or drop < 0 or line.prominence != after.prominence:
            return True
        if line.prominence > self._body:
            return find_label(after.text) is not None
        widest = max(other.right - other.left for other in lines[max(index - 4, 0) : index + 3])
        has_room = widest - (line.right - line.left) > _room_for(after, size)
        return has_room or (after.left > line.left + size / 2 and ends_sentence(line.text))

    def text(self, lines: list[Line]) -> str:
        pieces: list[str] = []
        for line, after in pairwise(lines):
            pieces += line.text, self._hyphen(line, after) if line.is_hyphenated else " "
        return "".join([*pieces, lines[-1].text, "-" if lines[-1].is_hyphenated else ""])

    def _hyphen(self, line: Line, after: Line) -> str:
        """It stays if the document writes the same word with one inside a line."""
        halves = _WORD.findall(line.text)[-1:] + _WORD.findall(after.text)[:1]
        is_compound = "-".join(halves).lower() in self._words
        return (
            "-" if is_compound or (not after.text[0].islower() and not line.text.isupper()) else ""
        )


def _room_for(line: Line, size: float) -> float:
    """The width in which its first word would surely have fitted."""
    return (len(line.text.split()[0]) / 2 + 3) * size


def _runs_on(block: Block, line: Line) -> bool:
    """Whether a sentence runs from the foot of one page on to the next."""
    is_open = block.level is None and not ends_sentence(block.text)
    is_prose = line.text[0].islower() or (len(block.text) > 160 and not find_label(line.text))
    return is_open and is_prose and block.prominence == line.prominence
