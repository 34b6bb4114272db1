"""Beam search over a section's allowed words, which also scores the titles that it is given."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.toc._methods.default.writer.t5 import END, START, T5, Decoder
from core.toc._network.model import Array

Tokens = tuple[int, ...]
Title = tuple[Tokens, ...]  # word by word

_BEAM = 5
_LONGEST = 16  # tokens
_WORTH_KEEPING = 4.0  # nats below the likeliest whole title
# The vocabulary is in order of frequency. Its head and a section's own tokens hold most of the
# probability, and cost a tenth as much to normalize over.
_COMMON_TOKENS = 2048


class Request(NamedTuple):
    prompt: Tokens
    vocabulary: frozenset[Tokens]  # the words that it may write
    given: frozenset[Title]


class _Prefix(NamedTuple):
    likelihood: float  # a logarithm
    tokens: Tokens
    words: Title | None  # the whole ones; None once it is followed only for a given title's sake
    open_word: Tokens
    parent: int


def likelihoods(network: T5, requests: Sequence[Request]) -> list[dict[Title, float]]:
    """For each request, the log likelihoods of the given titles and of the best new ones."""
    decoder = Decoder(network, [request.prompt for request in requests])
    searches = [_Search(network, request, row) for row, request in enumerate(requests)]
    while prefixes := [prefix for search in searches for prefix in search.prefixes]:
        last_tokens = [(START, *prefix.tokens)[-1] for prefix in prefixes]
        states, first = decoder.step([prefix.parent for prefix in prefixes], last_tokens), 0
        for search in searches:
            if count := len(search.prefixes):
                search.advance(states[first : first + count], first)
                first += count
    return [search.result() for search in searches]


class _Search:
    def __init__(self, network: T5, request: Request, row: int) -> None:
        self.prefixes = [_Prefix(0.0, (), (), (), row)]
        self._given = {title: sum(title, ()) for title in sorted(request.given)}
        self._words = request.vocabulary
        self._in_word = _continuations(list(self._words))
        self._in_given = _continuations(list(self._given.values()))
        used = [request.prompt, *self._words, *self._given.values()]
        self._tokens = np.union1d(np.arange(_COMMON_TOKENS), np.concatenate(used))
        self._output = network.weights["lm_head.weight"][self._tokens]
        self._ended: dict[Tokens, float] = {}
        self._written: dict[Title, float] = {}

    def advance(self, states: Array, first_row: int) -> None:
        logits = states @ self._output.T
        logits -= logits.max(axis=1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
        free: list[_Prefix] = []
        followed: dict[Tokens, _Prefix] = {}
        for row, (prefix, logs) in enumerate(zip(self.prefixes, logits, strict=True), first_row):
            totals = prefix.likelihood + logs
            self._ended[prefix.tokens] = float(totals[END])
            for total, token in self._best(totals, self._in_given[prefix.tokens]):
                tokens = (*prefix.tokens, token)
                followed[tokens] = _Prefix(total, tokens, None, (), row)
            free += self._grown(prefix, totals, row)
        floor = max(self._written.values(), default=-np.inf) - _WORTH_KEEPING
        free = sorted((each for each in free if each.likelihood > floor), reverse=True)
        self.prefixes = list((followed | {each.tokens: each for each in free[:_BEAM]}).values())

    def result(self) -> dict[Title, float]:
        best = sorted(self._written.items(), key=lambda item: -item[1])[:_BEAM]
        return dict(best) | {title: self._ended[tokens] for title, tokens in self._given.items()}

    def _grown(self, prefix: _Prefix, totals: Array, row: int) -> list[_Prefix]:
        if prefix.words is None:
            return []
        states = [(prefix.words, prefix.open_word)]
        if prefix.open_word in self._words:
            words = (*prefix.words, prefix.open_word)
            self._written[words] = float(totals[END])
            states.append((words, ()))
        return [
            _Prefix(total, (*prefix.tokens, token), words, (*open_word, token), row)
            for words, open_word in states
            for total, token in self._best(totals, self._in_word[open_word], _BEAM)
            if len(prefix.tokens) < _LONGEST
        ]

    def _best(
        self, totals: Array, tokens: Sequence[int], most: int | None = None
    ) -> list[tuple[float, int]]:
        values = totals[np.searchsorted(self._tokens, tokens)].tolist()
        return sorted(zip(values, tokens, strict=True), reverse=True)[:most]


def _continuations(sequences: Sequence[Tokens]) -> defaultdict[Tokens, list[int]]:
    """The tokens that may follow each prefix."""
    found = defaultdict[Tokens, list[int]](list)
    for step in dict.fromkeys(each[: n + 1] for each in sequences for n in range(len(each))):
        found[step[:-1]].append(step[-1])
    return found
