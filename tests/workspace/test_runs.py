import shutil
import time

import pytest
from pandas.testing import assert_frame_equal

from core import InputError, reviews, samples
from core.workspace import Workspace, runs
from core.workspace.corpora import add_corpus, load_corpus

PATIENCE = 300
SHORT = reviews.Settings(method="dtm", clusters=6, phrase_sweeps=4, text_sweeps=4, sweeps=22)
ENDLESS = reviews.Settings(method="dtm", clusters=6, phrase_sweeps=4, text_sweeps=4, sweeps=10**6)


@pytest.fixture
def corpus(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    yield add_corpus(workspace, samples.restaurants().split(shares=(0.2, 0.8))[0])
    for job in workspace.jobs.running():
        job.stop()
        job.wait(PATIENCE)


def ended(run):
    assert runs.training_job(run).wait(PATIENCE)
    return runs.run_status(run)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def wait_for_sweep(run, sweep):
    wait_until(lambda: runs.training_job(run).done >= sweep or not runs.training_job(run).running)
    assert runs.run_status(run) == "training"


def test_a_run_gives_the_model_that_the_library_does(corpus):
    run = runs.start_run(corpus, SHORT)
    assert (run.name, ended(run)) == ("Run 1", "finished")
    expected = reviews.fit(load_corpus(corpus), SHORT)
    assert_frame_equal(runs.load_model(run).phrases(), expected.phrases())
    assert runs.load_model(run).thresholds == expected.thresholds
    assert runs.load_training(run).sweep == 30


def test_a_paused_run_and_an_interrupted_one_end_as_an_unbroken_one(corpus, tmp_path):
    unbroken, paused = runs.start_run(corpus, SHORT), runs.start_run(corpus, SHORT, slow=True)
    wait_for_sweep(paused, 6)
    runs.pause(paused)
    assert (ended(unbroken), ended(paused)) == ("finished", "paused")
    assert 6 <= runs.load_training(paused).sweep < 30

    # A killed server leaves a checkpoint, a run that is marked as training, and no job.
    runs.set_slow_motion(paused, False)
    restarted = Workspace(shutil.copytree(corpus.workspace.folder, tmp_path / "restarted"))
    interrupted = restarted.get(paused.id)
    interrupted.update(state="training")
    assert runs.run_status(interrupted) == "interrupted"

    for run in (paused, interrupted):
        runs.resume(run)
        assert ended(run) == "finished"
        assert_frame_equal(runs.load_training(run).traces(), runs.load_training(unbroken).traces())
        assert runs.load_model(run).to_bytes() == runs.load_model(unbroken).to_bytes()


@pytest.mark.parametrize("pause_first", [False, True])
def test_stop_and_keep_makes_a_model_of_the_sweeps_so_far(corpus, pause_first):
    run = runs.start_run(corpus, ENDLESS, slow=True)
    wait_for_sweep(run, 2)
    if pause_first:
        runs.pause(run)
        assert ended(run) == "paused"
    runs.stop_and_keep(run)
    assert ended(run) == "finished"
    assert runs.load_model(run).sampling.ending == "stopped"
    assert 1 <= len(runs.load_model(run).clusters()) <= 6


def test_running_longer_goes_on_from_the_end_and_leaves_the_run_alone(corpus):
    run = runs.start_run(corpus, SHORT)
    ended(run)
    model = run.read("model")
    longer = runs.run_longer(run, 5)
    assert (longer.name, ended(longer)) == ("Run 1 + 5", "finished")
    traces = runs.load_training(longer).traces()
    assert traces["sweep"].max() == 35
    assert_frame_equal(
        traces[traces["sweep"] <= 30].reset_index(drop=True), runs.load_training(run).traces()
    )
    assert run.read("model") == model


def test_two_runs_train_at_once_and_a_third_waits_its_turn(corpus):
    corpus.workspace.jobs.queue.at_once = 2
    first, second = (runs.start_run(corpus, ENDLESS, slow=True) for _ in range(2))
    wait_for_sweep(first, 2)
    wait_for_sweep(second, 2)
    third = runs.start_run(corpus, SHORT)
    assert runs.training_job(third).place == 1
    runs.pause(third)
    assert ended(third) == "paused"
    runs.resume(third)
    first.delete()
    assert ended(third) == "finished"
    assert runs.run_status(second) == "training"


def test_a_failure_is_remembered_across_a_restart(corpus, monkeypatch):
    def refuse(*arguments, **options):
        raise InputError("There is nothing to learn.")

    monkeypatch.setattr(reviews, "Training", refuse)
    run = runs.start_run(corpus, SHORT)
    assert ended(run) == "failed"
    again = Workspace(corpus.workspace.folder).get(run.id)
    assert runs.run_status(again) == "failed"
    assert again.details["error"] == "There is nothing to learn."
