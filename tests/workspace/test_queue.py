import shutil
import subprocess
import sys
import threading

import pytest

from core import reviews, samples
from core._files import WORKBENCH
from core.workspace import User, Workspace, evaluations, jobs, runs, task
from core.workspace.corpora import add_corpus
from core.workspace.documents import train_title_model
from core.workspace.jobs import Job, Queue
from core.workspace.restart import restart_jobs
from core.workspace.samples import sample_document

PATIENCE = 60


def wait_to_be_stopped(progress, stop):
    stop.wait()


@task("a test's note")
def leave_note(item, progress, stop, text, waits=False):
    if waits:
        stop.wait()
    item.append("notes", text)


def test_a_person_with_many_jobs_does_not_keep_the_others_waiting():
    queue = Queue(at_once=1)
    first, second, third = (queue.join("ann") for _ in range(3))
    bo, cy, bo_again = (queue.join(person) for person in ("bo", "cy", "bo"))
    order = [first, bo, cy, second, bo_again, third]
    assert [queue.place(turn) for turn in order] == [None, 1, 2, 3, 4, 5]
    for turn in order.copy():
        assert [each for each in order if each.begun.is_set()] == [turn]
        queue.leave(order.pop(0))


def test_a_waiting_job_shows_its_place_and_can_give_it_up():
    queue = Queue(at_once=1)
    running = Job(wait_to_be_stopped, queue)
    second, third = (Job(lambda progress, stop: "ran", queue) for _ in range(2))
    assert third.task == "Waiting, at place 2 in the queue"
    second.stop()
    assert second.wait(PATIENCE)
    assert (second.result, third.place) == (None, 1)
    running.stop()
    assert third.wait(PATIENCE)
    assert third.result == "ran"


def test_a_long_job_lets_a_short_one_through_and_goes_on(monkeypatch):
    monkeypatch.setattr(jobs, "SECONDS_A_TURN", 0)
    queue, short_ran = Queue(at_once=1), threading.Event()

    def long_work(progress, stop):
        while not (short_ran.is_set() or stop.wait(0.01)):
            progress("Counting", 0, None)
        return "done"

    long = Job(long_work, queue, "ann")
    Job(lambda progress, stop: short_ran.set(), queue, "bo")
    assert long.wait(PATIENCE)
    assert long.result == "done"


def test_a_download_keeps_its_turn_as_the_next_job_may_need_the_same_file(monkeypatch):
    monkeypatch.setattr(jobs, "SECONDS_A_TURN", 0)
    queue, others = Queue(at_once=1), []

    def download(progress, stop):
        others.append(Job(lambda progress, stop: None, queue, "bo"))
        progress("Downloading the embedding model", 1, 2)
        return others[0].place

    job = Job(download, queue, "ann")
    assert job.wait(PATIENCE)
    assert job.result == 1


@pytest.fixture
def cut_off(tmp_path, monkeypatch):
    """The workspace of a server that was killed while Ann's job waited."""
    monkeypatch.setenv("GISTBENCH_ALLOW", "uni.example")
    script = (
        "import os, sys\n"
        "from core.workspace import User, Workspace, task\n"
        "workspace = Workspace(sys.argv[1]).seen_by(User('ann@uni.example'))\n"
        "workspace.jobs.queue.at_once = 0\n"
        "workspace.add('corpus', 'a').submit('job', task(\"a test's note\")(print), text='hello')\n"
        "os._exit(9)\n"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path], cwd=WORKBENCH).returncode == 9
    return Workspace(tmp_path)


def restarted(workspace):
    restart_jobs(workspace)
    [item] = workspace.items("corpus")
    if job := item.job("job"):
        assert job.wait(PATIENCE)
    assert workspace.database.execute("SELECT * FROM jobs") == []
    return job, [(record.author, record.data) for record in item.records("notes")]


def test_a_job_outlives_its_server_and_acts_for_the_same_person(cut_off):
    assert restarted(cut_off)[1] == [("ann@uni.example", "hello")]


def test_it_does_not_for_someone_who_may_no_longer_enter(cut_off, monkeypatch):
    monkeypatch.setenv("GISTBENCH_ALLOW", "bo@uni.example")
    assert restarted(cut_off) == (None, [])


def test_a_job_that_keeps_bringing_the_server_down_ends_in_a_message(cut_off):
    cut_off.database.execute("UPDATE jobs SET starts = 9")
    job, notes = restarted(cut_off)
    assert ("stopped 9 times" in job.error, notes) == (True, [])


def test_a_second_server_leaves_the_jobs_of_a_living_one_alone(tmp_path):
    item = Workspace(tmp_path).seen_by(User("ann@uni.example")).add("corpus", "a")
    job = item.submit("job", leave_note, text="once", waits=True)
    assert item.submit("job", leave_note, text="twice") is job
    second = Workspace(tmp_path)
    restart_jobs(second)
    assert second.get(item.id).job("job") is None
    job.stop()
    assert job.wait(PATIENCE)
    assert [record.data for record in item.records("notes")] == ["once"]


def test_runs_evaluations_and_title_training_all_go_on_after_a_restart(tmp_path):
    before = Workspace(tmp_path / "before")
    before.jobs.queue.at_once = 0
    corpus = add_corpus(before, samples.restaurants().split(shares=(0.2, 0.8))[0])
    run = runs.start_run(corpus, reviews.Settings.preset("quick", method="dtm", clusters=6))
    evaluations.start_evaluation(corpus, evaluations.EvaluationRequest(["dtm"], "none", clusters=6))
    book = sample_document(before, "book")
    book.submit("t", train_title_model, books=[book.id], method="fg", name="Mine", training="t")

    after = Workspace(shutil.copytree(before.folder, tmp_path / "after"))
    for job in before.jobs.running():
        job.stop()
    restart_jobs(after)
    for job in after.jobs.running():
        assert (job.wait(5 * PATIENCE), job.error) == (True, None)
    assert runs.run_status(after.get(run.id)) == "finished"
    assert evaluations.load_evaluation(after.get(corpus.id)).request.methods == ["dtm"]
    assert [model.name for model in after.items("title_model")] == ["Mine"]
