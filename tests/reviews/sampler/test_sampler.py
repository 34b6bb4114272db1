import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score

from benchmarks.planted import plant
from core.reviews._methods.thesis import chain as chain_module
from core.reviews._methods.thesis import sampler as sampler_module
from core.reviews._methods.thesis.model import Observed, SamplerSettings
from core.reviews._methods.thesis.sampler import Sampler

PLANTED = plant(documents=200, length=80, words=300, phrases=40, clusters=4)
SHORT = SamplerSettings(phrase_sweeps=20, text_sweeps=10, joint_sweeps=20, averaged_sweeps=8)


def sample(problem=PLANTED.problem, settings=SHORT, threads=1, **changes):
    sampler = Sampler(problem, replace(settings, **changes))
    sampler.run(threads=threads)
    return sampler


def assert_same(first, second):
    np.testing.assert_equal(first.state(), second.state())


# The corpus is drawn with a φ for each document, which gtm can only approximate.
@pytest.mark.parametrize(("variant", "tolerance"), [("dtm", 0.06), ("pca", 0.06), ("gtm", 0.2)])
def test_planted_clusters_and_topics_are_recovered(variant, tolerance):
    planted = plant(documents=600, length=100, words=100, phrases=40, clusters=4)
    estimate = sample(planted.problem, variant=variant, joint_sweeps=150, chains=3).estimate()

    assert adjusted_rand_score(planted.clustering, estimate.clustering) == 1
    distances = np.abs(planted.topics[:, None] - estimate.topics.words).sum(axis=2) / 2
    _, matches = linear_sum_assignment(distances)
    assert matches.tolist() == estimate.clustering[:4].tolist()  # each topic is its cluster's
    assert distances[range(4), matches].max() < tolerance
    assert estimate.coupling == pytest.approx(0.6, abs=0.15)


@pytest.mark.parametrize("settings", [SHORT, replace(SHORT, variant="gtm", chains=1)])
def test_threads_do_not_change_the_result_and_the_seed_does(settings, monkeypatch):
    monkeypatch.setattr(chain_module, "_LEAST_WORK", 10)
    alone = sample(settings=settings)

    assert_same(alone, sample(settings=settings, threads=2))
    assert_same(alone, sample(settings=settings, threads=7))
    assert not alone.traces().equals(sample(settings=settings, seed=1).traces())


@pytest.mark.parametrize("settings", [SHORT, replace(SHORT, variant="pca")])
def test_a_run_restored_in_every_phase_ends_as_an_unbroken_one(settings):
    sampler = Sampler(PLANTED.problem, settings)
    for sweeps in (0, 7, 13, 1, 9, 5, None):
        sampler.run(sweeps, threads=1)
        sampler = Sampler.restore(PLANTED.problem, settings, sampler.state())
    assert_same(sampler, sample(settings=settings))


def test_the_state_of_another_problem_is_refused():
    state = sample().state()
    with pytest.raises(ValueError, match="another problem"):
        Sampler.restore(replace(PLANTED.problem, clusters=5), SHORT, state)
    state["sampler/0/clusters"][0] = 4
    with pytest.raises(ValueError, match="may not go"):
        Sampler.restore(PLANTED.problem, SHORT, state)


def test_stopping_and_interrupting_keep_what_was_done():
    sampler, stop, reports = Sampler(PLANTED.problem, SHORT), threading.Event(), []

    def stop_in_the_second_phase(task, done, total):
        reports.append((task, total))
        if done >= 20:
            stop.set()

    def interrupt(task, done, total):
        if done >= 30:
            raise KeyboardInterrupt

    assert sampler.run(progress=stop_in_the_second_phase, stop=stop) == "stopped"
    assert set(reports) == {("Grouping the phrases", 50), ("Learning the topics", 50)}
    with pytest.raises(KeyboardInterrupt):
        sampler.run(progress=interrupt)
    assert (sampler.sweep, sampler.text_sweeps, sampler.ending) == (30, 10, "stopped")
    assert sampler.run() == "budget"
    assert_same(sampler, sample())


