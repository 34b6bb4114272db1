"""A text with all the evidence for its boundaries, from which any division can be made."""

from dataclasses import dataclass

import numpy as np

from core._errors import InputError
from core._progress import Progress
from core._remedies import Remedy
from core.text.embeddings import ENGLISH_MEANING, MULTILINGUAL, find_encoder
from core.text.lang import ENGLISH, Language, language_of
from core.toc._document.tree import Node, flattened
from core.toc._segmentation.count import count_features
from core.toc._segmentation.evidence import Content, Floats
from core.toc._segmentation.gap_model import Gaps, shipped_model
from core.toc._segmentation.layout import layout_log_odds, unit_times
from core.toc._segmentation.units import Units, split_units

_TEXTS_REMEMBERED = 2  # a document, and a section of it that is being split
_remembered: dict[object, tuple[Content, Gaps]] = {}


@dataclass(frozen=True)
class WeighedText:
    whole: Node
    language: Language
    units: Units
    content: Content
    gaps: Gaps
    log_odds: Floats  # those of the gaps, with what the layout adds
    times: Floats | None  # of each unit of a recording, and of its end
    warnings: tuple[str, ...]

    def words(self, first: int, end: int) -> int:
        return int(self.content.words_before[end] - self.content.words_before[first])

    def expected_count(self, first: int, end: int) -> float:
        wording = None if self.gaps.wording is None else self.gaps.wording[first:end]
        log_odds, words = self.gaps.log_odds[first:end], self.units.words[first:end]
        features = count_features(log_odds, wording, words, self.language.stop_words)
        return self.gaps.count_model.expected(features)


def weigh(document: Node | str, count: int, embeddings: bool, progress: Progress) -> WeighedText:
    """`count` is the most sections that it must be possible to make."""
    whole = flattened(Node(text=document) if isinstance(document, str) else document, titles=True)
    units, language = _enough_units(whole, count), language_of(whole.text)
    model = ENGLISH_MEANING if language == ENGLISH else MULTILINGUAL
    encoder, warnings = find_encoder(embeddings, progress, model)
    # Embedding takes nearly all the time, and a user tries one text at several finenesses.
    key = (tuple(units.texts), encoder)
    if (known := _remembered.pop(key, None)) is None:
        content = Content.of(units, units.embed(encoder, progress) if encoder else None, language)
        known = content, shipped_model().gaps(units, content, is_english=language == ENGLISH)
    _remembered[key] = content, gaps = known
    for old in list(_remembered)[:-_TEXTS_REMEMBERED]:
        _remembered.pop(old, None)
    log_odds = np.asarray(gaps.log_odds + layout_log_odds(units, whole))
    times = unit_times(units, whole)
    return WeighedText(
        whole, language, units, content, gaps, log_odds, times, (*whole.warnings, *warnings)
    )


def _enough_units(whole: Node, count: int) -> Units:
    """Sentences, unless more sections are asked for than there are sentences."""
    name = whole.title or "The document"
    for run in (None, 8, 1):
        units = split_units(whole.text, whole._anchors, run=run)
        if not units.words[0]:
            raise InputError(f"{name} has no words to divide. Check that it is the right text.")
        if len(units) >= count:
            return units
    raise InputError(
        f"{name} is too short for {count:,} sections. "
        f"Ask for at most {len(units):,} {Remedy('segments')}."
    )
