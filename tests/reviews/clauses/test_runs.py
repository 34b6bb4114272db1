"""A run of the default: saving and resuming it, its threads, and what is shown meanwhile."""

import threading
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest

from core import reviews
from core.reviews._methods.clauses import matcher
from core.reviews._methods.clauses.mixture import FIRST_FINDING, UNEXPLAINED
from core.reviews._methods.diagnosis import FEWEST_DRAWS


@pytest.fixture(params=["words", "encoder"])
def either_reader(request):
    if request.param == "encoder":
        request.getfixturevalue("english")


@pytest.fixture(scope="module")
def training(hotel):
    training = reviews.Training(hotel, reviews.Settings(embeddings=False))
    training.run(2 * FEWEST_DRAWS)
    return training


@pytest.mark.usefixtures("either_reader")
def test_a_checkpoint_goes_on_exactly_as_the_run_would_have(hotel):
    whole, halted = reviews.Training(hotel), reviews.Training(hotel)
    whole.run(40)
    for sweeps in (0, 15, 12, 13):
        halted.run(sweeps)
        halted = reviews.Training.load(halted.to_bytes(), hotel)
    pd.testing.assert_frame_equal(halted.traces(), whole.traces())
    assert halted.model().to_bytes() == whole.model().to_bytes()


@pytest.mark.usefixtures("either_reader")
def test_the_threads_do_not_change_the_model_and_the_seed_changes_the_chains(hotel):
    def run(threads, seed=0):
        matcher._remembered.clear()  # or only the first run would encode
        training = reviews.Training(hotel, reviews.Settings(sweeps=20, seed=seed), threads=threads)
        training.run()
        return training

    one, three = run(1), run(3)
    assert one.model().to_bytes() == three.model().to_bytes()
    assert not one.traces().equals(run(1, seed=1).traces())


def test_findings_form_from_single_clauses(training):
    start, end = (training.clusters_at(sweep) for sweep in (0, None))
    assert start["cluster"].is_unique
    tiny, small, staff = end.set_index("text")["cluster"][
        ["The room was far too small", "Our room was too small", "The staff were friendly"]
    ]
    assert tiny == small != staff


def test_stepping_follows_its_random_numbers_and_leaves_the_run_alone(training):
    before = training.to_bytes()
    draws = list(islice(training.draws(from_start=True)["clause"], 40))
    for draw in draws:
        row = draw.conditional.set_index("value").loc[draw.drawn]
        assert row.cumulative - row.probability <= draw.chance <= row.cumulative
    assert any(draw.before != draw.drawn for draw in draws)
    assert training.to_bytes() == before


def test_the_verdict_is_on_the_largest_findings_and_on_their_shares(training):
    watcher, reference = training._run._state.watcher, training._run._state.likeliest(100)
    largest = np.bincount(reference.findings + 1)[1:].argmax()
    members, random = np.flatnonzero(reference.places == largest), np.random.default_rng(0)

    def draws(reference, lost):
        """With some clauses of the largest finding unexplained in each, but for the last."""
        places = np.tile(reference.places, (200, 1))
        for row in places[:-1]:
            row[members[: lost + random.integers(3)]] = UNEXPLAINED
        return [replace(reference, places=row) for row in places]

    def diagnosis(other, lost):
        return watcher.diagnosis([draws(reference, 0), draws(other, lost)], reference)

    assert diagnosis(reference, 0).verdict == "converged"
    assert f"share of “{watcher.name(members)}”" in diagnosis(reference, 3).message
    shuffled = replace(reference, places=random.permutation(reference.places))
    assert "largest findings differ" in diagnosis(shuffled, 0).message


def test_a_split_and_a_merge_are_told_and_a_small_trade_is_not(training):
    watcher, draw = training._run._state.watcher, training._run._state.likeliest(100)
    whole, halves, traded = (
        replace(draw, places=FIRST_FINDING + (np.arange(len(draw.places)) < count))
        for count in (0, 100, 103)
    )
    moves = watcher.moves({0: whole, 1: halves, 2: traded, 4: whole})
    assert [(m.sweep, len(m.before), len(m.after)) for m in moves] == [(1, 1, 2), (4, 2, 1)]


def test_a_stop_while_encoding_keeps_the_draft_and_says_so(english, hotel):
    stop = threading.Event()
    stop.set()
    model = reviews.fit(hotel, stop=stop)
    assert (model.encoder, model.sampling.ending) == (None, "stopped")
    assert any("first draft" in warning for warning in model.warnings)


def test_a_saved_model_does_not_encode_its_own_reviews_again(
    english, encoder_model, hotel, monkeypatch
):
    encoded, encode = [], type(english.encoder).encode

    def watched(self, texts, **options):
        encoded.extend(texts)
        return encode(self, texts, **options)

    monkeypatch.setattr(type(english.encoder), "encode", watched)
    matcher._remembered.clear()  # as in a new process
    saved = reviews.load(encoder_model.to_bytes())
    saved.summarize(hotel).evidence()
    assert encoded == []
    saved.predict("The room was tiny. The lift was out of order.")
    assert encoded == ["The lift was out of order"]
