"""Distilling the English matcher into the quick one."""

import random
from collections.abc import Sequence
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as fn

from benchmarks.matcher.network import Output, imitation_loss
from core.reviews._methods.clauses.matcher import DIMENSIONS, LONGEST, OUTPUTS
from core.text.embeddings import read_tokenizer

_HIDDEN, _BATCH = 128, 512


class QuickNetwork(nn.Module):  # type: ignore[misc]
    """A piece's vector is a function of its pretrained one, so rare pieces learn from others."""

    def __init__(self, base: Path) -> None:
        super().__init__()
        weights = load_file(base / "model.safetensors")["embeddings.word_embeddings.weight"]
        self._pretrained = fn.layer_norm(weights, weights.shape[1:])
        self.direction = nn.Linear(weights.shape[1], DIMENSIONS)
        self.weight = nn.Sequential(nn.Linear(weights.shape[1], 64), nn.ReLU(), nn.Linear(64, 1))
        self.own = nn.Embedding(len(weights), DIMENSIONS, sparse=True)
        nn.init.zeros_(self.own.weight)
        self.start = nn.Parameter(torch.randn(DIMENSIONS) / 10)
        self.hidden, self.output = nn.Linear(DIMENSIONS, _HIDDEN), nn.Linear(_HIDDEN, OUTPUTS)

    def table(self, pieces: Tensor | None = None) -> Tensor:
        pieces = torch.arange(len(self._pretrained)) if pieces is None else pieces
        given = self._pretrained[pieces]
        return self.direction(given) * fn.softplus(self.weight(given)) + self.own(pieces)

    def forward(self, texts: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        pieces, places = torch.tensor(list(chain(*texts))).unique(return_inverse=True)
        starts = torch.tensor([0, *accumulate(map(len, texts[:-1]))])
        sums = fn.embedding_bag(places, self.table(pieces), starts, mode="sum") + self.start
        outputs = self.output(self.hidden(sums := fn.normalize(sums)).relu())
        return fn.normalize(outputs[:, :DIMENSIONS] + sums), outputs[:, DIMENSIONS:]


def varied(texts: Sequence[str], vocabulary: Sequence[str], seed: int) -> list[str]:
    """For each word, a short text with one of its own words replaced by it."""
    choose = random.Random(seed)
    short = [words for words in map(str.split, texts) if 2 <= len(words) <= 6]
    made = []
    for word in vocabulary:
        words = choose.choice(short).copy()
        words[max(range(len(words)), key=lambda n: len(words[n]) * choose.random())] = word
        made.append(" ".join(words))
    return made


def distil(base: Path, texts: Sequence[str], wanted: Output, passes: int) -> QuickNetwork:
    tokenize, network = read_tokenizer(base / "tokenizer.json"), QuickNetwork(base)
    pieces = [tokenize(text)[1:-1][:LONGEST] for text in texts]
    dense = [p for name, p in network.named_parameters() if not name.startswith("own")]
    optimizers = [torch.optim.Adam(dense, 4e-3), torch.optim.SparseAdam([network.own.weight], 0.03)]
    steps = passes * (len(texts) // _BATCH)
    schedules = [torch.optim.lr_scheduler.LinearLR(each, 1, 0, steps) for each in optimizers]
    random = np.random.default_rng(0)
    for _ in range(steps):
        rows = random.integers(len(texts), size=_BATCH)
        found, judged = network([pieces[row] for row in rows])
        imitation_loss(Output(found, judged[:, :-1], judged[:, -1]), wanted.take(rows)).backward()
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    return network
