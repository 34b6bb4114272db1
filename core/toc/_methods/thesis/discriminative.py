"""The local model of `hd` and `fd`: linear, and trained by the averaged perceptron (4.3.2)."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.toc._document.analysis import LONGEST_TITLE, Ids
from core.toc._methods.thesis.growing import Scores, WordSearch
from core.toc._methods.thesis.selection import LOCAL_FEATURES, centred, selection_features
from core.toc._methods.thesis.text import Text
from core.toc._methods.thesis.word_beam import CONTEXT_FEATURES, Numbers, learn_title
from core.toc._rouge import rouge_1
from core.toc._search.scoring import Reason
from core.toc._training_task import CurvePoint, TrainingTask

_ITERATIONS = 50
_PART = "local model"
_TITLES_WATCHED = 100
_EVERY_POINT_UNTIL = 5  # after which ROUGE is measured on every fifth pass


@dataclass(frozen=True)
class Discriminative:
    weights: Mapping[str, float]

    def scorer(self, text: Text) -> Callable[[int], Scores]:
        weights = np.array([self.weights.get(name, 0.0) for name in LOCAL_FEATURES], dtype=float)
        return partial(_score, text, weights)


class _Example(NamedTuple):
    search: WordSearch
    section: int
    title: str
    words: Ids

    def update(self, weights: Numbers) -> int:
        text, section = self.search.text, self.section
        features = selection_features(text)[section]
        return learn_title(
            self.search.language, text.segments[section], features, self.words, weights
        )

    def rouge(self, weights: Numbers) -> float:
        text = self.search.text
        beams = self.search.beams(
            self.section, _score(text, weights, self.section), len(self.words)
        )
        return rouge_1(text.spell(beams[-1].titles[0]), self.title) if beams else 0.0


def train_discriminative(growers: Sequence[WordSearch], task: TrainingTask) -> Discriminative:
    examples = [
        _Example(search, section, title, search.text.encode(title)[:LONGEST_TITLE])
        for search, book in zip(growers, task.books, strict=True)
        for section, title in enumerate(book.titles)
        if title
    ]
    watched = examples[:: -(-len(examples) // _TITLES_WATCHED)]
    weights, total = np.zeros(len(LOCAL_FEATURES)), np.zeros(len(LOCAL_FEATURES))
    iterations, random = task.iterations or _ITERATIONS, np.random.default_rng(task.seed)

    def watch_rouge(iteration: int, weights: Numbers) -> None:
        rouge = float(np.mean([example.rouge(weights) for example in watched]))
        task.watch(CurvePoint(_PART, iteration, "ROUGE-1 on training titles", rouge))

    watch_rouge(0, weights)
    for iteration in range(1, iterations + 1):
        updates = 0
        for example in random.permutation(len(examples)):
            updates += examples[example].update(weights)
            total += weights
        averaged = total / (iteration * len(examples))
        if iteration <= _EVERY_POINT_UNTIL or iteration % _EVERY_POINT_UNTIL == 0:
            watch_rouge(iteration, averaged)
        task.watch(CurvePoint(_PART, iteration, "updates per title", updates / len(examples)))
        task.progress(f"Training the {_PART}", iteration, iterations)
        if task.stop.is_set():
            break
    words = np.concatenate(
        [selection_features(each.search.text)[each.section] for each in examples]
    )
    named = zip(LOCAL_FEATURES, centred(averaged, words).tolist(), strict=True)
    return Discriminative({name: weight for name, weight in named if weight})


def _score(text: Text, weights: Numbers, section: int) -> Scores:
    features = selection_features(text)[section]
    explain = partial(_explain, features, weights)
    return Scores(weights[features].sum(axis=1), weights[: len(CONTEXT_FEATURES)], explain)


def _explain(features: NDArray[np.int16], weights: Numbers, slots: Ids) -> list[Reason]:
    counts = Counter(features[slots].ravel().tolist())
    return [Reason(LOCAL_FEATURES[f], n, n * float(weights[f])) for f, n in counts.items()]
