import threading
from itertools import product

import numpy as np
import pytest

from core._progress import silent
from core.toc import Node
from core.toc._document.analysis import analyse
from core.toc._methods.base import Book, TrainingTask
from core.toc._methods.thesis.global_model import Hierarchy, learn_weights, nearest_candidates
from core.toc._search import REPEATS_PARENT, REPEATS_SIBLING, Candidate, Lattice

CHAPTER = analyse(Node(children=(Node(children=(Node(), Node())),)))
TITLES = ["Hash tables", "Hash function", "Address table", "Open addressing", "Hash table"]
LESSON = TrainingTask([], (), 0, None, silent, lambda point: None, threading.Event())


def offered(*sections):
    return [[], *([Candidate(title) for title in titles] for titles in sections)]


def features(lattice, section, choices):
    reasons = lattice.explain(section, choices[section], choices)
    return {reason.feature: reason.value for reason in reasons}


def test_the_features_of_table_4_1_and_the_slides():
    candidates = offered(["Merge sort"], ["Merge sort algorithm", "Merge sorts"], ["Merge sorts"])
    lattice = Lattice(CHAPTER.sections, candidates, Hierarchy({}))
    assert features(lattice, 2, [0, 0, 0, 0]) == {
        "local rank 1": 1,
        "words shared with the parent": pytest.approx(2 / 3),
        "same first word as the parent": 1,
    }
    repeated = features(lattice, 3, [0, 0, 1, 0])
    assert {REPEATS_PARENT, REPEATS_SIBLING, "same head as the previous sibling"} < set(repeated)
    assert "local rank 2" in features(lattice, 2, [0, 0, 1, 0])


def test_the_head_is_not_always_the_last_word():
    titles = [Candidate("Cost analysis of heaps")], [Candidate("Analysis of trees")]
    found = Hierarchy({}).link("previous sibling", *titles)
    assert found["same head as the previous sibling"] == 1
    assert found["same last word as the previous sibling"] == 0


@pytest.mark.parametrize("seed", range(10))
def test_the_search_finds_the_best_table(seed):
    random = np.random.default_rng(seed)
    candidates = offered(*(random.choice(TITLES, 3, replace=False) for _ in range(3)))
    weights = {}
    lattice = Lattice(CHAPTER.sections, candidates, Hierarchy(weights))
    tables = {
        choices: [pair for s in (1, 2, 3) for pair in features(lattice, s, choices).items()]
        for choices in product([0], *[range(3)] * 3)
    }
    weights |= {name: random.normal() for pairs in tables.values() for name, _ in pairs}
    scores = {c: sum(weights[name] * value for name, value in tables[c]) for c in tables}
    assert scores[tuple(lattice.search())] == pytest.approx(max(scores.values()), abs=1e-5)


def test_targets_are_nearest_in_content_words_and_avoid_repeats_on_a_tie():
    candidates = offered(
        ["Of the trees", "The keys of a table", "Table of open keys"],
        ["The keys of a table", "Open addressing"],
        ["Open addressing", "Linear probing"],
    )
    book = Book(CHAPTER, ("", "Keys in tables and the table", "Analysis", "Open questions"))
    assert nearest_candidates(book, candidates) == [0, 1, 1, 0]


def test_learns_to_prefer_the_best_rank_unless_it_repeats():
    def lattice(weights, *firsts):
        spares = [
            [f"{first}{section}{rank}" for rank in range(4)] for section, first in enumerate(firsts)
        ]
        candidates = offered(*([first, *more] for first, more in zip(firsts, spares, strict=True)))
        return Lattice(CHAPTER.sections, candidates, Hierarchy(weights))

    examples = [
        (lattice({}, "Hashing", "Chaining", "Probing"), [0, 0, 0, 0]),
        (lattice({}, "Hashing", "Chaining", "Chaining"), [0, 0, 0, 1]),
        (lattice({}, "Hashing", "Hashing", "Probing"), [0, 0, 1, 0]),
    ]
    weights = learn_weights(examples, LESSON, "global model", 20)
    assert lattice(weights, "Sorting", "Heaps", "Merging").search() == [0, 0, 0, 0]
    assert sorted(lattice(weights, "Sorting", "Heaps", "Heaps").search()) == [0, 0, 0, 1]
    assert sorted(lattice(weights, "Sorting", "Sorting", "Heaps").search()) == [0, 0, 0, 1]
