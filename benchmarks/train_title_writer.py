"""Fine-tune the title writer: `python -m benchmarks.train_title_writer DATA`.

It needs the extra `train`, 4 GB of memory and about ten core-seconds a step. It learns low-rank
changes (LoRA; Hu and others, 2021) to the decoder and to the encoder's last layers.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import save_file
from tokenizers import Tokenizer
from torch import nn
from transformers import T5ForConditionalGeneration

from benchmarks.measure import data_folder
from benchmarks.rebuild_title_model import as_captions, read_books, read_talks, with_telling_titles
from core.text.t5 import TOKENIZER
from core.toc import Node
from core.toc._document.analysis import analyse
from core.toc._methods.writer import LOCAL_PASSAGES
from core.toc._methods.writer.local import MODEL, WRITER, prompt_tokens
from core.toc._methods.writer.prompts import Prompts

Example = tuple[list[int], list[int]]  # the tokens of a prompt and of its heading

# The shares of sections that are used
_SPEECH, _BOOKS, _INTRODUCTIONS = {"podcasts": 1.0, "meetings": 1.0, "talks": 0.28}, 0.13, 0.3
_SHORTEST_SECTION, _LONGEST_TITLE = 25, 9  # tokens, words
_EVERY_NTH_AS_CAPTIONS = 8

_ADAPTED = re.compile(r"decoder\.block|encoder\.block\.(9|10|11)\.")
_RANK, _GAIN = 16, 2
_BATCH, _SORTED_TOGETHER = 6, 240
_RATE, _WARM_UP = 1e-3, 15
_AVERAGED = (160, 200, 240)  # the steps whose weights are averaged; the last ends the training


def is_held_out(place: int) -> bool:
    """These recordings are for choosing settings."""
    return place % 20 == 7


def documents(data: Path) -> Iterator[tuple[Node, float]]:
    for kind, share in _SPEECH.items():
        for place, talk in enumerate(read_talks(data / "transcripts" / f"{kind}-train.jsonl")):
            if not is_held_out(place):
                talk = with_telling_titles(talk)
                yield talk if place % _EVERY_NTH_AS_CAPTIONS else as_captions(talk), share
    for book in read_books(data / "books" / "train").values():
        yield book, _BOOKS


def examples(data: Path) -> Iterator[Example]:
    tokenizer, chance = Tokenizer.from_file(str(MODEL.folder() / TOKENIZER)), random.Random(0)
    for document, share in documents(data):
        analysis, titles = analyse(document), [node.title for _, node in document.walk()]
        prompts = Prompts(analysis, LOCAL_PASSAGES)
        for place, (section, title) in enumerate(zip(analysis.sections, titles, strict=True)):
            is_plain = 0 < len(title.split()) <= _LONGEST_TITLE and not {":", "["} & set(title)
            if not (place and is_plain and section.end - section.start > _SHORTEST_SECTION):
                continue
            if chance.random() < share * (_INTRODUCTIONS if title == "Introduction" else 1):
                digest = prompts.digest(place, [titles[child] for child in section.children])
                heading = sentence_case(title, analysis.quote(section.start, section.end))
                yield prompt_tokens(tokenizer, digest), tokenizer.encode(heading).ids


def sentence_case(title: str, text: str) -> str:
    """A word keeps its capital if it mostly has one inside the text's sentences."""
    first, *others = title.split()
    for place, word in enumerate(others):
        bare = re.sub(r"\W+$|'s$", "", word)
        as_name = len(re.findall(rf"[a-z,] {re.escape(bare)}\b", text))
        if bare.istitle() and as_name <= text.count(f" {bare.lower()}"):
            others[place] = word.lower()
    return " ".join([first[0].upper() + first[1:], *others])


def batches(found: list[Example]) -> list[list[Example]]:
    """Shuffled, each of prompts that are about equally long."""
    chance, made = random.Random(0), []
    chance.shuffle(found)
    for start in range(0, len(found), _SORTED_TOGETHER):
        group = sorted(found[start : start + _SORTED_TOGETHER], key=lambda each: len(each[0]))
        made += [group[first : first + _BATCH] for first in range(0, len(group), _BATCH)]
    chance.shuffle(made)
    return made


class Adapted(nn.Module):  # type: ignore[misc]
    def __init__(self, linear: Any) -> None:
        super().__init__()
        self.linear, self.weight = linear, linear.weight  # T5 asks for the weight's type
        self.down = nn.Linear(linear.in_features, _RANK, bias=False)
        self.up = nn.Linear(_RANK, linear.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, inputs: Any) -> Any:
        return self.linear(inputs) + _GAIN * self.up(self.down(inputs))


def train(schedule: list[list[Example]]) -> dict[str, Any]:
    """The mean of each trained matrix over the `_AVERAGED` steps."""
    torch.manual_seed(0)
    model = T5ForConditionalGeneration.from_pretrained(MODEL.repository, revision=MODEL.revision)
    for name, module in list(model.requires_grad_(False).named_modules()):
        if _ADAPTED.match(name) and isinstance(module, nn.Linear):
            model.set_submodule(name, Adapted(module))
    trained = {name: each for name, each in model.named_parameters() if each.requires_grad}
    means = {name: np.zeros(each.shape, np.float32) for name, each in trained.items()}
    optimizer, steps = torch.optim.Adam(trained.values(), _RATE, fused=True), len(schedule)
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / _WARM_UP, (steps - step) / (steps - _WARM_UP))
    )
    for step, batch in enumerate(schedule[: _AVERAGED[-1]], start=1):
        prompts, headings = (
            nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, padding)
            for rows, padding in zip(zip(*batch, strict=True), (0, -100), strict=True)
        )
        loss = model(prompts, attention_mask=prompts > 0, labels=headings, use_cache=False).loss
        loss.backward()
        nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        rates.step()
        print(f"Step {step} of {_AVERAGED[-1]}: loss {loss.item():.2f}", flush=True)
        if step in _AVERAGED:
            for name, each in trained.items():
                means[name] += each.detach().numpy() / len(_AVERAGED)
    return means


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


if __name__ == "__main__":
    save(train(batches(list(examples(data_folder(__doc__))))), WRITER.adapter)
