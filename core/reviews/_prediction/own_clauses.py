"""Which clauses have a user's property: those that say what an example says, in its tone."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import compress

import numpy as np
import pandas as pd

from core._errors import InputError
from core._progress import Progress, silent
from core.reviews._data.arrays import (
    Flags,
    Floats,
    Integers,
    Sparse,
    count_rows,
    dense,
    owners,
    unit_rows,
)
from core.reviews._data.clauses import cutter
from core.reviews._data.corpus import Review
from core.reviews._data.properties import OwnProperty
from core.reviews._methods.clauses import quick
from core.reviews._methods.clauses.matcher import Encoded, Matcher
from core.reviews._methods.clauses.mixture import TONES, cues_of
from core.reviews._prediction.predictor import Batch
from core.text.languages import ENGLISH, LANGUAGES
from core.text.tokens import words

ALIKE = 0.6
"""The cosine from which two clauses say the same. An example's very words count for as much."""

_NEAR = 0.4  # the cosine from which a clause is listed as a near miss
_LETTERS_OF_A_ROOT = 5  # a stem so long also finds the words that begin with it, in any language
_TONES = {"pro": 1, "con": 2, "request": 2}


class ClauseIndex:
    """The clauses of some texts. Their words and vectors are worked out once, when first needed.

    `signs` are for texts that are listed pros and cons. Where `encoder` is None, English is read
    by the quick matcher, and any other language by its stems, with no tone.
    """

    def __init__(
        self, texts: Sequence[str], language: str | None, signs: Sequence[int] | None = None
    ) -> None:
        self._language = LANGUAGES.get(language or "", ENGLISH)
        self._stem = cache(self._language.stem)
        cut = cutter((self._language.code,)).cut([Review("", text) for text in texts])
        self.sizes, self.spans = cut.sizes, np.stack([cut.spans, cut.sentences], axis=1)
        self.clauses = [" ".join(clause.split()) for clause in cut.texts]
        self._signs = np.repeat([0] * len(texts) if signs is None else signs, self.sizes)
        self._encoded: dict[Matcher, Encoded] = {}

    def encoded(self, matcher: Matcher, progress: Progress = silent) -> Encoded:
        if (found := self._encoded.get(matcher)) is None:
            found = matcher.encode(self.clauses, progress)
            # A model has two matchers at most, and every edit of it makes them anew.
            self._encoded = dict([*self._encoded.items(), (matcher, found)][-2:])
        return found

    def judge(self, own: OwnProperty, encoder: Matcher | None) -> pd.DataFrame:
        """For each clause: its `score`, whether it `matches`, and `by` words, meaning or a mark."""
        matcher = encoder or (quick.ENGLISH if self._language == ENGLISH else None)
        examples = own.examples or (own.name,)
        has_words = np.any([self._holding(example) for example in examples], axis=0)
        score = np.maximum(self._likeness(examples, matcher), has_words * ALIKE)
        if matcher is not None and own.side in _TONES:
            tone, cues = _TONES[own.side], cues_of(self.encoded(matcher).kinds, self._signs, 0)
            chance, opposite = (cues @ (each == TONES) for each in (tone, 3 - tone))
            has_tone = chance >= 0.5
            # A clause that contains an example has its tone, unless the opposite is likelier.
            stated = cues_of(matcher.encode(examples).kinds, np.zeros(len(examples), int), 0)
            for example in compress(examples, stated @ (tone == TONES) >= 0.5):
                has_tone |= self._holding(example) & (chance > opposite)
            score = np.where(has_tone, score, score.clip(max=_NEAR))
        score = np.maximum(score, self._likeness(own.right, matcher))
        matches = (score >= ALIKE) & (score > self._likeness(own.wrong, matcher))
        right, wrong = (self._lowered.isin(map(str.lower, m)) for m in (own.right, own.wrong))
        by = np.where(has_words | (encoder is None), "words", "meaning")
        return pd.DataFrame(
            {
                "score": np.where(right, 1, score).clip(0, 1),
                "matches": (matches | right) & ~wrong,
                "by": np.where(right | wrong, "mark", by),
            }
        )

    def best(self, own: OwnProperty, encoder: Matcher | None) -> tuple[Floats, Integers]:
        """For each text, its best clause's score, span and sentence. A match has `ALIKE`."""
        judged = self.judge(own, encoder)
        score = judged["score"].where(judged["matches"], judged["score"].clip(upper=0.99 * ALIKE))
        best = score.groupby(owners(self.sizes)).idxmax()
        scores = np.zeros(len(self.sizes), np.float32)
        spans = np.zeros((len(self.sizes), 2, 2), np.int32)
        scores[best.index], spans[best.index] = score[best], self.spans[best.to_numpy(int)]
        return scores, spans

    @cached_property
    def _stems(self) -> dict[str, int]:
        said = dict.fromkeys(self._stem(word) for each in self.clauses for word in words(each))
        return {stem: column for column, stem in enumerate(said)}

    @cached_property
    def _words(self) -> Sparse:
        rows = [{self._stems[self._stem(word)] for word in words(each)} for each in self.clauses]
        return count_rows(rows, len(self._stems)).tocsc()

    @cached_property
    def _lowered(self) -> pd.Series:
        return pd.Series([clause.lower() for clause in self.clauses], dtype=object)

    def _holding(self, example: str) -> Flags:
        holds = np.ones(len(self.clauses), dtype=bool)
        for root in {self._stem(word) for word in words(example)}:
            if len(root) >= _LETTERS_OF_A_ROOT:
                columns = [column for name, column in self._stems.items() if name.startswith(root)]
            else:
                columns = [self._stems[root]] if root in self._stems else []
            holds &= self._words[:, columns].sum(axis=1) > 0
        return holds

    def _likeness(self, examples: Sequence[str], matcher: Matcher | None) -> Floats:
        """Each clause's cosine with the nearest example, by their vectors or else their stems."""
        if not examples or not self.clauses:
            return np.zeros(len(self.clauses))
        if matcher is not None:
            likeness = self.encoded(matcher).vectors @ matcher.encode(examples).vectors.T
            return np.asarray(likeness.max(axis=1))
        empty = set(map(self._stem, self._language.stop_words))
        telling = np.array([name not in empty for name in self._stems], dtype=np.float32)
        said = [{self._stem(word) for word in words(example)} - empty for example in examples]
        known = count_rows(
            [[self._stems[s] for s in each if s in self._stems] for each in said], len(telling)
        )
        shared = dense(unit_rows(self._words * telling) @ known.T)
        return np.asarray((shared / np.sqrt([len(each) or 1 for each in said])).max(axis=1))


