"""A class presses Train at once: how long each student waits, and how quickly their pages answer.

It uses the sample reviews. Pages are run in the server's process, one student's after another.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Sequence
from itertools import cycle
from unittest.mock import patch

import numpy as np
import streamlit as st
from streamlit.testing.v1 import AppTest

from benchmarks.measure import measure, report
from core import reviews
from core._files import WORKBENCH
from core.workspace import Item, User, runs
from core.workspace.samples import sample_corpus
from pages.common.choices import whole_workspace

_SETTINGS = reviews.Settings(method="dtm", sweeps=100)
_EXTRA_RUNS = 4  # of the first student, who presses Train again and again


def _draw_page(tab: AppTest, run: Item) -> float:
    began = time.perf_counter()
    claims = {"is_logged_in": True, "iss": "class.example", "sub": run.owner, "email": run.owner}
    with patch.object(st, "user", claims):
        tab.query_params["run"] = run.id
        tab.run()
    if tab.exception or tab.error:
        raise RuntimeError(f"The page failed: {[*tab.exception, *tab.error]}")
    return time.perf_counter() - began


def _new_tab() -> AppTest:
    return AppTest.from_file(WORKBENCH / "app.py", default_timeout=600).switch_page(
        "pages/train.py"
    )


def _ended(run: Item, seconds: float | None = 0) -> bool:
    job = runs.training_job(run)
    return job is None or job.wait(seconds)


def _page_times(seconds: Sequence[float]) -> dict[str, object]:
    median, slow = np.percentile(seconds, [50, 95]).tolist()
    return {"page, median s": median, "page, 95% s": slow}


def teach(students: int, queued: bool) -> list[dict[str, object]]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(GISTBENCH_WORKSPACE=folder, GISTBENCH_ALLOW="class.example")
        workspace = whole_workspace()
        if not queued:
            workspace.jobs.queue.at_once = students + _EXTRA_RUNS
        views = [workspace.seen_by(User(f"s{n}@class.example")) for n in range(students)]
        corpora = list(map(sample_corpus, views))

        rehearsal, tab = runs.start_run(corpora[0], _SETTINGS), _new_tab()
        _ended(rehearsal, None)
        idle = [_draw_page(tab, rehearsal) for _ in range(6)][1:]

        began = time.time()
        started = [runs.start_run(each, _SETTINGS) for each in corpora[:1] * _EXTRA_RUNS + corpora]
        firsts = [started[0], *started[_EXTRA_RUNS + 1 :]]
        pages, places = [], 0
        for tab, run in cycle([(_new_tab(), run) for run in reversed(firsts)]):
            pages.append(_draw_page(tab, run))
            places += any("in the queue" in bar.proto.text for bar in tab.get("progress"))
            if all(map(_ended, started)):
                break
        if {runs.run_status(run) for run in started} != {"finished"}:
            raise RuntimeError("A run did not finish.")
        waits = [(run.folder / "model").stat().st_mtime - began for run in firsts]
    first, median, last = np.percentile(waits, [0, 50, 100]).tolist()
    busy = {
        "server": "Queue" if queued else "All at once",
        **_page_times(pages),
        "pages with a place": f"{places} of {len(pages)}",
        "first model s": first,
        "median s": median,
        "everyone has one s": last,
    }
    return [{"server": "Idle", **_page_times(idle)}, busy]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used")
    parser.add_argument("--students", type=int, default=30)
    students = parser.parse_args().students
    both = [measure(teach, students, queued) for queued in (True, False)]
    rows = [both[0].result[0], *(run.result[1] | {"peak MB": run.megabytes} for run in both)]
    report(f"{students} students press Train at once", rows)


if __name__ == "__main__":
    main()
