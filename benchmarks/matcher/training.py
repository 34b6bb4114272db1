"""The loop that trains an encoder, with checkpoints, and the public models that it starts from."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from torch import Tensor, nn

from benchmarks.matcher.network import Network
from core.text.hub import HubModel

Item = TypeVar("Item")

_CHECKPOINTS = Path("build")
_RATE, _WARM_UP = 1.5e-4, 30


def base(model: HubModel) -> Path:
    """The folder of a public model, with the description that transformers needs."""
    hf_hub_download(model.repository, "config.json", revision=model.revision)
    return model.folder()


def draw_back(network: Network, stock: HubModel, share: float = 0.25) -> None:
    """Part of the way to the stock encoder, which carries better to new domains (Wortsman 2022).

    The encoder is left frozen.
    """
    tuned = network.bert.requires_grad_(False).parameters()
    for own, before in zip(tuned, Network(base(stock)).bert.parameters(), strict=True):
        own.data.lerp_(before.data, share)


def some(items: Sequence[Item], count: int) -> list[Item]:
    return random.Random(0).sample(items, count)


def train(
    network: Network, next_loss: Callable[[], Tensor], steps: int, name: str, rate: float = _RATE
) -> None:
    groups = [
        {"params": [*network.bert.parameters(), *network.projection.parameters()]},
        {"params": [*network.heads.parameters(), *network.themes.parameters()], "lr": 1e-3},
    ]
    optimizer = torch.optim.Adam(groups, lr=rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / _WARM_UP, (steps - step) / (steps - _WARM_UP))
    )
    parts, path = (network, optimizer, schedule), _CHECKPOINTS / f"matcher-{name}.pt"
    if path.exists():
        for part, state in zip(parts, torch.load(path), strict=True):
            part.load_state_dict(state)
    _CHECKPOINTS.mkdir(exist_ok=True)
    network.train()
    losses = []
    for step in range(schedule.last_epoch + 1, steps + 1):
        (value := next_loss()).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        losses.append(value.item())
        if step % 100 == 0 or step == steps:
            print(f"{name}: step {step}, loss {np.mean(losses[-100:]):.3f}", flush=True)
            torch.save([part.state_dict() for part in parts], path)
