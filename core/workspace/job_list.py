"""The saved list of unfinished long jobs, from which a server starts them again."""

import json
import secrets
import threading
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from filelock import FileLock, Timeout

from core._errors import InputError
from core._progress import Progress
from core.workspace.database import Database
from core.workspace.jobs import Job, Jobs

Task = Callable[..., Any]
"""Called as `task(item, progress, stop, **arguments)`. The arguments must be JSON."""

_T = TypeVar("_T", bound=Task)

_MOST_STARTS = 4
_TASKS: dict[str, Task] = {}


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
