import signal
import threading

import pytest

from core._progress import StoppedError, stop_on_interrupt, stoppable
from core.workspace import Job


def test_a_report_after_the_stop_ends_the_work():
    stop, seen = threading.Event(), []
    report = stoppable(lambda task, done, total: seen.append(done), stop)
    report("Counting", 1, 2)
    stop.set()
    with pytest.raises(StoppedError):
        report("Counting", 2, 2)
    assert seen == [1]


def test_the_first_interrupt_asks_and_the_second_insists_however_nested():
    with stop_on_interrupt() as stop, stop_on_interrupt(stop):
        signal.raise_signal(signal.SIGINT)
        assert stop.is_set()
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


def test_a_stopped_job_has_no_error():
    def work(progress, stop):
        stop.wait()
        stoppable(progress, stop)("Counting", 1, 2)

    job = Job(work)
    job.stop()
    assert job.wait(10)
    assert (job.error, job.result, job.stopped) == (None, None, True)
