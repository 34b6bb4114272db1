"""What an annotator should look at next.

People who share the work skip what anybody has done. A blind annotator gives a second opinion, and
so begins with what others have done: only that can show agreement.
"""

from collections.abc import Collection

import pandas as pd

from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.labels import digest
from core.reviews._annotation.state import State


def phrases_to_check(state: State, view: Clustering, annotator: str, blind: bool) -> pd.DataFrame:
    """The most doubtful first, and among equals the most mentioned."""
    begun = {phrase for (phrase,) in state.moves.votes}
    done = {phrase for (phrase,) in state.moves.own(annotator)} if blind else begun
    left = view.phrases[~view.phrases.index.isin(done)]
    order = pd.DataFrame(
        {
            "fresh": ~left.index.isin(begun),
            "unplaced": left["cluster"].isna(),
            "confidence": left["confidence"].where(left["cluster"].notna(), 0),
            "rarity": -left["count"],
        }
    )
    return left.loc[order.sort_values(list(order)).index].reset_index()


def reviews_to_label(
    state: State, view: Clustering, held_out: Collection[str], annotator: str, blind: bool
) -> list[str]:
    """In a fixed random order, after those that the model did not learn from: they test it best."""
    labels, properties = state.labels_in(view), state.properties_in(view)
    begun = {review for review, _ in labels.whole}
    answered = labels.whole.intersection(labels.people.own(annotator)) if blind else labels.whole
    done = {review for review in begun if all((review, p) in answered for p in properties)}
    left = [r for r in state.reviews.values() if r.id not in done and r.full_text.strip()]
    left.sort(key=lambda r: (r.id not in begun, r.id not in held_out, digest(r.full_text)))
    return [review.id for review in left]
