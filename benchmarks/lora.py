"""Fine-tune a T5 on a processor, by low-rank changes (LoRA; Hu and others, 2021)."""

import random
import re
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import save_file
from torch import nn
from transformers import T5ForConditionalGeneration

from core.text.t5 import FineTuned

Example = tuple[list[int], list[int]]  # the tokens of a prompt and of its answer

HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()  # and then it is four times as fast

_GAIN = 2
_SORTED_TOGETHER = 240  # examples
_WARM_UP, _STEPS_BETWEEN_SAVES = 15, 20


def batches(found: list[Example], size: int) -> list[list[Example]]:
    """Shuffled, each of prompts that are about equally long."""
    chance, made = random.Random(0), []
    chance.shuffle(found)
    for start in range(0, len(found), _SORTED_TOGETHER):
        group = sorted(found[start : start + _SORTED_TOGETHER], key=lambda each: len(each[0]))
        made += [group[first : first + size] for first in range(0, len(group), size)]
    chance.shuffle(made)
    return made


class Adapted(nn.Module):  # type: ignore[misc]
    def __init__(self, linear: Any, rank: int) -> None:
        super().__init__()
        self.linear, self.weight = linear, linear.weight  # T5 asks for the weight's type
        self.down = nn.Linear(linear.in_features, rank, bias=False)
        self.up = nn.Linear(rank, linear.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, inputs: Any) -> Any:
        rows = inputs.flatten(0, 1)
        down, up = (each.weight.T.to(rows.dtype) for each in (self.down, self.up))
        return self.linear(rows).addmm_(rows @ down, up, alpha=_GAIN).unflatten(0, inputs.shape[:2])


def adapted_model(writer: FineTuned, adapted: str, rank: int) -> Any:
    """Its own weights are frozen, and in bfloat16 where that is faster."""
    torch.manual_seed(0)
    model = T5ForConditionalGeneration.from_pretrained(
        writer.model.repository,
        revision=writer.model.revision,
        attn_implementation="eager",
        dense_act_fn="gelu_pytorch_tanh",  # the same function, in one step
    )
    model.to(torch.bfloat16 if HAS_BFLOAT16 else torch.float32)
    # Every layer adds these to its scores, which is slow unless they are stored head by head.
    model.encoder.block[0].layer[0].SelfAttention.relative_attention_bias.register_forward_hook(
        lambda _, __, biases: biases.permute(2, 0, 1).contiguous().permute(1, 2, 0)
    )
    for name, module in list(model.requires_grad_(False).named_modules()):
        if re.match(adapted, name) and isinstance(module, nn.Linear):
            model.set_submodule(name, Adapted(module, rank))
    return model


def loss_of(model: Any, batch: list[Example]) -> Any:
    prompts, answers = (
        nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, padding)
        for rows, padding in zip(zip(*batch, strict=True), (0, -100), strict=True)
    )
    logits = model(prompts, attention_mask=prompts > 0, labels=answers, use_cache=False).logits
    return nn.functional.cross_entropy(logits.float().flatten(0, 1), answers.flatten())


def train(
    writer: FineTuned, schedule: list[list[Example]], *, adapted: str, rank: int, rate: float
) -> None:
    """A step for each batch, saved in the writer's adapter as it goes.

    The linear layers whose names match the pattern `adapted` are changed.
    """
    model = adapted_model(writer, adapted, rank)
    trained = {name: each for name, each in model.named_parameters() if each.requires_grad}
    optimizer, steps = torch.optim.Adam(trained.values(), rate, fused=True), len(schedule)
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer,
        lambda step: min((step + 1) / _WARM_UP, (steps - step) / max(steps - _WARM_UP, 1)),
    )
    for step, batch in enumerate(schedule, start=1):
        loss = loss_of(model, batch)
        loss.backward()
        nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        rates.step()
        print(f"Step {step} of {steps}: loss {loss.item():.2f}", flush=True)
        if step % _STEPS_BETWEEN_SAVES == 0 or step == steps:
            save({name: each.detach().numpy() for name, each in trained.items()}, writer.adapter)


def save(matrices: dict[str, Any], path: Path) -> None:
    """As bytes, with a scale for each of the ranks."""
    stored = {}
    for layer in (name.removesuffix(".up.weight") for name in matrices if ".up." in name):
        up, down = _GAIN * matrices[f"{layer}.up.weight"], matrices[f"{layer}.down.weight"]
        up_scales, down_scales = np.abs(up).max(axis=0) / 127, np.abs(down).max(axis=1) / 127
        stored[f"{layer}.weight.up"] = np.rint(up / up_scales).astype(np.int8)
        stored[f"{layer}.weight.down"] = np.rint(down / down_scales[:, None]).astype(np.int8)
        stored[f"{layer}.weight.scales"] = up_scales * down_scales
    save_file(stored, path)
