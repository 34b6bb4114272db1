"""On a problem small enough to enumerate, the chain's frequencies are the exact posterior's.

The enumeration shares no formula with the sampler: it plays the generative story one draw at a
time, with each Dirichlet as a Pólya urn.
"""

import itertools
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from core.reviews._methods.thesis.chain import ClusteringState, TopicChain, Workers
from core.reviews._methods.thesis.model import (
    Components,
    Observed,
    SamplerSettings,
    choose_similarity_model,
)

# The third document lists no phrase, and the fourth has no words.
WORDS = np.array([[2, 0], [0, 2], [1, 0], [0, 0]])
PHRASES = np.array([[1, 1, 0], [0, 1, 1], [0, 0, 0], [1, 0, 0]])
SIMILARITY = np.array([[1, 0.7, 0.3], [0.7, 1, 0.4], [0.3, 0.4, 1]])
TOKENS = [(d, w) for (d, w), count in np.ndenumerate(WORDS) for _ in range(count)]
PLAIN = Observed(WORDS, PHRASES, SIMILARITY, clusters=2)
PINNED = replace(
    PLAIN,
    allowed=np.array([[True, True], [True, True], [False, True]]),
    placed=np.array([[0, 0], [0, 0], [0, 0], [0, 1]]),
)
SETTINGS = SamplerSettings(
    phrase_sweeps=0,
    text_sweeps=1,
    epsilon=0.1,
    cluster_prior=0.7,
    document_topic_prior=0.4,
    topic_word_prior=0.3,
    coupling_prior=1.5,
    components=1,
)
CASES = {
    "dtm": (PLAIN, SETTINGS),
    "pca": (PLAIN, replace(SETTINGS, variant="pca")),
    "gtm": (PLAIN, replace(SETTINGS, variant="gtm")),
    "ablation": (PLAIN, replace(SETTINGS, coupling=1.0)),
    "pinned": (PINNED, replace(SETTINGS, coupling=0.8)),
}
SWEEPS, BATCHES = 6000, 40
MOST_STANDARD_ERRORS = 4.5


class Urns:
    def __init__(self):
        self.drawn = Counter()

    def draw(self, urn, colour, prior):
        chance = (self.drawn[urn, colour] + prior[colour]) / (self.drawn[urn] + sum(prior))
        self.drawn[urn, colour] += 1
        self.drawn[urn] += 1
        return chance


def chance_of_phrases(x, problem, settings):
    urns = Urns()
    chance = math.prod(urns.draw("ψ", cluster, [settings.cluster_prior] * 2) for cluster in x)
    if settings.variant == "pca":
        scores = Components(problem, settings).scores[:, 0]
        groups = (scores[np.equal(x, cluster)] for cluster in set(x))
        return chance * math.prod(map(chance_of_scores, groups))
    shapes = (2, 1)
    for one, other in itertools.combinations(range(len(x)), 2):
        alpha = shapes if x[one] == x[other] else shapes[::-1]
        chance *= stats.beta.pdf(SIMILARITY[one, other], *alpha)
    return chance


def chance_of_scores(scores):
    """With μ and σ² integrated out, a cluster's scores are jointly Student's t."""
    shape = Components.VARIANCE * (np.eye(len(scores)) + 1 / Components.MEAN_STRENGTH)
    return stats.multivariate_t(shape=shape, df=Components.VARIANCE_STRENGTH).pdf(scores)


def chance_of_text(x, sources, problem, settings):
    """A token's source is (c, z)."""
    urns, chance = Urns(), 1.0
    for (document, word), (c, z) in zip(TOKENS, sources, strict=True):
        listed = {cluster for cluster, lists in zip(x, PHRASES[document], strict=True) if lists}
        if not listed:
            chance *= 1 - c
        elif settings.coupling is None:
            chance *= urns.draw("λ", c, [settings.coupling_prior] * 2)
        else:
            chance *= settings.coupling if c else 1 - settings.coupling
        if c:
            eta = [1 if topic in listed else settings.epsilon for topic in (0, 1)]
            chance *= eta[z] / sum(eta)
        else:
            owner = "φ" if settings.variant == "gtm" else f"φ{document}"
            chance *= urns.draw(owner, z, [settings.document_topic_prior] * 2)
        chance *= urns.draw(f"θ{z}", word, [settings.topic_word_prior] * 2)
    return chance


