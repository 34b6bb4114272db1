"""What was found in some reviews, in a form that can be joined, narrowed and quoted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.reviews._data.arrays import Flags, Integers
from core.reviews._summary.checks import Standing


@dataclass(frozen=True, eq=False)
class Matches:
    """`mentions` has a row for each property of each review, with its evidence.

    There `row` counts the reviews, and `column` the properties. Quotes that read the same have one
    `wording`. The best has the highest `merit`: it says the property plainly and briefly.
    `start` is NOWHERE for a quote that is not from the text.
    """

    mentions: pd.DataFrame
    predicted: Flags  # (reviews, properties): from the text alone, whatever the lists say
    general: Flags  # (reviews, 2): praise, and blame, that names no subject
    words: Integers  # in each review
    unread: Flags  # the reviews in a language that the model does not know
    standing: Standing

    @classmethod
    def joined(cls, parts: Sequence["Matches"]) -> "Matches":
        if len(parts) == 1:
            return parts[0]
        firsts = np.cumsum([0, *(len(part.words) for part in parts[:-1])])
        mentions = [
            part.mentions.assign(row=part.mentions["row"] + first)
            for part, first in zip(parts, firsts, strict=True)
        ]
        return cls(
            pd.concat(mentions, ignore_index=True),
            np.vstack([part.predicted for part in parts]),
            np.vstack([part.general for part in parts]),
            np.concatenate([part.words for part in parts]),
            np.concatenate([part.unread for part in parts]),
            Standing.joined(part.standing for part in parts),
        )

    @property
    def found(self) -> Flags:
        """(reviews, properties): whether it has a mention."""
        found = np.zeros_like(self.predicted)
        found[self.mentions["row"], self.mentions["column"]] = True
        return found

    def of_reviews(self, kept: Flags) -> "Matches":
        mentions = self.mentions[kept[self.mentions["row"]]]
        mentions = mentions.assign(row=(np.cumsum(kept) - 1)[mentions["row"]])
        return Matches(
            mentions,
            self.predicted[kept],
            self.general[kept],
            self.words[kept],
            self.unread[kept],
            self.standing.take(kept),
        )
