"""The phrases whose property the user has decided before a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from core._archive import saved
from core._errors import InputError
from core.reviews._data.arrays import NOWHERE, Flags, Integers
from core.reviews._data.corpus import Keyphrase
from core.reviews._data.phrases import Phrases, phrase_id

Pinned = Mapping[str, str | None] | Mapping[Keyphrase, str | None]


@dataclass(frozen=True, eq=False)
class PinnedRows:
    """Pins in terms of the rows of some phrases."""

    groups: Integers  # for each phrase, or NOWHERE
    excluded: Flags  # the phrases that are to stay unplaced
    names: Sequence[str]  # of the groups
    only: bool  # the groups are the whole clustering
    unknown: int  # how many of the pinned phrases have no row


@saved("Pins")
@dataclass(frozen=True)
class Pins:
    """By phrase id: the name of the property that a phrase must be in, or None for none.

    With `only`, there are to be no other properties, and no other phrase in these.
    """

    names: Mapping[str, str | None] = field(default_factory=dict)
    only: bool = False

    def rows_in(self, phrases: Phrases) -> PinnedRows:
        """A name that is given to both pros and cons makes a group of each."""
        groups, excluded = np.full(len(phrases), NOWHERE), np.full(len(phrases), self.only)
        numbers: dict[tuple[str, int], int] = {}
        for row, identity in enumerate(phrases.ids):
            if identity in self.names:
                name = self.names[identity]
                excluded[row] = name is None
                if name is not None:
                    groups[row] = numbers.setdefault((name, phrases.signs[row]), len(numbers))
        if self.only and not numbers:
            raise InputError(
                "The given clustering has none of the reviews' phrases. "
                "Check that its phrases and their polarities are the corpus's."
            )
        unknown = len(self.names.keys() - phrases.rows.keys())
        return PinnedRows(groups, excluded, [name for name, _ in numbers], self.only, unknown)


def by_phrase_id(pinned: Pinned) -> dict[str, str | None]:
    return {key if isinstance(key, str) else phrase_id(key): name for key, name in pinned.items()}
