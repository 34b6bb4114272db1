"""Sharing one chain's loops among ordinary threads."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass

_LEAST_WORK = 20_000  # tokens or table cells; with fewer, waking a thread costs more than it saves


@dataclass(frozen=True)
class Workers:
    """The calling thread, and `count - 1` of a pool's."""

    count: int = 1
    pool: Executor | None = None

    def parts_for(self, work: int) -> int:
        return max(1, min(self.count, work // _LEAST_WORK))

    def run(self, job: Callable[[int], None], parts: int) -> None:
        """Call `job` with each part's number, and wait for them all."""
        others = [self.pool.submit(job, part) for part in range(1, parts)] if self.pool else []
        job(0)
        for other in others:
            other.result()

    def share_rows(self, kernel: Callable[..., None], rows: int, work: int, *rest: object) -> None:
        """Call `kernel(first, last, *rest)` on equal ranges of rows."""
        parts = self.parts_for(work)
        self.run(
            lambda part: kernel(rows * part // parts, rows * (part + 1) // parts, *rest), parts
        )
