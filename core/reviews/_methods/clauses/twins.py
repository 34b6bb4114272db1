"""Twins: findings of the mixture that say the same, and that only their words keep apart."""

import numpy as np

from core.reviews._data.arrays import Floats, Integers, unit_rows
from core.reviews._methods.clauses.judging import Features
from core.reviews._methods.clauses.matcher import theme_vectors
from core.reviews._methods.clauses.mixture import Posterior


def pair_features(posterior: Posterior, centres: Floats, plain: Floats) -> Features:
    """Each is (findings, findings). `plain` are the clauses' vectors as the matcher gave them."""
    sizes = posterior.findings.sum(axis=0).clip(min=1)
    means = posterior.findings.T @ plain / sizes[:, None]
    says = (posterior.each_alone() > 0.5).astype(np.float32)
    within = says.T @ says / says.sum(axis=0).clip(min=1)
    meanings, subjects, centres = unit_rows(means), theme_vectors(means), unit_rows(centres)
    return {
        "meaning": meanings @ meanings.T,
        "agreement": means @ means.T,
        "likeness": centres @ centres.T,
        "subject": subjects @ subjects.T,
        "read together": np.sqrt(np.maximum(within, within.T)),
        "smaller size": np.log(np.minimum.outer(sizes, sizes)),
        "blame": posterior.sides[:, None] * posterior.sides,
    }


def heads(odds: Floats, sizes: Floats) -> Integers:
    """For each finding, the largest of its twins, by average linkage on the pairs' log odds.

    A pair counts by its findings' sizes, so that a small one cannot bridge two large ones.
    """
    odds, totals, head_of = odds.astype(float), sizes.astype(float), np.arange(len(sizes))
    np.fill_diagonal(odds, -np.inf)
    while odds.max(initial=0) > 0:
        gone, kept = sorted(divmod(int(odds.argmax()), len(sizes)), key=sizes.__getitem__)
        both = [gone, kept]
        odds[kept] = odds[:, kept] = np.average(odds[both], axis=0, weights=totals[both])
        odds[gone] = odds[:, gone] = -np.inf
        totals[kept] += totals[gone]
        head_of[head_of == gone] = kept
    return head_of
