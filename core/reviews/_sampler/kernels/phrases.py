"""The step for x. Phrases go one after another, since each move changes the next one's odds."""

import math
from typing import NamedTuple

import numpy as np

from core.reviews._sampler.kernels.arrays import Floats, Integers, Rows
from core.reviews._sampler.kernels.compiling import helper, kernel
from core.reviews._sampler.kernels.mixture import count_listed, eta_total
from core.reviews._sampler.kernels.random import categorical, uniform


class Assignment(NamedTuple):
    """x, and the sums over it that a move keeps up to date."""

    clusters: Integers  # x
    listed: Integers  # (documents, clusters): how many of a document's phrases are in each
    pull: Floats  # (clusters, phrases): the sum of a phrase's affinities to each cluster's members


class Scan(NamedTuple):
    """What one pass over the phrases needs."""

    phrases: Integers  # those to draw
    log_prior: Floats  # (phrases, clusters): every term that does not involve other phrases
    affinity: Floats  # (phrases, phrases), or with no columns where pairs are not modelled
    mentions: Rows  # the documents that list each phrase
    stream: np.uint64
    odds: Floats  # (clusters,) scratch


@kernel
def draw_clusters_alone(scan: Scan, state: Assignment) -> None:
    """The first phase: similarity only."""
    for phrase in scan.phrases:
        _start_odds(scan, state, phrase)
        _settle(scan, state, phrase)


@kernel
def draw_clusters_given_topics(
    scan: Scan, state: Assignment, coupled: Integers, epsilon: float
) -> None:
    """Figure 3-3: the tokens with c = 1 vote for clusterings under which η explains their z."""
    clusters, log_epsilon = len(scan.odds), math.log(epsilon)
    for phrase in scan.phrases:
        _start_odds(scan, state, phrase)
        for mention in range(scan.mentions.starts[phrase], scan.mentions.starts[phrase + 1]):
            document = scan.mentions.columns[mention]
            others = state.listed[document]
            others[state.clusters[phrase]] -= 1
            found, tokens = count_listed(others), 0
            for cluster in range(clusters):
                tokens += coupled[document, cluster]
            # Against joining a cluster that the document lists anyway, a new one spreads η thinner
            # and lifts its own tokens from ε to 1.
            thinning = eta_total(found, clusters, epsilon) / eta_total(found + 1, clusters, epsilon)
            cost = tokens * math.log(thinning)
            for cluster in range(clusters):
                if not others[cluster]:
                    scan.odds[cluster] += cost - coupled[document, cluster] * log_epsilon
            others[state.clusters[phrase]] += 1
        _settle(scan, state, phrase)


@helper
def _start_odds(scan: Scan, state: Assignment, phrase: int) -> None:
    for cluster in range(len(scan.odds)):
        scan.odds[cluster] = scan.log_prior[phrase, cluster] + state.pull[cluster, phrase]


@helper
def _settle(scan: Scan, state: Assignment, phrase: int) -> None:
    old, new = state.clusters[phrase], categorical(scan.odds, uniform(scan.stream, phrase))
    if new == old:
        return
    state.clusters[phrase] = new
    for mention in range(scan.mentions.starts[phrase], scan.mentions.starts[phrase + 1]):
        state.listed[scan.mentions.columns[mention], old] -= 1
        state.listed[scan.mentions.columns[mention], new] += 1
    for other in range(scan.affinity.shape[1]):
        state.pull[old, other] -= scan.affinity[phrase, other]
        state.pull[new, other] += scan.affinity[phrase, other]
