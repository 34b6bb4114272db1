"""Choosing thresholds after a fit, on reviews that the model did not learn from."""

from collections.abc import Mapping

import pandas as pd

from core._errors import InputError
from core._progress import Progress, resolve_progress
from core.reviews._data.clauses import listed_clauses
from core.reviews._data.corpus import Corpus
from core.reviews._model import Model
from core.reviews._tuning import references
from core.reviews._tuning.scorer import Scorer
from core.reviews._tuning.tuning import Tuning

__all__ = ["Tuning", "tune", "tune_with_labels"]

_MOST_SAMPLED = 1000


def tune(model: Model, corpus: Corpus, *, progress: Progress | None = None) -> Tuning:
    """Score the reviews of `corpus` that were held out when `model` was fitted on it."""
    return tune_with_labels(Scorer(model), corpus, model.thresholds, pd.DataFrame(), progress)


def tune_with_labels(
    scorer: Scorer,
    corpus: Corpus,
    thresholds: Mapping[str, float],
    labels: pd.DataFrame,
    progress: Progress | None,
) -> Tuning:
    """`labels` is reviews by clusters, with gaps. It outranks the corpus's own gold."""
    model, progress = scorer.model, resolve_progress(progress)
    held_out = set(model._development_ids).intersection(review.id for review in corpus)
    corpus = model.find_phrases(corpus, progress=progress)
    # A review with no text is scored on its lists, which would give the answer away.
    written = [
        review for review in corpus if review.full_text.strip() and not listed_clauses(review)
    ]
    if not written:
        raise InputError(
            f"No review of {corpus.name} has a text, so there is nothing to tune thresholds on. "
            "Check which column is read as the text."
        )
    # With none held out, a sample will do: reading them all can take many minutes.
    sample = written[:: 1 + (len(written) - 1) // _MOST_SAMPLED]
    wanted = (held_out or {review.id for review in sample}).union(labels.index)
    chosen = [review for review in written if review.id in wanted] or sample
    listed = references.listed(model, written)
    gold, sources = references.gold(model, written, listed, labels)
    scored = scorer.score(chosen, progress)
    warnings = []
    if learnt := sum(review.id not in held_out for review in chosen):
        warnings.append(
            f"{learnt:,} of these {len(chosen):,} reviews were not held out of the fit. If the "
            "model learnt from them, the figures flatter it."
        )
    rows = scored.scores.index
    return Tuning(
        _clusters=model.clusters().set_index("id")[["label", "polarity"]],
        _thresholds=thresholds,
        _scored=scored,
        _listed=listed.reindex(rows),
        _gold=gold.reindex(rows),
        _gold_sources=sources,
        _lists_source=references.MINED if model.mined else references.LISTS,
        _warnings=tuple(warnings),
    )
