import threading
from dataclasses import replace

import pytest

from core import InputError, reviews


def test_the_model_is_the_same_on_any_number_of_threads(corpus, quick, model):
    assert reviews.fit(corpus, quick, threads=1).to_bytes() == model.to_bytes()
    assert reviews.fit(corpus, quick, threads=3).to_bytes() == model.to_bytes()
    assert not reviews.fit(corpus, quick, seed=1).scores(corpus).equals(model.scores(corpus))


@pytest.mark.parametrize("method", ["clauses", "phrases", "pca"])
def test_a_saved_training_goes_on_as_it_would_have(corpus, quick, method, tmp_path):
    settings = replace(quick, method=method)
    training = reviews.Training(corpus, settings)
    training.run(30)
    training.save(tmp_path / "run")
    resumed = reviews.Training.load(tmp_path / "run", corpus)
    assert resumed.sweep == 30
    assert resumed.run() == "budget"
    assert resumed.model().to_bytes() == reviews.fit(corpus, settings).to_bytes()


def test_a_checkpoint_needs_its_own_reviews(corpus, quick):
    saved = reviews.Training(corpus, quick).to_bytes()
    with pytest.raises(InputError, match=r"run\.zip was trained on other reviews"):
        reviews.Training.load(saved, corpus.split()[0], name="run.zip")


def test_a_run_stopped_at_once_still_gives_a_model_and_says_so(corpus, quick):
    stop = threading.Event()
    stop.set()
    model = reviews.fit(corpus, quick, stop=stop)
    assert (model.sampling.ending, model.sampling.sweeps) == ("stopped", 0)
    assert any("before it reached the text" in warning for warning in model.warnings)


def test_a_run_stopped_in_the_first_phase_still_learns_its_topics(corpus, quick, model):
    training = reviews.Training(corpus, quick)
    training.run(3)
    early = training.model()
    assert (training.sweep, early.sampling.sweeps) == (3, 0)
    assert "model is rough" in early.warnings[-1]
    assert len(early.predict(corpus)) == pytest.approx(len(model.predict(corpus)), rel=0.2)


def test_an_interrupt_keeps_the_sweeps_so_far(corpus, quick):
    def interrupt(task, done, total):
        if task.startswith("Refining"):
            raise KeyboardInterrupt

    sampling = reviews.fit(corpus, quick, progress=interrupt).sampling
    assert (sampling.ending, sampling.sweeps) == ("stopped", quick.text_sweeps)


def test_a_run_can_be_watched_and_replayed(corpus, quick):
    training = reviews.Training(corpus, replace(quick, method="dtm"))
    start = training.clusters_at()
    training.run()
    assert training.traces().groupby("phase").size().to_dict() == {
        "phrases": 40,
        "text": 40,
        "joint": 80,
    }
    assert training.clusters_at(0).equals(start)
    assert not training.clusters_at().equals(start)
    assert not training.clusters_at(0, chain=2).equals(start)
    assert training.diagnosis().verdict == "too few draws"


def test_the_default_holds_the_coupling_and_the_thesis_lets_it_fall(corpus, model):
    free = reviews.fit(corpus, method="dtm", sweeps=300, chains=1)
    assert model.sampling.coupling == 0.9
    assert free.sampling.coupling < 0.1
    assert any(warning.startswith("λ fell") for warning in free.warnings)


def test_development_reviews_are_kept_out_of_the_topics(corpus, quick, model):
    learning, development = corpus.split(shares=(0.85, 0.15))
    assert model._development_ids == tuple(review.id for review in development)
    given = reviews.fit(learning, quick, development=development)
    assert given._development_ids == model._development_ids
    assert given.sampling.tokens == model.sampling.tokens
    assert reviews.fit(corpus, quick, development_share=0).sampling.tokens > model.sampling.tokens


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"method": "lda"}, "no method 'lda'"),
        ({"clusters": 0}, "clusters is 0"),
        ({"sweeps": 1.5}, "a whole number"),
        ({"coupling": float("nan")}, "coupling is nan"),
        ({"threads": 0}, "threads is 0"),
        ({"clusters": 1, "method": "dtm"}, "2 clusters or more"),
        ({"pinned": {}, "clustering": {}}, "not both"),
    ],
)
def test_bad_settings_are_named(corpus, change, message):
    with pytest.raises(InputError, match=message):
        reviews.fit(corpus, **change)
