"""How well findings are found and named, beside a constant answer and off-the-shelf pipelines.

`quick` is the default's fit, read by the quick reader, and `offline` is fitted without the encoder.
A peer has the default's clauses, vectors and kinds, as many clusters a side, and the best of
several thresholds, chosen on the scored labels.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import pandas as pd

from benchmarks.measure import report
from benchmarks.reviews.findings import Findings, as_reported, findings_of
from benchmarks.reviews.grouping import GROUPINGS
from benchmarks.reviews.peers import Peer
from benchmarks.reviews.tasks import Exports, Figures, Lists, Opinions, Task
from core import reviews

METHODS = ("default", "quick", "offline", "dtm", *GROUPINGS, "constant")


def find_tasks(data: Path) -> dict[str, Callable[[], Task]]:
    """By names such as findings/rides, opinions/courses and reviews/hotels."""
    kinds: dict[str, tuple[Callable[[Path], Task], list[Path]]] = {
        "findings": (Exports, [file.parent for file in data.glob("complaints/*/findings.json")]),
        "opinions": (Opinions, list(data.glob("opinions/*.jsonl"))),
        "reviews": (Lists, [file.parent for file in data.glob("reviews/*/phrases.tsv")]),
    }
    return {
        f"{name}/{path.stem}": partial(kind, path)
        for name, (kind, paths) in kinds.items()
        for path in sorted(paths)
    }


def compare(task: Task, methods: Sequence[str]) -> Iterator[Figures]:
    """The figures of each method in turn. The default is fitted once, if any of them needs it."""

    @cache
    def default() -> reviews.Model:
        model = reviews.fit(task.corpus)
        if not model.embeddings:
            raise SystemExit(" ".join(["The default needs its encoder.", *model.warnings]))
        return model

    ours: dict[str, Callable[[], reviews.Model]] = {
        "default": default,
        "quick": lambda: default().without_embeddings(),
        "offline": lambda: reviews.fit(task.corpus, embeddings=False),
        "dtm": lambda: reviews.fit(task.corpus, method="dtm"),
    }
    read = as_reported if isinstance(task, Exports) else findings_of
    for method in methods:
        if method in ours:
            yield _figures(task, read(ours[method](), task.texts))
        elif method in GROUPINGS:
            yield best_of(task, Peer(GROUPINGS[method], default()))
        else:
            yield task.constant()


def best_of(task: Task, peer: Peer) -> Figures:
    attempts = peer.from_lists if isinstance(task, Lists) else peer.from_text
    scored = (_figures(task, found) for found in attempts(task.corpus, task.texts))
    return max(scored, key=lambda figures: sum(figures.get(f, 0) for f in task.chief_figures))


def _figures(task: Task, found: Findings) -> Figures:
    return {"clusters": len(found.clusters), **task.score(found)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with reviews/, opinions/ and complaints/")
    parser.add_argument("--sets", nargs="+", default=[""], help="such as findings, or rides")
    parser.add_argument(
        "--methods", nargs="+", choices=METHODS, help="if not given, all, and dtm only on reviews/"
    )
    asked = parser.parse_args()
    tasks = find_tasks(asked.data)
    names = [name for name in tasks if any(part in name for part in asked.sets)]
    if not names:
        parser.error(f"no such set in {asked.data}, which has: {', '.join(tasks) or 'none'}")
    exports = []
    for name in names:
        task = tasks[name]()
        # The thesis's model is one of listed phrases.
        methods = asked.methods or [m for m in METHODS if m != "dtm" or isinstance(task, Lists)]
        rows = [{"method": m, **f} for m, f in zip(methods, compare(task, methods), strict=True)]
        report(name, rows)
        exports += [pd.DataFrame(rows)] * isinstance(task, Exports)
    if len(exports) > 1:
        means = pd.concat(exports).drop(columns="clusters", errors="ignore")
        means = means.groupby("method", sort=False).mean().reset_index()
        report(f"findings, the mean of {len(exports)} sets", means.to_dict("records"))


if __name__ == "__main__":
    main()
