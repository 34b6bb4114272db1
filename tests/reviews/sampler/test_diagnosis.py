from dataclasses import replace

import numpy as np
import pytest

from benchmarks.planted import plant
from core.reviews._methods.thesis.model import SamplerSettings
from core.reviews._methods.thesis.sampler import Sampler, diagnose

NOISE = np.random.default_rng(0).normal(size=(2, 400))
ROWS, COLUMNS = np.divmod(np.arange(36), 6)
PLANTED = plant(documents=60, length=20, words=30, phrases=18, clusters=3)
SETTINGS = SamplerSettings(phrase_sweeps=20, text_sweeps=20, topic_word_prior=2, coupling=0.6)


@pytest.mark.parametrize(
    ("draws", "clusterings", "verdict", "words"),
    [
        (NOISE, [ROWS, 5 - ROWS], "converged", "Converged"),  # only the labels differ
        (NOISE, [ROWS, COLUMNS], "stuck", "clustering of its own"),
        (NOISE * 0, [ROWS, COLUMNS], "stuck", "clustering of its own"),
        (NOISE + np.array([[0], [2]]), [ROWS, ROWS], "not converged", "R-hat"),
        (NOISE * 0 + np.array([[0], [2]]), [ROWS, ROWS], "stuck", "differs"),
        (NOISE + np.linspace(0, 4, 400), [ROWS, ROWS], "not converged", "drifts"),
        (np.tile(np.sin(np.arange(400) / 16), (2, 1)), [ROWS, ROWS], "not converged", "draws"),
        (NOISE[:, :49], [ROWS, ROWS], "too few draws", "Too few"),
        (NOISE[:1], [ROWS], "one chain", "two or more"),
    ],
)
def test_verdicts(draws, clusterings, verdict, words):
    diagnosis = diagnose({"log joint": draws}, clusterings, clusterings)
    assert diagnosis.verdict == verdict
    assert words in diagnosis.message
    assert "nan" not in diagnosis._repr_html_().lower()


def test_independent_draws_count_in_full():
    row = diagnose({"log joint": NOISE}, [ROWS, ROWS], [ROWS, ROWS]).to_frame().iloc[0]
    assert row.r_hat == pytest.approx(1, abs=0.01)
    assert row.ess == pytest.approx(800, rel=0.2)


def test_a_run_stops_at_convergence_at_the_same_sweep_however_it_was_paused():
    settings = replace(SETTINGS, joint_sweeps=5000)
    whole, paused = Sampler(PLANTED.problem, settings), Sampler(PLANTED.problem, settings)
    paused.run(77, threads=1)

    assert whole.run(threads=1) == paused.run(threads=1) == "converged"
    assert whole.sweep == paused.sweep < whole.planned_sweeps
    assert whole.diagnosis().verdict == "converged"


def test_chains_frozen_apart_run_to_the_budget_and_are_called_stuck():
    problem = replace(PLANTED.problem, similarity=np.full((18, 18), 0.5))
    settings = replace(SETTINGS, phrase_sweeps=0, joint_sweeps=120, coupling=1.0, epsilon=1e-10)
    sampler = Sampler(problem, settings)

    assert sampler.run(threads=1) == "budget"
    assert sampler.diagnosis().verdict == "stuck"
