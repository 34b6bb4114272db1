import threading
from dataclasses import replace

import pytest

from core import InputError, reviews, samples


@pytest.fixture(scope="module")
def corpus():
    return reviews.Corpus(samples.restaurants().reviews[:120])


@pytest.fixture(scope="module")
def model(corpus, quick):
    return reviews.fit(corpus, quick)


def test_the_model_is_the_same_on_any_number_of_threads(corpus, quick, model):
    one, three = (reviews.fit(corpus, quick, chains=2, threads=count) for count in (1, 3))
    assert one.to_bytes() == three.to_bytes()
    assert not reviews.fit(corpus, quick, seed=1).scores(corpus).equals(model.scores(corpus))


@pytest.mark.parametrize("method", ["clauses", "pca"])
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


@pytest.mark.parametrize(
    ("method", "caution"), [("clauses", "stopped early"), ("dtm", "before it reached the text")]
)
def test_a_run_stopped_at_once_still_gives_a_model_and_says_so(corpus, quick, method, caution):
    stop = threading.Event()
    stop.set()
    model = reviews.fit(corpus, quick, method=method, stop=stop)
    assert (model.sampling.ending, model.sampling.sweeps) == ("stopped", 0)
    assert any(caution in warning for warning in model.warnings)


def test_a_run_stopped_while_warming_up_still_finds_its_properties(corpus, quick, model):
    training = reviews.Training(corpus, quick)
    training.run(3)
    early = training.model()
    assert training.sweep == early.sampling.sweeps == 3
    assert len(early.predict(corpus)) == pytest.approx(len(model.predict(corpus)), rel=0.2)


def test_a_thesis_run_stopped_in_the_first_phase_says_so(corpus, quick):
    training = reviews.Training(corpus, replace(quick, method="dtm"))
    training.run(3)
    early = training.model()
    assert (training.sweep, early.sampling.sweeps) == (3, 0)
    assert any("model is rough" in warning for warning in early.warnings)


def test_an_interrupt_keeps_the_sweeps_so_far(corpus, quick):
    def interrupt(task, done, total):
        if task.startswith("Grouping") and done == 25:
            raise KeyboardInterrupt

    sampling = reviews.fit(corpus, quick, progress=interrupt).sampling
    assert (sampling.ending, sampling.sweeps) == ("stopped", 25)


def test_a_run_can_be_watched_and_replayed(corpus, quick):
    training = reviews.Training(corpus, replace(quick, method="dtm", chains=2))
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


def test_the_coupling_falls_unless_it_is_held(thesis_model):
    free = reviews.fit(samples.restaurants(), method="dtm", sweeps=300, chains=1)
    assert thesis_model.sampling.coupling == 0.9
    assert free.sampling.coupling < 0.1
    assert any(warning.startswith("λ fell") for warning in free.warnings)


def test_development_reviews_are_kept_out_of_the_topics(corpus, quick):
    quick = replace(quick, sweeps=0, embeddings=False, development_share=0.25)
    model = reviews.fit(corpus, quick)
    learning, development = corpus.split(shares=(0.75, 0.25))
    assert model._development_ids == tuple(review.id for review in development)
    given = reviews.fit(learning, quick, development=development)
    assert given._development_ids == model._development_ids
    listed = sum(len(review.keyphrases) for review in development)  # only their text is held out
    assert 0 <= model.sampling.tokens - given.sampling.tokens <= listed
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
