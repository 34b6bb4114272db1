"""The data of an experiment: its training, development and test sets, and a gold clustering."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from core.reviews._data.clauses import listed_clauses
from core.reviews._data.corpus import Corpus, Keyphrase

_TRAINING, _DEVELOPMENT, _TEST = 0.5, 0.15, 0.35

NO_PROPERTY = "other"  # what a gold clustering calls its leftovers


class Parts(NamedTuple):
    training: Corpus
    development: Corpus
    test: Corpus


def split(corpus: Corpus, test: Corpus | None, seed: int) -> Parts:
    """Only the test set keeps its gold labels. Reviews with no body can only be trained on."""
    if test is None:
        test = _choose_test_set(corpus, seed)
        taken = {review.id for review in test}
        corpus = corpus._with(review for review in corpus if review.id not in taken)
    unlabelled = corpus._with(replace(review, gold=None) for review in corpus)
    share = _TRAINING / (_TRAINING + _DEVELOPMENT)
    training, development = unlabelled.split(seed=seed + 1, shares=(share, 1 - share))
    return Parts(training, _with_bodies(development), _with_bodies(test))


def _choose_test_set(corpus: Corpus, seed: int) -> Corpus:
    """Labelled reviews go first, so that a few hours' labelling is not spent on the other sets."""
    wanted = round(_TEST * len(corpus))
    chosen: set[str] = set()
    for labelled in (True, False):
        pool = corpus._with(review for review in corpus if (review.gold is not None) == labelled)
        share = min(1.0, (wanted - len(chosen)) / max(1, len(pool)))
        chosen.update(review.id for review in pool.split(seed=seed, shares=(share, 1 - share))[0])
    return corpus._with(review for review in corpus if review.id in chosen)


def _with_bodies(corpus: Corpus) -> Corpus:
    # A model scores a review with no body on its phrases, which here are the answers.
    return corpus._with(r for r in corpus if r.full_text.strip() and not listed_clauses(r))


def properties_by_id(clusters: Mapping[Keyphrase, str]) -> dict[str, str]:
    """The property of each phrase that has one."""
    return {phrase.id: name for phrase, name in clusters.items() if name.casefold() != NO_PROPERTY}


def listed_properties(phrases: Iterable[Keyphrase], properties: Mapping[str, str]) -> set[str]:
    return {properties[phrase.id] for phrase in phrases if phrase.id in properties}
