"""Step one (4.3.1): candidates grown word by word, under either local model's scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from core.toc._document.analysis import Ids
from core.toc._methods.thesis.ngrams import TagModel
from core.toc._methods.thesis.text import IS_NOMINAL, Text
from core.toc._methods.thesis.word_beam import (
    CONTEXT_FEATURES,
    Beam,
    Language,
    Numbers,
    beam_of,
    grow,
    slots_of,
)
from core.toc._search.scoring import Candidate, Reason


@dataclass(frozen=True, eq=False)
class WordTitle(Candidate):
    averages: dict[str, float] = field(default_factory=dict)  # of its local features, by word


class Scores(NamedTuple):
    """What a local model makes of one section."""

    selection: Numbers  # of each slot
    weights: Numbers  # of the contextual features
    explain_selection: Callable[[Ids], list[Reason]]  # for the slots of a title


class WordSearch:
    """One document, ready for the beam."""

    def __init__(self, text: Text, tag_model: TagModel) -> None:
        self.text = text
        self.language = Language(text.ngrams, tag_model, text.tags, IS_NOMINAL[text.tags])

    def beams(self, section: int, scores: Scores, length: int) -> list[Beam]:
        """The beam after each word. A title has no more words than its section has distinct."""
        segment = self.text.segments[section]
        slots, length = slots_of(self.language, segment), min(length, len(segment.words))
        beams = [beam_of(segment.words[:0])]
        for _ in range(length):
            beams.append(grow(self.language, segment, slots, *scores[:2], beams[-1], length))
        return beams[1:]

    def candidates(
        self, section: int, scores: Scores, beam: Beam, most: int | None = None
    ) -> list[WordTitle]:
        slots = np.searchsorted(self.text.segments[section].words, beam.titles[:most])
        averages = np.column_stack([beam.contexts[:most], scores.selection[slots].sum(axis=1)])
        averages /= beam.titles.shape[1]
        return [
            WordTitle(
                text=self.text.spell(beam.titles[row]),
                score=float(beam.scores[row]),
                explain=partial(_explain, scores, slots[row], beam.contexts[row].tolist()),
                averages=dict(zip((*CONTEXT_FEATURES, "selection score"), values, strict=True)),
            )
            for row, values in enumerate(averages.tolist())
        ]


def _explain(scores: Scores, slots: Ids, context: Sequence[float]) -> list[Reason]:
    weighted = zip(CONTEXT_FEATURES, context, scores.weights.tolist(), strict=True)
    reasons = [Reason(name, value, value * w) for name, value, w in weighted if value * w]
    return reasons + scores.explain_selection(slots)
