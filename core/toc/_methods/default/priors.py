"""What the training books say about words: how common each is, and how often it reaches a title."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core.toc._network.model import Array

_PSEUDO_TRIALS = 8
_FEWEST_TRIALS = 3  # rarer entries say little, and fill the file


@dataclass
class Priors:
    """Named tables of trials and hits, such as the times that a stem was offered and was taken."""

    trials: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    hits: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def observe(self, table: str, keys: Iterable[str], hits: Iterable[bool] = ()) -> None:
        keys = list(keys)
        self.trials[table].update(keys)
        self.hits[table].update(key for key, hit in zip(keys, hits, strict=False) if hit)

    def keys(self, table: str) -> list[str]:
        """Commonest last."""
        trials = self.trials.get(table, Counter())
        return sorted(trials, key=lambda key: (trials[key], key))

    def counts(self, table: str, keys: Sequence[str]) -> Array:
        return _look_up(self.trials.get(table, {}), keys)

    def frequencies(self, table: str, keys: Sequence[str]) -> Array:
        """Each key's share of the table's trials."""
        return self.counts(table, keys) / max(self.total(table), 1)

    def total(self, table: str) -> int:
        return self.trials.get(table, Counter()).total()

    def lifts(self, table: str, keys: Sequence[str]) -> Array:
        """How many times likelier than usual each key's trials are hits; 1 for an unknown key."""
        trials, hits = self.trials.get(table, Counter()), self.hits.get(table, Counter())
        usual = (hits.total() + 1) / (trials.total() + 1)
        as_usual = _look_up(hits, keys) / usual + _PSEUDO_TRIALS
        return np.asarray(as_usual / (_look_up(trials, keys) + _PSEUDO_TRIALS))

    @classmethod
    def merged(cls, parts: Iterable["Priors"]) -> "Priors":
        whole = cls()
        for part in parts:
            for table in part.trials:
                whole.trials[table].update(part.trials[table])
                whole.hits[table].update(part.hits[table])
        for table, trials in whole.trials.items():
            for key in [key for key, count in trials.items() if count < _FEWEST_TRIALS]:
                del trials[key], whole.hits[table][key]
        return whole

    def pack(self) -> dict[str, Any]:
        """Sorted, so that nothing of the text's order is left."""
        return {
            table: {key: [trials[key], self.hits[table][key]] for key in sorted(trials)}
            for table, trials in sorted(self.trials.items())
        }

    @classmethod
    def unpack(cls, data: dict[str, Any]) -> "Priors":
        priors = cls()
        for table, entries in data.items():
            for key, (trials, hits) in entries.items():
                if not 0 <= hits <= trials:
                    raise ValueError("a prior has more hits than trials")
                priors.trials[table][key], priors.hits[table][key] = int(trials), int(hits)
        return priors


def _look_up(counts: Mapping[str, int], keys: Sequence[str]) -> Array:
    return np.array([counts.get(key, 0) for key in keys], dtype=float)
