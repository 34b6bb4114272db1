"""The candidates of all a document's sections, with their features, as they are narrowed down."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import islice

import numpy as np

from core.toc._methods.checks import TitleChecks
from core.toc._methods.default.candidates.composer import Composer, Draft
from core.toc._methods.default.candidates.conventions import suggestions
from core.toc._methods.default.candidates.forms import WordChances
from core.toc._methods.default.candidates.phrases import Phrases
from core.toc._methods.default.features.lexical import title_features
from core.toc._methods.default.priors import Priors
from core.toc._methods.default.text.tokens import Text, sentence_case
from core.toc._network.model import Array, Columns

FINALISTS = 12


@dataclass(frozen=True, eq=False)
class Pool:
    """One row for each draft, in the sections' order."""

    chances: WordChances
    phrases: Phrases
    priors: Priors
    checks: TitleChecks
    drafts: Sequence[Draft] = ()
    columns: Columns = field(default_factory=dict)

    @classmethod
    def composed(
        cls, chances: WordChances, priors: Priors, lengths: Sequence[int | None]
    ) -> "Pool":
        text = chances.words.text
        phrases = Phrases(text, priors)
        drafts = Composer(phrases, chances).drafts(lengths, suggestions(text, priors))
        return cls(chances, phrases, priors, TitleChecks(text.analysis)).with_drafts(drafts)

    @property
    def text(self) -> Text:
        return self.phrases.text

    @cached_property
    def sections(self) -> Array:
        return np.array([draft.section for draft in self.drafts], dtype=int)

    def titles(self) -> list[str]:
        spell = cache(lambda phrase: sentence_case(self.text.spell(phrase)))
        return [spell(draft.words) for draft in self.drafts]

    def by_section(self, scores: Array) -> list[list[int]]:
        """Each section's rows, best first."""
        order = np.lexsort((-scores, self.sections))
        bounds = np.searchsorted(self.sections, np.arange(1, len(self.text.starts)))
        return [rows.tolist() for rows in np.split(order, bounds)]

    def with_drafts(self, more: Iterable[Draft]) -> "Pool":
        drafts = sorted([*self.drafts, *more], key=lambda draft: draft.section)
        columns = title_features(drafts, self.phrases, self.chances, self.priors) if drafts else {}
        return replace(self, drafts=drafts, columns=columns)

    def subset(self, rows: Sequence[int]) -> "Pool":
        columns = {name: values[list(rows)] for name, values in self.columns.items()}
        return replace(self, drafts=[self.drafts[row] for row in rows], columns=columns)

    def finalists(self, scores: Array) -> "Pool":
        """Each section's best candidates, of those that pass the checks."""
        sound = (filter(self._passes, rows) for rows in self.by_section(scores))
        return self.subset([row for rows in sound for row in islice(rows, FINALISTS)])

    def _passes(self, row: int) -> bool:
        draft = self.drafts[row]
        return self.checks.fault(draft.section, self.text.spell(draft.words), quoted=True) is None
