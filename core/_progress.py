"""How long calls report their progress."""

import sys
import time
from collections.abc import Callable
from html import escape
from typing import Any

Progress = Callable[[str, int, int | None], None]
"""Called with the task in plain words, the steps done, and the steps in all where known."""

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
