"""Fine-tune the title writer's adapter: `python -m benchmarks.title_adapter WORK`.

It needs the extra `train`. It reads WORK/examples.json, which `rebuild_title_writer` makes, and
keeps WORK/adapter.npz up to date, so it can be stopped at any time and run again to go on.
"""

import argparse
import json
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, get_peft_model
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoTokenizer, T5ForConditionalGeneration

Example = tuple[list[int], list[int]]  # the tokens of a prompt and of its title

_BASE = "google/flan-t5-small"
# Leaving the encoder's first blocks alone saves their backward pass.
_ADAPTED = r"(encoder\.block\.[3-7]|decoder\.block\.\d)\..*\.(q|k|v|o|wi_0|wi_1|wo)"
_RANK, _SCALE = 8, 2
_RATE, _WARM_STEPS, _LEVEL_STEPS = 2e-3, 20, 150
_BATCH, _SORTED_TOGETHER = 8, 512
_LONGEST_PROMPT, _LONGEST_TITLE = 160, 16
_STEPS_A_SAVE = 50
_IGNORED = -100


def read_examples(path: Path) -> list[Example]:
    tokenizer = AutoTokenizer.from_pretrained(_BASE)
    examples = (
        (
            tokenizer(each["prompt"], truncation=True, max_length=_LONGEST_PROMPT).input_ids,
            tokenizer(each["title"]).input_ids,
        )
        for each in json.loads(path.read_bytes())
    )
    return [
        (prompt, title)
        for prompt, title in examples
        if len(title) <= _LONGEST_TITLE and tokenizer.unk_token_id not in title
    ]


def batches(examples: list[Example]) -> Iterator[list[Example]]:
    """Without end, each of prompts of much the same length."""
    shuffle = random.Random(0).shuffle
    while True:
        shuffle(examples)
        for first in range(0, len(examples), _SORTED_TOGETHER):
            alike = sorted(examples[first : first + _SORTED_TOGETHER], key=lambda e: len(e[0]))
            groups = [alike[start : start + _BATCH] for start in range(0, len(alike), _BATCH)]
            shuffle(groups)
            yield from groups


def adapter_arrays(weights: dict[str, Any]) -> dict[str, Any]:
    """From peft's names and factors to the writer's."""
    arrays = {}
    for key, values in weights.items():
        layer, factor = key.removeprefix("base_model.model.").split(".lora_")
        part, scale = ("down", 1) if factor.startswith("A") else ("up", _SCALE)
        arrays[f"{layer}.weight/{part}"] = (scale * np.asarray(values)).astype(np.float16)
    return arrays


def train(work: Path, steps: int) -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    settings = LoraConfig(r=_RANK, lora_alpha=_RANK * _SCALE, target_modules=_ADAPTED)
    # In a pass or two nothing is learned by heart, so dropout stays off.
    model = get_peft_model(T5ForConditionalGeneration.from_pretrained(_BASE), settings).eval()
    weights = {name: each for name, each in model.named_parameters() if each.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), betas=(0.9, 0.98), weight_decay=0.01)
    done, averages = 0, {name: each.detach().clone() for name, each in weights.items()}
    if (work / "state.pt").exists():
        done, saved, averages, moments = torch.load(work / "state.pt", weights_only=True)
        model.load_state_dict(saved, strict=False)
        optimizer.load_state_dict(moments)
    remaining = islice(batches(read_examples(work / "examples.json")), done, steps)
    for step, batch in enumerate(remaining, done + 1):
        rate = _RATE * min(step / _WARM_STEPS, 1, (_LEVEL_STEPS / step) ** 0.5)
        optimizer.param_groups[0]["lr"] = rate
        prompts = pad_sequence([torch.tensor(prompt) for prompt, _ in batch], True)
        titles = pad_sequence([torch.tensor(title) for _, title in batch], True, _IGNORED)
        loss = model(prompts, attention_mask=prompts > 0, labels=titles, use_cache=False).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        # The average of the latest steps stands in for a decay of the rate, wherever we stop.
        for name, each in weights.items():
            averages[name].lerp_(each.detach(), min(1, 6 / step))
        if step % _STEPS_A_SAVE == 0 or step == steps:
            torch.save((step, weights, averages, optimizer.state_dict()), work / "state.new")
            (work / "state.new").replace(work / "state.pt")
            np.savez(work / "adapter.npz", **adapter_arrays(averages))
            print(f"Step {step} of {steps}: loss {loss.item():.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="folder with examples.json")
    parser.add_argument("--steps", type=int, default=1500, help=f"of {_BATCH} headings each")
    arguments = parser.parse_args()
    train(arguments.work, arguments.steps)


if __name__ == "__main__":
    main()
