"""The pieces between which a text may be cut: sentences, or short runs of unpunctuated speech."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core._progress import Progress, silent
from core.text.embeddings import Encoder
from core.text.sentences import sentence_spans
from core.text.tokens import whole_words, words
from core.toc._document.tree import Anchor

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
