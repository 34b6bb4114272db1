"""How well properties are found and named, beside a constant answer and off-the-shelf pipelines.

A peer has our encoder, as many clusters a side as the first of our methods found, and the best of
several thresholds, chosen on the scored labels.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measure import report
from benchmarks.reviews import peers
from benchmarks.reviews.findings import Side, findings_of
from benchmarks.reviews.grouping import GROUPINGS
from benchmarks.reviews.tasks import Complaints, Figures, Lists, Opinions, Task
from benchmarks.reviews.vectors import embedding_each_text_once
from core import reviews

OURS: dict[str, dict[str, Any]] = {
    "default": {},
    "0-sweeps": {"sweeps": 0},
    "no-embeddings": {"embeddings": False},
    "phrases": {"method": "phrases"},
    "dtm": {"method": "dtm"},
}
METHODS = (*OURS, "constant", *GROUPINGS)


def find_tasks(data: Path) -> dict[str, Callable[[], Task]]:
    """By names such as reviews/hotels, opinions/courses and complaints/rides."""
    kinds: list[tuple[Callable[[Path], Task], list[Path]]] = [
        (Lists, [table.parent for table in data.glob("reviews/*/phrases.tsv")]),
        (Opinions, list(data.glob("opinions/*.jsonl"))),
        (Complaints, [themes.parent for themes in data.glob("complaints/*/themes.json")]),
    ]
    return {
        f"{path.parent.name}/{path.stem}": partial(kind, path)
        for kind, paths in kinds
        for path in sorted(paths)
    }


def compare(task: Task, methods: Sequence[str], data: Path, clusters: int) -> Iterator[Figures]:
    """The figures of each method in turn. Peers take `clusters` a side if none of ours has run."""
    ours: Counter[Side] = Counter()
    for method in methods:
        if method in OURS:
            found = findings_of(reviews.fit(task.corpus, **OURS[method]), task.texts)
            sides = Counter(cluster.side for cluster in found.clusters.values())
            ours = ours or sides
            yield {"clusters": sum(sides[side] for side in task.sides), **task.score(found)}
        elif method == "constant":
            yield task.constant()
        else:
            yield _peer(task, method, {side: ours[side] or clusters for side in task.sides}, data)


def _peer(task: Task, method: str, allowed: Mapping[Side, int], data: Path) -> Figures:
    grouping, corpus = GROUPINGS[method], task.corpus
    if isinstance(task, Lists):
        attempts = peers.from_lists(grouping, corpus, task.texts, allowed)
    else:
        # A whole review has one side only where a rating or the user gives it.
        units = [peers.CLAUSE, *[peers.WHOLE_REVIEW] * isinstance(task, Complaints)]
        attempts = (
            found
            for unit in units
            for found in peers.from_text(grouping, corpus, allowed, unit, task.language, data)
        )
    scored = ({"clusters": len(found.clusters), **task.score(found)} for found in attempts)
    return max(scored, key=lambda figures: figures.get(task.chief_figure, 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with reviews/, opinions/ and complaints/")
    parser.add_argument("--sets", nargs="+", default=[""], help="such as opinions, or rides")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--clusters", type=int, default=30, help="a side, for peers run alone")
    asked = parser.parse_args()
    tasks = find_tasks(asked.data)
    names = [name for name in tasks if any(part in name for part in asked.sets)]
    if not names:
        parser.error(f"no such set in {asked.data}, which has: {', '.join(tasks) or 'none'}")
    methods = [method for method in METHODS if method in asked.methods]
    with embedding_each_text_once():
        for name in names:
            rows = compare(tasks[name](), methods, asked.data, asked.clusters)
            report(name, [{"method": m, **row} for m, row in zip(methods, rows, strict=True)])


if __name__ == "__main__":
    main()
