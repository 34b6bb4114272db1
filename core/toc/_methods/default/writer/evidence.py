"""The features by which the writer's titles and the quick ones are ranked together."""

from collections.abc import Mapping

import numpy as np

from core.toc._methods.default.candidates.composer import WRITTEN, Wording
from core.toc._methods.default.features.coverage import SPREAD
from core.toc._methods.default.features.lexical import EXPECTED_OVERLAP
from core.toc._methods.default.pool import Pool
from core.toc._methods.default.text.tally import highest
from core.toc._network.model import Array, Columns

_JUDGES = ("quick score", "writer's likelihood")
_VIEWS = ("{}", "{}, against the best", "overlap with the titles of high {}")
_IS_NEW = "form: newly written"
_FIRST_PERSON = "section: first person"
_LEAST_FIRST_PERSON = 0.003  # the share of "I" among the words of nearly any speech
_NATS_A_WORD, _LONGEST_CREDITED = 0.75, 5  # or the writer would favour every title of one word

DOUBT = "the writer's doubt, in speech"
JOINT_FEATURES = (
    *(view.format(judge) for judge in _JUDGES for view in _VIEWS),
    _IS_NEW,
    EXPECTED_OVERLAP,
    SPREAD,
    "words",
    "content words",
    "chance of the least likely word",
    "form: opens with “the”",
    _FIRST_PERSON,
)
"""Few, since they are weighed on the few documents that the writer has not seen."""


def joint_features(pool: Pool, quick_scores: Array, written: Mapping[Wording, float]) -> Columns:
    likelihoods = np.array([written[draft.wording] for draft in pool.drafts])
    is_new = np.array([draft.kind == WRITTEN for draft in pool.drafts])
    # The quick models overrate a title that they did not compose, so it ranks with their last.
    last = -highest(pool.sections, np.where(is_new, -np.inf, -quick_scores))
    quick_scores = np.where(is_new, np.where(np.isfinite(last), last, 0), quick_scores)
    columns = {_IS_NEW: is_new}
    for judge, scores in zip(_JUDGES, (quick_scores, likelihoods), strict=True):
        views = scores, scores - highest(pool.sections, scores), pool.expected_overlaps(scores)
        columns |= {name.format(judge): view for name, view in zip(_VIEWS, views, strict=True)}
    return columns | {DOUBT: _doubts(pool, likelihoods)}


def _doubts(pool: Pool, likelihoods: Array) -> Array:
    """Phrases cut from speech are often ill-formed, which the writer can tell and ROUGE cannot."""
    is_speech = pool.columns[_FIRST_PERSON].mean() >= _LEAST_FIRST_PERSON
    merits = likelihoods + _NATS_A_WORD * pool.columns["words"].clip(max=_LONGEST_CREDITED)
    return np.asarray(is_speech * (highest(pool.sections, merits) - merits))
