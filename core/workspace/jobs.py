"""Work on a thread of its own, which outlives the page that started it."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any

from core._errors import InputError
from core._progress import Progress, StoppedError
from core._threads import available_cores
from core.workspace.turns import Queue

Work = Callable[[Progress, threading.Event], Any]
"""Called with a progress callback and a stop signal. What it returns is the job's result."""

SECONDS_A_TURN = 60.0

_FINISHED_JOBS_KEPT = 64
_SECONDS_BETWEEN_LOOKS_AT_STOP = 0.2

_log = logging.getLogger(__name__)


class Job:
    """Any thread may read `task`, `done`, `total`, and at the end `result` or `error`.

    With a `queue` it waits for `person`'s turn, and after a long turn it lets others have theirs.
    `on_end` is called however it ends, unless the server's own end cut it off.
    """

    def __init__(
        self,
        work: Work,
        queue: Queue | None = None,
        person: str | None = None,
        on_end: Callable[[], object] = lambda: None,
    ) -> None:
        self.done = 0
        self.total: int | None = None
        self.result: Any = None
        self.error: str | None = None
        self._task = "Starting"
        self._queue, self._person = queue or Queue(1), person
        self._turn = self._queue.join(person)
        self._turn_began = 0.0
        self._stop = threading.Event()
        self._ended = threading.Event()
        self._thread = threading.Thread(
            target=self._run, args=(work, on_end), name="gistbench-job", daemon=True
        )
        self._thread.start()

    @property
    def place(self) -> int | None:
        """In the queue, where 1 is next. None while it does not wait."""
        return self._queue.place(self._turn)

    @property
    def task(self) -> str:
        return f"Waiting, at place {place} in the queue" if (place := self.place) else self._task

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
        self._task, self.done, self.total = task, done, total
        is_over = time.monotonic() - self._turn_began >= SECONDS_A_TURN
        # A download holds locks that the next job may need, so it must not wait for that job.
        may_wait = threading.current_thread() is self._thread and not task.startswith("Download")
        if is_over and may_wait and self._queue.waiting:
            last, self._turn = self._turn, self._queue.join(self._person)
            self._queue.leave(last)
            self._wait_for_turn()

    def _wait_for_turn(self) -> bool:
        """False if it was stopped first."""
        while not self._turn.begun.wait(_SECONDS_BETWEEN_LOOKS_AT_STOP):
            if self.stopped:
                self._queue.leave(self._turn)
                return False
        self._turn_began = time.monotonic()
        return True

    def _run(self, work: Work, on_end: Callable[[], object]) -> None:
        is_cut_off = False
        try:
            if self._wait_for_turn():
                self.result = work(self._report, self._stop)
        except StoppedError:
            pass
        except InputError as error:
            self.error = str(error)
        except MemoryError:
            self.error = "The server ran out of memory. Try a smaller input."
        except Exception as error:
            # Ctrl-C closes the thread pools under a job. That is no fault, and it can go on later.
            is_cut_off = str(error).startswith("cannot schedule new futures after")
            if not is_cut_off:
                _log.exception("A background job failed")
            self.error = f"Gistbench failed with {type(error).__name__}. The server's log has more."
        finally:
            try:
                if not is_cut_off:
                    on_end()
            finally:
                self._queue.leave(self._turn)
                self._ended.set()


class Jobs:
    """The jobs of this process, by the id of their item and their name."""

    def __init__(self) -> None:
        self.queue = Queue(max(2, available_cores()))
        self._jobs: dict[tuple[str, Hashable], Job] = {}
        self._lock = threading.Lock()

    def start(self, item: str, name: Hashable, work: Work, **queueing: Any) -> Job:
        with self._lock:
            job = self._jobs.pop((item, name), None)
            if job is None or not job.running:
                job = Job(work, **queueing)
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
