"""Everything that is known of some reviews, for `Summary` to show and the exports to write."""

from dataclasses import dataclass

from core.reviews._summary.mentions import Mentions
from core.reviews._summary.shares import Shares


@dataclass(frozen=True, eq=False)
class Analysis:
    name: str
    warnings: tuple[str, ...]
    shares: Shares
    mentions: Mentions | None  # a stream of reviews keeps none
