"""The English matcher learns its vectors from a larger encoder, and its wording from grades."""

import random
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as fn

from benchmarks.matcher.examples import (
    Domain,
    clusters,
    listed_phrases,
    lone_clauses,
    statements,
    training_texts,
)
from benchmarks.matcher.network import Batches, Network, Output, imitation_loss, loss
from benchmarks.matcher.training import base, draw_back, some, train
from benchmarks.matcher.variation import garbled, recombined
from benchmarks.rebuild_title_model import read_talks
from core.reviews import Review
from core.reviews._data.clauses import cutter
from core.reviews._methods.clauses.matcher import BASES, DIMENSIONS
from core.text.hub import HubModel

Graded = Sequence[tuple[str, float]]  # texts, each with how fit its form is for a label

_TEACHER = HubModel(
    "sentence-transformers/all-mpnet-base-v2",
    "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    ("tokenizer.json", "model.safetensors"),
    purpose="teacher",
    megabytes=440,
)
_TEACHER_STEPS, _TEACHER_RATE, _TEACHERS_SHARE, _FROZEN_LAYERS = 350, 8e-5, 0.75, 4
_FIRST_STEPS, _LATER_STEPS, _RATE = 2000, 4600, 3e-4
_SHARPENING_STEPS, _SHARPENING_RATE = 1200, 9e-5
_RETURN_TO_STOCK, _HEAD_STEPS = 0.15, 200
_BATCH, _GARBLED, _GRADED = 128, 20, 14


def distil(network: Network, data: Path, domains: Sequence[Domain], graded: Graded) -> None:
    """First on the texts that are most like real ones, and then on all, with slips put in."""
    first, written, choose = _realistic(data, domains), set(statements()), random.Random(0)
    real = [e.text for domain in domains if domain.weight > 1 for e in domain.examples()]
    own = training_texts(domains)
    more = [*own, *some(listed_phrases(data), 12_000), *recombined(2 * real + own, 60_000, 0)]
    texts = list(dict.fromkeys([*first, *more, *sorted(written)]))
    wanted = _wanted(network, _teacher(domains), texts)

    def first_loss() -> Tensor:
        rows = choose.sample(range(len(first)), _BATCH)
        return imitation_loss(network([texts[row] for row in rows]), wanted.take(rows), 0.1, 0.05)

    def later_loss() -> Tensor:
        rows = choose.sample(range(len(texts)), _BATCH)
        batch = [texts[row] for row in rows]
        grades = {n: 0.95 for n, text in enumerate(batch) if text in written and n % 3 == 0}
        for n, text in enumerate(batch[:_GARBLED]):
            batch[n] = garbled(text, choose, opening=False) if text.count(" ") > 1 else text
            grades |= {n: 0.25} if batch[n] != text and text in written else {}
        for text, grade in choose.sample(graded, _GRADED):
            grades[len(batch)] = grade
            batch.append(text)
        found, form = network(batch), torch.tensor(list(grades.values()))
        return imitation_loss(
            found.take(slice(_BATCH)), wanted.take(rows), 0.15, 0
        ) + 0.06 * fn.binary_cross_entropy_with_logits(found.wording[list(grades)], form)

    train(network, first_loss, _FIRST_STEPS, "distilled", _RATE)
    train(network, later_loss, _LATER_STEPS, "distilled-further", _RATE)


def sharpen(network: Network, domains: Sequence[Domain], graded: Graded) -> None:
    """The coded clauses again, as imitation alone also gathers those that only share a subject.

    It takes the mean of two runs' weights, draws that back, and fits the heads again.
    """
    one, other = (_sharpened(deepcopy(network), domains, graded, n).state_dict() for n in (5, 6))
    network.load_state_dict({name: (one[name] + other[name]) / 2 for name in one})
    draw_back(network, BASES["english"], _RETURN_TO_STOCK)
    _sharpened(network, domains, graded, 7, _HEAD_STEPS).bert.encoder.requires_grad_(True)


def _sharpened(
    network: Network,
    domains: Sequence[Domain],
    graded: Graded,
    seed: int,
    steps: int = _SHARPENING_STEPS,
) -> Network:
    batches, choose = Batches(domains, seed, [lone_clauses()]), random.Random(seed)

    def next_loss() -> Tensor:
        batch = batches.draw()._replace(wordings=choose.sample(graded, _GRADED))
        return sum(loss(network, batch, network(batch.texts)).values())

    train(network, next_loss, steps, f"sharpened-{seed}", _SHARPENING_RATE)
    return network


def _teacher(domains: Sequence[Domain]) -> Network:
    """An encoder that matches better, and is eight times too slow. It learns only the vectors."""
    network, batches = Network(base(_TEACHER)), Batches(domains, 1)
    network.bert.encoder.layer[:_FROZEN_LAYERS].requires_grad_(False)

    def next_loss() -> Tensor:
        batch = batches.draw()._replace(themes=[], wordings=[])
        return loss(network, batch, network(batch.texts))["pairs"]

    train(network, next_loss, _TEACHER_STEPS, "teacher", _TEACHER_RATE)
    draw_back(network, _TEACHER)
    return network


def _wanted(network: Network, teacher: Network, texts: Sequence[str]) -> Output:
    """The main directions of both networks' vectors, rotated so that the themes still hold."""
    own = network.read(texts)
    shares = (teacher.read(texts).vectors, _TEACHERS_SHARE), (own.vectors, 1 - _TEACHERS_SHARE)
    both = torch.cat([vectors * share**0.5 for vectors, share in shares], dim=1)
    joined = fn.normalize(both @ torch.linalg.eigh(both.T @ both)[1][:, -DIMENSIONS:])
    left, _, right = torch.linalg.svd(joined.T @ own.vectors)
    return Output(joined @ left @ right, own.kinds, own.wording)


def _realistic(data: Path, domains: Sequence[Domain]) -> list[str]:
    """Mostly real or ungrammatical texts, and talk about software for its jargon."""
    talks = read_talks(data / "transcripts" / "podcasts-train.jsonl")[::3]
    spoken = cutter(("en",)).cut([Review("", talk.full_text()) for talk in talks]).texts
    real = {e.text for domain in domains if domain.weight > 1 for e in domain.examples()}
    texts = [
        *sorted({text for each in clusters() for text in (each.statement, *each.clauses) if text}),
        *some(sorted(real), 26_000),
        *some(sorted(set(training_texts(domains)) - real), 41_000),
        *some(listed_phrases(data), 7000),
        *some([text for text in spoken if 4 <= len(text.split()) <= 14], 4000),
    ]
    return list(dict.fromkeys(texts))
