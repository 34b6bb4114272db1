"""How long calls report their progress, how they stop, and how many cores they may use.

One `threading.Event` asks a call to stop, whether a button or Ctrl-C sets it. A call that can keep
what it has done looks at the event. Any other ends in `StoppedError`, at its next report.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

Progress = Callable[[str, int, int | None], None]
"""Called with the task in plain words, the steps done, and the steps in all where known."""

interrupted = threading.Event()
"""Set once Ctrl-C has asked a call to stop, by which the command line knows a partial result."""

_SECONDS_BETWEEN_REDRAWS = 0.2


def silent(task: str, done: int, total: int | None) -> None:
    """Report nothing."""


def resolve_progress(progress: Progress | None) -> Progress:
    """The caller's callback. With none, a notebook gets a bar and a script gets silence."""
    if progress is not None:
        return progress
    ipython = sys.modules.get("IPython")
    in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
    return _NotebookBar() if in_notebook else silent


class StoppedError(Exception):
    """The work was asked to stop. That is no fault of the input or of the program."""


def stoppable(progress: Progress, stop: threading.Event) -> Progress:
    """`progress`, which raises `StoppedError` once `stop` is set."""

    def report(task: str, done: int, total: int | None) -> None:
        if stop.is_set():
            raise StoppedError
        progress(task, done, total)

    return report


@contextmanager
def stop_on_interrupt(stop: threading.Event | None = None) -> Iterator[threading.Event]:
    """In the block, the first Ctrl-C sets `stop`, or a new event. A second interrupts as usual."""
    event = stop or threading.Event()
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield event
        return

    def ask_to_stop(*details: Any) -> None:
        if event.is_set():
            usual(*details)
        event.set()
        interrupted.set()

    signal.signal(signal.SIGINT, ask_to_stop)
    try:
        yield event
    finally:
        signal.signal(signal.SIGINT, usual)


class _NotebookBar:
    """Plain HTML, so that it needs no widget extension. A quick call draws nothing."""

    def __init__(self) -> None:
        self._handle: Any = None
        self._drawn_at = time.monotonic()

    def __call__(self, task: str, done: int, total: int | None) -> None:
        finishes_bar = done == total and self._handle is not None
        if time.monotonic() - self._drawn_at < _SECONDS_BETWEEN_REDRAWS and not finishes_bar:
            return
        self._drawn_at = time.monotonic()
        extent = f'value="{done}" max="{total}"' if total else ""
        bar = {"text/html": f"<progress {extent}></progress> {escape(task)}", "text/plain": task}
        if self._handle is None:
            self._handle = sys.modules["IPython.display"].display(bar, raw=True, display_id=True)
        else:
            self._handle.update(bar, raw=True)


def available_cores() -> int:
    # A container often allows fewer cores than the machine has.
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
