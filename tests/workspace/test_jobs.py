import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from core import InputError
from core.workspace.jobs import Job, Jobs

PATIENCE = 60


def test_a_job_reports_stops_and_keeps_its_result():
    reported = threading.Event()

    def work(progress, stop):
        progress("Counting", 3, 10)
        reported.set()
        stop.wait()
        return "three"

    job = Job(work)
    assert reported.wait(PATIENCE)
    assert (job.running, job.task, job.done, job.total) == (True, "Counting", 3, 10)
    job.stop()
    assert job.wait(PATIENCE)
    assert (job.running, job.stopped, job.result, job.error) == (False, True, "three", None)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (InputError("a.csv is empty."), "a.csv is empty."),
        (MemoryError(), "ran out of memory"),
        (KeyError("x"), "failed with KeyError"),
    ],
)
def test_a_failure_becomes_a_message(error, message):
    def work(progress, stop):
        raise error

    job = Job(work)
    assert job.wait(PATIENCE)
    assert message in job.error


def test_a_running_job_is_not_started_twice():
    jobs = Jobs()
    first = jobs.start("item", "name", lambda progress, stop: stop.wait())
    assert jobs.start("item", "name", lambda progress, stop: None) is first
    first.stop()
    assert first.wait(PATIENCE)
    second = jobs.start("item", "name", lambda progress, stop: None)
    assert jobs.find("item", "name") is second is not first


def test_old_results_are_let_go_but_never_a_running_job():
    jobs = Jobs()
    running = jobs.start("item", "long", lambda progress, stop: stop.wait())
    for number in range(100):
        jobs.start("item", number, lambda progress, stop: None).wait()
    assert jobs.find("item", 0) is None
    assert jobs.find("item", 99) is not None
    assert jobs.running() == [running]
    running.stop()


def test_a_job_that_the_servers_end_cuts_off_logs_no_traceback(caplog):
    pool = ThreadPoolExecutor()
    pool.shutdown()
    job = Job(lambda progress, stop: pool.submit(print))
    assert job.wait(60)
    assert (bool(job.error), caplog.text) == (True, "")