def with_own(
    batch: Batch, clauses: ClauseIndex, properties: Sequence[OwnProperty], encoder: Matcher | None
) -> Batch:
    """The batch with one more column for each property."""
    found = (clauses.best(own, encoder) for own in properties)
    scores, spans = (np.stack(each, axis=1) for each in zip(*found, strict=True))
    return batch._replace(
        scores=np.hstack([batch.scores, scores]),
        spans=np.hstack([batch.spans, spans[:, :, 0]]),
        sentences=np.hstack([batch.sentences, spans[:, :, 1]]),
        clarity=np.hstack([batch.clarity, scores]),
    )


def clause_table(
    own: OwnProperty,
    indexed: Iterable[tuple[Sequence[Review], ClauseIndex]],
    encoder: Matcher | None,
) -> pd.DataFrame:
    """The clauses that match, the surest first, and then those that come near."""
    tables = []
    for reviews, index in indexed:
        ids = np.array([review.id for review in reviews], dtype=object)[owners(index.sizes)]
        table = pd.DataFrame({"review": ids, "clause": index.clauses}, dtype="str")
        judged = table.join(index.judge(own, encoder))
        tables.append(judged[(judged["score"] >= _NEAR) | (judged["by"] == "mark")])
    if not tables:
        raise InputError("There are no reviews to look in. Give some.")
    found = pd.concat(tables, ignore_index=True)
    return found.sort_values(
        ["matches", "score"], ascending=False, kind="stable", ignore_index=True
    )
