"""Background jobs, which outlive the page that started them.

Long jobs take turns in a `Queue`, so that a busy server keeps answering. They are saved in a
`JobList`, from which a server starts them again.
"""

import json
import logging
import secrets
import threading
import time
from bisect import insort
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from filelock import FileLock, Timeout

from core._errors import InputError
from core._progress import Progress, StoppedError, available_cores
from core.workspace.database import Database

Work = Callable[[Progress, threading.Event], Any]
"""Called with a progress callback and a stop signal. What it returns is the job's result."""

SECONDS_A_TURN = 60.0

_FINISHED_JOBS_KEPT = 64
_SECONDS_BETWEEN_LOOKS_AT_STOP = 0.2

_log = logging.getLogger(__name__)

Task = Callable[..., Any]
"""Called as `task(item, progress, stop, **arguments)`. The arguments must be JSON."""

_T = TypeVar("_T", bound=Task)

_MOST_STARTS = 4
_TASKS: dict[str, Task] = {}


@dataclass(eq=False)
class QueuePlace:
    round: int
    begun: threading.Event = field(default_factory=threading.Event)


class Queue:
    """Turns go in rounds. A person has one in each, however many jobs they start."""

    def __init__(self, at_once: int) -> None:
        self.at_once = at_once
        self._waiting: list[QueuePlace] = []
        self._begun: set[QueuePlace] = set()
        self._round = 0
        self._next_round_of: dict[str | None, int] = {}
        self._lock = threading.Lock()

    def join(self, person: str | None) -> QueuePlace:
        with self._lock:
            turn = QueuePlace(max(self._round, self._next_round_of.get(person, 0)))
            self._next_round_of[person] = turn.round + 1
            insort(self._waiting, turn, key=lambda each: each.round)
            self._begin_turns()
            return turn

    def leave(self, turn: QueuePlace) -> None:
        with self._lock:
            self._begun.discard(turn)
            if turn in self._waiting:
                self._waiting.remove(turn)
            self._begin_turns()

    def place(self, turn: QueuePlace) -> int | None:
        """1 for the next to begin, and None for one that is not waiting."""
        with self._lock:
            return self._waiting.index(turn) + 1 if turn in self._waiting else None

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def _begin_turns(self) -> None:
        while self._waiting and len(self._begun) < self.at_once:
            turn = self._waiting.pop(0)
            self._round = turn.round
            self._begun.add(turn)
            turn.begun.set()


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


def task(tag: str) -> Callable[[_T], _T]:
    """Let `Item.submit` run this function. Workspaces save the tag, so it must never change."""

    def register(function: _T) -> _T:
        _TASKS[tag] = function
        return function

    return register


class ListedJob(NamedTuple):
    number: int
    item: str
    name: str
    task: str
    arguments: Mapping[str, Any]
    person: str | None
    starts: int


class JobList:
    """A server locks a file while it lives, so that another can tell whose jobs were cut off."""

    def __init__(self, database: Database, jobs: Jobs, folder: Path) -> None:
        self._jobs = jobs
        self._database = database
        self._folder = folder
        self._server = secrets.token_hex(8)
        self._alive = FileLock(folder / self._server, thread_local=False)

    def add(
        self, item: str, name: str, function: Task, arguments: Mapping[str, Any], person: str | None
    ) -> ListedJob:
        [tag] = (tag for tag, known in _TASKS.items() if known is function)
        stored = json.dumps(arguments)
        self._alive.acquire()
        [(number,)] = self._database.execute(
            "INSERT INTO jobs (item, name, task, arguments, person, server) "
            "VALUES (?, ?, ?, ?, ?, ?) RETURNING number",
            *(item, name, tag, stored, person, self._server),
        )
        return ListedJob(number, item, name, tag, json.loads(stored), person, 0)

    def start(self, job: ListedJob, item: object) -> Job:
        def work(progress: Progress, stop: threading.Event) -> Any:
            if job.starts >= _MOST_STARTS:
                raise InputError(
                    f"The server stopped {job.starts} times during this work, perhaps for lack of "
                    "memory, so it did not start again by itself."
                )
            self._database.execute(
                "UPDATE jobs SET starts = starts + 1 WHERE number = ?", job.number
            )
            return _TASKS[job.task](item, progress, stop, **job.arguments)

        queueing = {"queue": self._jobs.queue, "person": job.person}
        return self._jobs.start(
            job.item, job.name, work, on_end=partial(self.remove, job), **queueing
        )

    def remove(self, job: ListedJob) -> None:
        self._database.execute("DELETE FROM jobs WHERE number = ?", job.number)

    def take_over(self) -> list[ListedJob]:
        """Make the jobs of servers that have ended this server's own, oldest first."""
        self._alive.acquire()
        rows = []
        with self._database.transaction():
            servers = {name for (name,) in self._database.execute("SELECT server FROM jobs")}
            servers |= {path.name for path in self._folder.iterdir()}
            for server in filter(self._has_ended, servers - {self._server}):
                rows += self._database.execute(
                    "UPDATE jobs SET server = ? WHERE server = ? "
                    "RETURNING number, item, name, task, arguments, person, starts",
                    *(self._server, server),
                )
        jobs = map(ListedJob._make, sorted(rows))
        return [job._replace(arguments=json.loads(str(job.arguments))) for job in jobs]

    def _has_ended(self, server: str) -> bool:
        if not server.isalnum():  # no name of ours, so no file of ours to remove
            return True
        try:
            with FileLock(self._folder / server, timeout=0):
                pass
        except Timeout:
            return False
        (self._folder / server).unlink(missing_ok=True)
        return True
