"""The averaged incremental perceptron for the global step (4.3.2, step two)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.toc._search.beam import Choices, Numbers, Tables, best_choices, learn_tree
from core.toc._search.lattice import Lattice
from core.toc._search.scoring import REPEATS_SIBLING, Features
from core.toc._training_task import CurvePoint, TrainingTask

_EVERY_POINT_UNTIL = 10  # after which the learning curve has every tenth


def learn_weights(
    examples: Sequence[tuple[Lattice, Sequence[int]]],
    task: TrainingTask,
    part: str,
    iterations: int,
) -> dict[str, float]:
    """Learn from lattices, each with the place of every section's target among its candidates.

    Each chapter is one training tree, unless it offers no choice. `part` labels the learning curve.
    """
    names = _feature_names([lattice for lattice, _ in examples])

    def lay_out(features: Features, shape: tuple[int, ...]) -> NDArray[Any]:
        columns = np.zeros((*shape, len(names)))
        for name, values in features.items():
            columns[..., names[name]] = values
        return columns

    books = [
        (lattice.tables(lay_out, len(names)), np.array(targets, dtype=np.int16))
        for lattice, targets in examples
    ]
    trees = [
        (tables, targets, start, end)
        for (lattice, _), (tables, targets) in zip(examples, books, strict=True)
        for start, end in pairwise([*lattice.sections[0].children, len(lattice.sections)])
        if tables.sizes[start:end].max() > 1
    ]
    weights, total, seen = np.zeros(len(names) + 1), np.zeros(len(names) + 1), 0
    random = np.random.default_rng(task.seed)
    for iteration in range(1, iterations + 1 if trees else 0):
        for tree in random.permutation(len(trees)):
            tables, wanted, start, end = trees[tree]
            learn_tree(tables, weights, wanted, start, end)
            total += weights
            seen += 1
        if iteration <= _EVERY_POINT_UNTIL or iteration % _EVERY_POINT_UNTIL == 0:
            share = _accuracy(books, total)
            task.watch(CurvePoint(part, iteration, "share of targets chosen", share))
        task.progress(f"Training the {part}", iteration, iterations)
        if task.stop.is_set():
            break
    return dict(zip([*names, REPEATS_SIBLING], (total / max(seen, 1)).tolist(), strict=True))


def _accuracy(books: Sequence[tuple[Tables, Choices]], weights: Numbers) -> float:
    hits = [(best_choices(tables, weights) == wanted)[tables.sizes > 1] for tables, wanted in books]
    return float(np.concatenate(hits).mean())


def _feature_names(lattices: Sequence[Lattice]) -> dict[str, int]:
    names: set[str] = set()
    for lattice in lattices:
        for section in range(len(lattice.sections)):
            names.update(lattice.own(section), *(found for _, found in lattice.links(section)))
    return {name: column for column, name in enumerate(sorted(names))}
