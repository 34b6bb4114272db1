"""Which clauses have a user's property: each goes with the example that it is most like."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

import numpy as np
import pandas as pd

from core._errors import InputError
from core._progress import Progress, silent
from core.reviews._data.arrays import Flags, Floats, Integers, count_rows, dense, owners, unit_rows
from core.reviews._data.clauses import clause_spans
from core.reviews._data.corpus import Review
from core.reviews._data.own_property import OwnProperty
from core.reviews._prediction.predictor import Batch
from core.text.embeddings import ENGLISH_MEANING, MULTILINGUAL, Encoder, find_encoder
from core.text.lang import ENGLISH, LANGUAGES
from core.text.tokens import words

ALIKE = 0.6
"""The cosine from which two clauses say the same. An example's very words count for as much."""

_NEAR = 0.4  # a miss that is worth a look
_LETTERS_OF_A_ROOT = 5  # a stem so long also finds the words that begin with it, in any language


class ClauseIndex:
    """The clauses of some texts. Their words and vectors are worked out once, when first needed."""

    def __init__(self, texts: Sequence[str], language: str | None) -> None:
        self._language = LANGUAGES.get(language or "", ENGLISH)
        self._stem = cache(self._language.stem)
        found = list(map(clause_spans, texts))
        self.sizes = np.array(list(map(len, found)))
        self.spans = np.array([span for spans in found for span in spans], np.int32).reshape(-1, 2)
        self.clauses = [
            " ".join(text[start:end].split())
            for text, spans in zip(texts, found, strict=True)
            for start, end in spans
        ]
        self._stems: dict[str, int] = {}
        rows = [
            {self._stems.setdefault(self._stem(word), len(self._stems)) for word in words(clause)}
            for clause in self.clauses
        ]
        self._words = count_rows(rows, len(self._stems)).tocsc()
        self._vectors: dict[Encoder, Floats] = {}

    def vectors(self, encoder: Encoder, progress: Progress = silent) -> Floats:
        if encoder not in self._vectors:
            task = "Reading what the clauses mean"
            self._vectors[encoder] = encoder.encode(self.clauses, progress=progress, task=task)
        return self._vectors[encoder]

    def judge(self, own: OwnProperty, encoder: Encoder | None) -> pd.DataFrame:
        """For each clause: its `score`, whether it `matches`, and `by` words, meaning or a mark."""
        examples = own.examples or (own.name,)
        has_words = np.any([self._holding(example) for example in examples], axis=0)
        score = self._likeness([*examples, *own.right], encoder)
        score = np.where(has_words, np.maximum(score, ALIKE), score)
        matches = (score >= ALIKE) & (score > self._likeness(own.wrong, encoder))
        right, wrong = (self._lowered.isin(map(str.lower, m)) for m in (own.right, own.wrong))
        by = np.where(has_words | (encoder is None), "words", "meaning")
        return pd.DataFrame(
            {
                "score": np.where(right, 1, score).clip(0, 1),
                "matches": (matches | right) & ~wrong,
                "by": np.where(right | wrong, "mark", by),
            }
        )

    def best(self, own: OwnProperty, encoder: Encoder | None) -> tuple[Floats, Integers]:
        """For each text, the score and the span of its best matching clause, or zeros."""
        judged = self.judge(own, encoder).query("matches")
        texts = owners(self.sizes)[judged.index]
        scores, spans = (
            np.zeros(len(self.sizes), np.float32),
            np.zeros((len(self.sizes), 2), np.int32),
        )
        best = judged["score"].groupby(texts).idxmax()
        scores[best.index], spans[best.index] = (
            judged["score"][best],
            self.spans[best.to_numpy(int)],
        )
        return scores, spans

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

    def _likeness(self, examples: Sequence[str], encoder: Encoder | None) -> Floats:
        """Each clause's cosine with the nearest example, by their vectors or else their stems."""
        if not examples or not self.clauses:
            return np.zeros(len(self.clauses))
        if encoder is not None:
            return np.asarray((self.vectors(encoder) @ encoder.encode(examples).T).max(axis=1))
        empty = set(map(self._stem, self._language.stop_words))
        telling = np.array([name not in empty for name in self._stems], dtype=np.float32)
        said = [{self._stem(word) for word in words(example)} - empty for example in examples]
        known = count_rows(
            [[self._stems[s] for s in each if s in self._stems] for each in said], len(telling)
        )
        shared = dense(unit_rows(self._words * telling) @ known.T)
        return np.asarray((shared / np.sqrt([len(each) or 1 for each in said])).max(axis=1))


def encoder_for(language: str | None) -> Encoder | None:
    """A general one, and not the method's, so that a property matches alike in every model."""
    return find_encoder(True, model=ENGLISH_MEANING if language in (None, "en") else MULTILINGUAL)[
        0
    ]


def with_own(
    batch: Batch, clauses: ClauseIndex, properties: Sequence[OwnProperty], encoder: Encoder | None
) -> Batch:
    """The batch with one more column for each property."""
    found = [clauses.best(own, encoder) for own in properties]
    return batch._replace(
        scores=np.column_stack([batch.scores, *(scores for scores, _ in found)]),
        spans=np.hstack([batch.spans, *(spans[:, None] for _, spans in found)]),
    )


def clause_table(
    own: OwnProperty,
    indexed: Iterable[tuple[Sequence[Review], ClauseIndex]],
    encoder: Encoder | None,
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
