"""Work on a thread of its own, which outlives the page that started it."""

import logging
import threading
from collections.abc import Callable, Hashable
from typing import Any

from core._errors import InputError
from core._progress import Progress, StoppedError

Work = Callable[[Progress, threading.Event], Any]
"""Called with a progress callback and a stop signal. What it returns is the job's result."""

_FINISHED_JOBS_KEPT = 64

_log = logging.getLogger(__name__)


class Job:
    """Any thread may read `task`, `done`, `total`, and at the end `result` or `error`."""

    def __init__(self, work: Work) -> None:
        self.task = "Starting"
        self.done = 0
        self.total: int | None = None
        self.result: Any = None
        self.error: str | None = None
        self._stop = threading.Event()
        self._ended = threading.Event()
        threading.Thread(target=self._run, args=(work,), name="gistbench-job", daemon=True).start()

    @property
    def running(self) -> bool:
        return not self._ended.is_set()

    @property
    def stopped(self) -> bool:
        """Whether someone asked it to stop. It runs on until its work notices."""
        return self._stop.is_set()

    def stop(self) -> None:
        self._stop.set()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait for the end, and say whether it came."""
        return self._ended.wait(seconds)

    def _report(self, task: str, done: int, total: int | None) -> None:
        self.task, self.done, self.total = task, done, total

    def _run(self, work: Work) -> None:
        try:
            self.result = work(self._report, self._stop)
        except StoppedError:
            pass
        except InputError as error:
            self.error = str(error)
        except MemoryError:
            self.error = "The server ran out of memory. Try a smaller input."
        except Exception as error:
            # Ctrl-C closes the thread pools under a job. That is no fault, and its run can resume.
            if not str(error).startswith("cannot schedule new futures after"):
                _log.exception("A background job failed")
            self.error = f"Gistbench failed with {type(error).__name__}. The server's log has more."
        finally:
            self._ended.set()


class Jobs:
    """The jobs of this process, by the id of their item and their name."""

    def __init__(self) -> None:
        self._jobs: dict[tuple[str, Hashable], Job] = {}
        self._lock = threading.Lock()

    def start(self, item: str, name: Hashable, work: Work) -> Job:
        with self._lock:
            job = self._jobs.pop((item, name), None)
            if job is None or not job.running:
                job = Job(work)
            self._jobs[item, name] = job
            finished = [key for key, other in self._jobs.items() if not other.running]
            for key in finished[:-_FINISHED_JOBS_KEPT]:
                del self._jobs[key]
            return job

    def find(self, item: str, name: Hashable) -> Job | None:
        with self._lock:
            return self._jobs.get((item, name))

    def running(self) -> list[Job]:
        with self._lock:
            return [job for job in self._jobs.values() if job.running]

    def abandon(self, item: str) -> None:
        """Stop the item's jobs and forget them."""
        with self._lock:
            for key in [key for key in self._jobs if key[0] == item]:
                self._jobs.pop(key).stop()