def enumerate_joint(problem, settings):
    """Each state that the sampler can tell apart, with p(w, s, x, z, c) of each way to be in it."""
    options = list(itertools.product((0, 1), (0, 1)))
    joint = {}
    for x in itertools.product(*map(np.flatnonzero, problem.permitted)):
        of_phrases = chance_of_phrases(x, problem, settings)
        for sources in itertools.product(options, repeat=len(TOKENS)):
            if chance := of_phrases * chance_of_text(x, sources, problem, settings):
                word_topics, by_c = np.zeros((2, 2), int), np.zeros((2, len(WORDS), 2), int)
                for (document, word), (c, z) in zip(TOKENS, sources, strict=True):
                    word_topics[word, z] += 1
                    by_c[c, document, z] += 1
                joint.setdefault(state_of(x, word_topics, *by_c), []).append(chance)
    return joint


def state_of(x, word_topics, free, coupled):
    return tuple(np.concatenate([x, word_topics[:, :2], free, coupled], axis=None).tolist())


def moments(states):
    """Every variable and the product of every two, so that x is checked together with z and c."""
    values = np.c_[np.ones(len(states)), states]
    first, second = np.triu_indices(values.shape[1])
    return values[:, first] * values[:, second]


def visit(problem, settings):
    chain = TopicChain(problem, settings, choose_similarity_model(problem, settings), 1)
    for _ in range(SWEEPS):
        chain.sweep(Workers())
        text = chain.text
        state = state_of(chain.clustering.clusters, text.word_topics, text.free, text.coupled)
        yield state, chain.trace.rows[-1, 0]


@pytest.mark.parametrize("case", CASES)
def test_the_chain_visits_states_as_often_as_the_posterior_says(case):
    joint = enumerate_joint(*CASES[case])
    states, log_joints = zip(*visit(*CASES[case]), strict=True)

    assert log_joints == pytest.approx([math.log(joint[state][0]) for state in states], abs=5e-3)
    assert worst_error(joint, states) < MOST_STANDARD_ERRORS


def test_the_proof_fails_if_the_joint_step_for_x_ignores_the_text(monkeypatch):
    def ignore_the_text(state, coupled, random):
        state.draw_alone(random)

    monkeypatch.setattr(ClusteringState, "draw_given_topics", ignore_the_text)
    states, _ = zip(*visit(*CASES["dtm"]), strict=True)
    assert worst_error(enumerate_joint(*CASES["dtm"]), states) > MOST_STANDARD_ERRORS


def worst_error(joint, states):
    exact = np.average(moments(list(joint)), axis=0, weights=list(map(sum, joint.values())))
    batches = moments(states).reshape(BATCHES, -1, len(exact)).mean(axis=1)
    error = batches.std(axis=0, ddof=1) / math.sqrt(BATCHES) + 1 / SWEEPS
    return np.max(np.abs(batches.mean(axis=0) - exact) / error)


@pytest.mark.parametrize("case", ["dtm", "pca"])
def test_the_first_phase_samples_the_posterior_of_similarity_alone(case):
    problem, settings = CASES[case]
    settings = replace(settings, phrase_sweeps=SWEEPS)
    exact = {x: chance_of_phrases(x, problem, settings) for x in np.ndindex(2, 2, 2)}
    visits = Counter(state[:3] for state, _ in visit(problem, settings))

    for x in np.ndindex(1, 2, 2):  # a clustering and its mirror image together
        both = (x, tuple(1 - cluster for cluster in x))
        expected = sum(exact[one] for one in both) / sum(exact.values())
        assert sum(visits[one] for one in both) / SWEEPS == pytest.approx(expected, abs=0.025)