def test_a_slow_callback_sees_every_sweep(monkeypatch):
    monkeypatch.setattr(sampler_module, "_SECONDS_A_BATCH", 0.01)
    seen = []

    def watch(task, done, total):
        seen.append(done)
        time.sleep(0.01)

    Sampler(PLANTED.problem, SHORT).run(8, progress=watch)
    assert seen == list(range(9))


def test_another_thread_reads_whole_sweeps_during_a_run():
    sampler = Sampler(
        PLANTED.problem, replace(SHORT, joint_sweeps=10**6, stop_at_convergence=False)
    )
    stop = threading.Event()
    runner = threading.Thread(target=lambda: sampler.run(stop=stop))
    runner.start()
    try:
        while sampler.text_sweeps < 100:
            state = sampler.state()
            assert len(state["sampler/0/trace"]) == len(state["sampler/1/trace"])
            assert state["sampler/0/word_topics"].sum() in (0, sampler.problem.tokens)
            assert np.isfinite(sampler.traces().log_joint).all()
    finally:
        stop.set()
        runner.join()


def test_traces_and_history_tell_the_same_story():
    sampler = sample()
    trace = sampler.traces().query("chain == 2")
    sweeps, clusterings = sampler.history(2)

    assert trace.phase.tolist() == ["phrases"] * 20 + ["text"] * 10 + ["joint"] * 20
    assert sweeps.tolist() == list(range(51))
    assert trace.moved.tolist() == (np.diff(clusterings, axis=0) != 0).sum(axis=1).tolist()
    assert trace.occupied.tolist() == [len(set(row)) for row in clusterings[1:]]
    assert trace.coupling.isna().tolist() == [True] * 20 + [False] * 30
    assert sampler.estimate().coupling == pytest.approx(
        sampler.traces().query(f"chain == {sampler.estimate().chain}").coupling.tail(8).mean()
    )
    assert sampler.traces(most=2).sweep.tolist() == [1, 20, 21, 30, 31, 50] * 2


def test_the_history_of_a_long_run_is_short():
    sweeps, _ = sample(phrase_sweeps=1001, text_sweeps=0, joint_sweeps=0, chains=1).history()
    assert len(sweeps) < 120
    assert sweeps[-1] == 1001


def test_phrases_keep_to_the_clusters_that_they_are_allowed():
    allowed = (np.arange(40) % 2)[:, None] == np.arange(4) // 2  # against the similarity
    allowed[0] = [False, False, False, True]
    _, clusterings = sample(replace(PLANTED.problem, allowed=allowed)).history()
    assert allowed[np.arange(40), clusterings].all()


def test_clusters_listed_through_placed_phrases_steer_the_topics():
    placed = PLANTED.problem.phrases @ np.eye(4)[PLANTED.clustering]
    problem = Observed(
        PLANTED.problem.words, np.zeros((200, 0)), np.zeros((0, 0)), 4, placed=placed
    )
    topics = sample(problem, coupling=0.6, joint_sweeps=100).estimate().topics
    assert np.abs(topics.words - PLANTED.topics).sum(axis=1).max() / 2 < 0.15


@pytest.mark.parametrize("settings", [SHORT, replace(SHORT, variant="pca")])
@pytest.mark.parametrize(
    ("documents", "words", "phrases", "clusters"),
    [(5, 3, 1, 20), (1, 0, 2, 2), (3, 2, 0, 1), (0, 0, 0, 3)],
)
def test_tiny_problems_give_finite_results(settings, documents, words, phrases, clusters):
    counts, listed = np.ones((documents, words), int), np.ones((documents, phrases))
    problem = Observed(sparse.csr_array(counts), listed, np.ones((phrases, phrases)), clusters)
    assert Sampler(problem, settings).estimate().membership.sum() == phrases
    sampler = sample(problem, settings)

    assert np.isfinite(sampler.traces().log_joint).all()
    assert np.isfinite(sampler.estimate().topics.infer(counts)).all()
