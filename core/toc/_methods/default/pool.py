"""The candidates of all a document's sections, with their features, as they are narrowed down."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from core._progress import Progress
from core.text.embeddings import Encoder
from core.toc._methods.default.candidates.composer import Composer, Draft
from core.toc._methods.default.candidates.conventions import suggestions
from core.toc._methods.default.candidates.forms import WordChances
from core.toc._methods.default.candidates.phrases import Phrases
from core.toc._methods.default.features.lexical import title_features
from core.toc._methods.default.features.meaning import meaning_features
from core.toc._methods.default.priors import Priors
from core.toc._methods.default.text.tally import ranks
from core.toc._methods.default.text.tokens import Text, sentence_case
from core.toc._network.model import Array, Columns

FINALISTS = 12


@dataclass(frozen=True, eq=False)
class Pool:
    """One row for each draft, in the sections' order."""

    text: Text
    drafts: Sequence[Draft]
    sections: Array
    columns: Columns

    @classmethod
    def composed(
        cls, chances: WordChances, priors: Priors, lengths: Sequence[int | None]
    ) -> "Pool":
        text = chances.words.text
        phrases = Phrases(text, priors)
        drafts = Composer(phrases, chances).drafts(lengths, suggestions(text, priors))
        sections = np.array([draft.section for draft in drafts], dtype=int)
        columns = title_features(drafts, phrases, chances, priors) if drafts else {}
        return cls(text, drafts, sections, columns)

    def titles(self) -> list[str]:
        spell = cache(lambda words: sentence_case(self.text.spell(words)))
        return [spell(draft.words) for draft in self.drafts]

    def finalists(self, scores: Array) -> "Pool":
        rows = np.flatnonzero(ranks(self.sections, scores) < FINALISTS)
        columns = {name: values[rows] for name, values in self.columns.items()}
        return Pool(
            self.text, [self.drafts[row] for row in rows.tolist()], self.sections[rows], columns
        )

    def with_meaning(self, encoder: Encoder, progress: Progress) -> "Pool":
        meaning = meaning_features(self.text, self.sections, self.titles(), encoder, progress)
        return Pool(self.text, self.drafts, self.sections, self.columns | meaning)
