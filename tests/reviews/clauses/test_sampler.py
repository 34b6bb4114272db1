import itertools
import math
import threading
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import reviews
from core.reviews._methods.clauses.sampler.chain import WARM_UP_SWEEPS, Chain
from core.reviews._methods.clauses.sampler.estimate import estimate
from core.reviews._methods.clauses.sampler.problem import CONCENTRATION, Problem
from core.reviews._methods.clauses.selection import Claim
from core.reviews._methods.clauses.stances import COMPLAINT, STANCE_BY_MOOD, stance_posterior
from core.reviews._methods.clauses.verdict import diagnose

LINKS = np.array([[0, 2, 1, -1], [2, 0, -0.5, 0.5], [1, -0.5, 0, 1.5], [-1, 0.5, 1.5, 0]])


def problem_with(links):
    random = np.random.default_rng(0)
    return Problem(
        sizes=np.full(20, 2, dtype=np.int32),
        levels=np.full(20, -1, dtype=np.int8),
        cues=random.random((40, 4), dtype=np.float32),
        candidates=random.integers(4, size=(40, 1)).astype(np.int16),
        fits=np.full((40, 1), 50, dtype=np.float32),
        shares=np.full(4, 0.25),
        links=links,
    )


def draws_of(problem, sweeps, number=2):
    chain = Chain(problem, 0, number, None)
    for _ in range(sweeps + WARM_UP_SWEEPS):
        chain.sweep()
    return chain.draws[-sweeps:]


def partition(subjects):
    return tuple(map(list(dict.fromkeys(subjects)).index, subjects))


def distance_from_exact(draws, links):
    """In total variation, from the posterior over all 15 groupings of four topics."""
    weights = {}
    for groups in set(map(partition, itertools.product(range(4), repeat=4))):
        prior = math.prod(CONCENTRATION * math.factorial(n - 1) for n in Counter(groups).values())
        pairs = itertools.combinations(range(4), 2)
        weights[groups] = prior * math.exp(
            sum(links[a, b] for a, b in pairs if groups[a] == groups[b])
        )
    seen = Counter(partition(draw.subjects.tolist()) for draw in draws)
    total = sum(weights.values())
    return sum(abs(seen[groups] / len(draws) - w / total) for groups, w in weights.items()) / 2


def test_the_subjects_are_drawn_from_their_exact_posterior_and_the_test_can_tell():
    draws = draws_of(problem_with(LINKS), 4000)
    assert distance_from_exact(draws, LINKS) < 0.035
    assert distance_from_exact(draws, 0.7 * LINKS) > 0.07


def test_summing_out_the_mood_agrees_with_enumeration():
    likelihoods, moods = np.random.default_rng(1).random((3, 4)), np.array([0.5, 0.2, 0.3])
    expected = np.zeros((3, 4))
    for mood, *stances in itertools.product(range(3), *[range(4)] * 3):
        chances = STANCE_BY_MOOD[mood, stances] * likelihoods[range(3), stances]
        expected[range(3), stances] += moods[mood] * chances.prod()
    found = stance_posterior(likelihoods, np.array([3]), moods)
    assert np.allclose(found, expected / expected.sum(axis=1, keepdims=True), atol=1e-6)


def verdict_on(problem, chains):
    pooled = estimate(problem, [draw for draws in chains for draw in draws])
    claims = [Claim(subject, (COMPLAINT,), -1) for subject in set(pooled.subjects.tolist())]
    return diagnose(problem, chains, pooled, claims, ["“noise”"] * len(claims))


def test_the_verdict_is_on_the_properties_and_on_their_shares():
    paired = 20 * np.array([[0, 1, -1, -1], [1, 0, -1, -1], [-1, -1, 0, 1], [-1, -1, 1, 0.0]])
    problem = problem_with(paired)
    first, second = draws_of(problem, 500, 1), draws_of(problem, 500)
    assert verdict_on(problem, [first, second]).verdict == "converged"

    regrouped = [replace(draw, subjects=draw.subjects[[0, 2, 1, 3]]) for draw in second]
    assert "different properties" in verdict_on(problem, [first, regrouped]).message
    inflated = [replace(draw, counts=draw.counts + 3) for draw in second]
    assert "share of “noise”" in verdict_on(problem, [first, inflated]).message


def training_on(corpus, **changes):
    return reviews.Training(corpus, reviews.Settings(method="clauses", **changes))


def test_a_checkpoint_goes_on_exactly_as_the_run_would_have(bank):
    whole, halted = training_on(bank), training_on(bank)
    whole.run(50)
    halted.run(15)
    resumed = reviews.Training.load(halted.to_bytes(), bank)
    resumed.run(35)
    pd.testing.assert_frame_equal(resumed.traces(), whole.traces())
    assert resumed.model().to_bytes() == whole.model().to_bytes()


def test_a_draft_is_there_before_any_sweep_and_topics_then_split_and_merge(bank):
    training = training_on(bank)
    draft = training.clusters_at().set_index("text")["cluster"]
    assert draft["the card got declined again"] == draft["card declined twice today"]
    assert draft["the card got declined again"] != draft["the statement never arrives"]
    training.run(40)
    moves = training.splits_and_merges(chain=2)  # which starts from a random grouping
    assert (moves["before"].map(len) < moves["after"].map(len)).any()


def test_a_stop_while_embedding_keeps_the_draft_and_says_so(english, bank):
    stop = threading.Event()
    stop.set()
    model = reviews.fit(bank, method="clauses", stop=stop)
    assert (model.encoder, model.sampling.ending) == (None, "stopped")
    assert any("first draft" in warning for warning in model.warnings)


@pytest.mark.usefixtures("english")
def test_the_threads_do_not_change_the_model(bank):
    one, two = (reviews.fit(bank, method="clauses", sweeps=40, threads=n) for n in (1, 2))
    assert one.to_bytes() == two.to_bytes()
