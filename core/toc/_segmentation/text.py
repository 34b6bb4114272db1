"""A text with all the evidence for its boundaries, from which any division can be made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core._errors import InputError
from core._progress import Progress
from core._remedies import Remedy
from core.text.embeddings import ENGLISH_MEANING, MULTILINGUAL, find_encoder
from core.text.lang import ENGLISH, Language, language_of
from core.toc._document.tree import Node, flattened
from core.toc._segmentation.adverts import find_adverts
from core.toc._segmentation.count import count_features
from core.toc._segmentation.evidence import Content, Floats
from core.toc._segmentation.gap_model import Gaps, shipped_model
from core.toc._segmentation.joins import find_joins
from core.toc._segmentation.layout import layout_log_odds, unit_times
from core.toc._segmentation.spans import BARRED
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
    adverts: Sequence[tuple[int, int]] = ()  # the first unit and the end of each
    joins: Sequence[int] = ()  # the units at which an unrelated text starts

    def words(self, first: int, end: int) -> int:
        return int(self.content.words_before[end] - self.content.words_before[first])

    def fixed_cuts(self, first: int, end: int) -> list[int]:
        """The joins and the adverts' edges, with the two ends, counted from `first`."""
        edges = {*self.joins, *(edge for advert in self.adverts for edge in advert)}
        return [0, *sorted(edge - first for edge in edges if first < edge < end), end - first]

    def expected_count(self, first: int, end: int) -> float:
        log_odds, words = self.gaps.log_odds[first:end], self.units.words[first:end]
        features = count_features(log_odds, words, is_english=self.language == ENGLISH)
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
    text = WeighedText(
        whole, language, units, content, gaps, log_odds, times, (*whole.warnings, *warnings)
    )
    return _with_adverts_and_joins(text) if language == ENGLISH else text


def _with_adverts_and_joins(text: WeighedText) -> WeighedText:
    model, log_odds = shipped_model(), text.log_odds.copy()
    adverts, joins = find_adverts(text.units, log_odds, model), []
    for first, end in adverts:
        log_odds[first + 1 : end] = BARRED
    # A recording is one text, however far it wanders, and an advert is unrelated to any.
    if text.times is None and not adverts:
        embeds = text.content.embeddings is not None
        weights = model.join_weights_embeddings if embeds else model.join_weights_words
        joins = find_joins(text.content, log_odds, weights)
    return replace(text, log_odds=log_odds, adverts=adverts, joins=joins)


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
