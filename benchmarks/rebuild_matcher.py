"""Train the matcher's three networks, and write the files that the product ships.

    python -m benchmarks.rebuild_matcher DATA [STAGE ...]

The stages are `english`, `quick`, `multilingual` and `teacher`, in that order. The first three take
about 25, 10 and 25 minutes of one core, and the last takes 40 of one that has bfloat16. The second
and third imitate the first, which the last then improves. `choose` ships nothing: it trains without
some whole domains, and scores on them. An interrupted stage goes on from a checkpoint in `build/`.
"""

import json
import random
import sys
from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import average_precision_score
from torch import Tensor, nn

from benchmarks.matcher import quick, shipping
from benchmarks.matcher.examples import (
    Domain,
    Example,
    clusters,
    coded_domains,
    graded_wordings,
    listed_phrases,
    lone_clauses,
    short_verdicts,
    written_domains,
)
from benchmarks.matcher.network import (
    Batches,
    Network,
    Output,
    allowed_kinds,
    imitation_loss,
    kind_loss,
    loss,
)
from benchmarks.rebuild_title_model import read_talks
from core.reviews import Review
from core.reviews._data.clauses import cutter
from core.reviews._methods.clauses.matcher import BASES, DIMENSIONS, find_matcher, shipped
from core.text.hub import HubModel

Item = TypeVar("Item")

HELD_OUT = ("gadgets", "games", "whiteboard-features", "whiteboard-nps")

_CHECKPOINTS = Path("build")
_RATE, _WARM_UP = 1.5e-4, 30
_ENGLISH_STEPS, _HEAD_STEPS, _MULTILINGUAL_STEPS = 1000, 150, 450
_RETURN_TO_STOCK, _HOLD, _PREFERENCE = 0.25, 0.2, 0.35
_FROZEN_LAYERS = 4  # of the teacher, and of the multilingual network, to keep languages aligned
_TEACHER = HubModel(
    "sentence-transformers/all-mpnet-base-v2",
    "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    ("tokenizer.json", "model.safetensors"),
    purpose="teacher",
    megabytes=440,
)
_TEACHER_STEPS, _TEACHER_RATE, _TEACHERS_SHARE = 350, 8e-5, 0.75
_DISTILLING_STEPS, _DISTILLING_RATE = 2000, 3e-4


def main(data: Path, stages: Sequence[str]) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    written = written_domains()
    english = [*coded_domains(data), *(domain for domain in written if domain.language == "en")]
    if "choose" in stages:
        network = fine_tuned([d for d in english if d.name not in HELD_OUT], "choose")
        for domain in (domain for domain in english if domain.name in HELD_OUT):
            print(domain.name, f"{average_precision(network, domain):.3f}")
    if "english" in stages:
        network = fine_tuned(english, "english")
        shipping.ship_english(network, base(BASES["english"]), written)
    if "quick" in stages:
        texts, folder = _texts_to_imitate(data, english), base(BASES["english"])
        shipping.ship_quick(quick.distil(folder, texts, _taught(texts), 20), folder)
    if "multilingual" in stages:
        network = multilingual(english, [d for d in written if d.language != "en"])
        shipping.ship_encoder("multilingual", network, base(BASES["multilingual"]), coarseness=1.0)
    if "teacher" in stages:
        network = shipping.shipped_english(base(BASES["english"]))
        distil(network, teacher(english), _texts_for_the_teacher(data, english))
        prefer_statements(network)
        shipping.ship_english(network, base(BASES["english"]), written)


def base(model: HubModel) -> Path:
    """The folder of a public model, with the description that transformers needs."""
    from huggingface_hub import hf_hub_download

    hf_hub_download(model.repository, "config.json", revision=model.revision)
    return model.folder()


def fine_tuned(domains: Sequence[Domain], name: str) -> Network:
    """It is drawn part of the way back to the stock encoder, which carries better to new domains.

    The heads are then fitted again (after Wortsman and others, 2022).
    """
    network = Network(base(BASES["english"]))
    train(network, _losses(network, Batches(domains, 1, [lone_clauses()])), _ENGLISH_STEPS, name)
    _draw_back(network, BASES["english"])
    batches = Batches(domains, 2, [lone_clauses(), *[short_verdicts()] * 2])
    train(network, _losses(network, batches), _HEAD_STEPS, f"{name}-heads")
    clauses = [e.text for d in domains if d.weight >= 1 for e in d.examples() if e.is_clause]
    _correct_kinds(
        network, short_verdicts(), [*_some(clauses, 9000), *(e.text for e in lone_clauses())]
    )
    network.bert.encoder.requires_grad_(True)
    network.narrow(_some([e.text for d in domains for e in d.examples() if e.states], 4000))
    return network


def _blend(network: nn.Module, other: nn.Module, share: float) -> None:
    for own, others in zip(network.parameters(), other.parameters(), strict=True):
        own.data.lerp_(others.data, share)


def _draw_back(network: Network, stock: HubModel) -> None:
    _blend(network.bert.requires_grad_(False), Network(base(stock)).bert, _RETURN_TO_STOCK)


def teacher(domains: Sequence[Domain]) -> Network:
    """An encoder that matches better, and is eight times too slow. It learns only the vectors."""
    network, batches = Network(base(_TEACHER)), Batches(domains, 1)
    network.bert.encoder.layer[:_FROZEN_LAYERS].requires_grad_(False)

    def next_loss() -> Tensor:
        batch = batches.draw()._replace(themes=[], wordings=[])
        return loss(network, batch, network(batch.texts))["pairs"]

    train(network, next_loss, _TEACHER_STEPS, "teacher", _TEACHER_RATE)
    _draw_back(network, _TEACHER)
    return network


def distil(network: Network, teacher: Network, texts: Sequence[str]) -> None:
    """The network learns the main directions of the teacher's vectors joined with its own.

    Those are first rotated onto its own, so that its heads and themes still hold. It then goes
    halfway back, as the imitation alone also gathers clauses that only share a subject.
    """
    own, choose, before = network.read(texts), random.Random(0), deepcopy(network)
    shares = (teacher.read(texts).vectors, _TEACHERS_SHARE), (own.vectors, 1 - _TEACHERS_SHARE)
    both = torch.cat([vectors * share**0.5 for vectors, share in shares], dim=1)
    joined = nn.functional.normalize(both @ torch.linalg.eigh(both.T @ both)[1][:, -DIMENSIONS:])
    left, _, right = torch.linalg.svd(joined.T @ own.vectors)
    wanted = own._replace(vectors=joined @ left @ right)

    def next_loss() -> Tensor:
        rows = choose.sample(range(len(texts)), 128)
        return imitation_loss(network([texts[row] for row in rows]), wanted.take(rows), heads=0.1)

    train(network, next_loss, _DISTILLING_STEPS, "distilled", _DISTILLING_RATE)
    _blend(network, before, 0.5)


def prefer_statements(network: Network) -> None:
    """Adds to a text's wording a part of its log odds of being a cluster's statement.

    A part only, as a reviewer's own clause often makes a good label.
    """
    choose, stated = random.Random(0), [each for each in clusters() if each.statement]
    statements = [str(each.statement) for each in stated]
    texts = statements + [text for each in stated for text in choose.sample(each.clauses, 3)]
    features, is_statement = (
        torch.cat(network.all_pooled(texts), 1),
        np.arange(len(texts)) < len(stated),
    )
    odds = LogisticRegression(C=0.05, max_iter=300).fit(features.numpy(), is_statement)
    network.heads.weight.data[-1] += _PREFERENCE * torch.tensor(odds.coef_[0])
    network.heads.bias.data[-1] += _PREFERENCE * float(odds.intercept_[0])


def _correct_kinds(network: Network, examples: Sequence[Example], others: Sequence[str]) -> None:
    """Fits these examples, and holds the `others` as they are.

    Gradient steps stop short of that: "great location" would stay a bare verdict. The coded clauses
    cannot be fitted so closely, as an unmarked one may still be specific.
    """
    features = torch.cat(network.all_pooled([*others, *(each.text for each in examples)]), dim=1)
    allowed, head = allowed_kinds([example.kinds for example in examples]), network.heads
    before = head(features[: len(others)])[:, :-1].detach()
    optimizer = torch.optim.LBFGS(head.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimizer.zero_grad()
        held, fitted = head(features)[:, :-1].split([len(others), len(examples)])
        value = kind_loss(fitted, allowed, torch.ones(len(examples)))
        (value := value + _HOLD * (held - before).square().mean()).backward()
        return value

    optimizer.step(objective)


def _align(network: Network, texts: Sequence[str], wanted: Output, themes: Tensor) -> None:
    """Starts the last layers where they best give the teacher's outputs."""
    first, mean = network.all_pooled(texts)
    projection = Ridge(30, fit_intercept=False).fit(mean, wanted.vectors)
    logits = torch.column_stack([wanted.kinds, wanted.wording])
    heads = Ridge(30).fit(torch.cat([first, mean], dim=1), logits)
    network.projection.weight = nn.Parameter(torch.tensor(projection.coef_).float().contiguous())
    network.heads.weight = nn.Parameter(torch.tensor(heads.coef_).float().contiguous())
    network.heads.bias = nn.Parameter(torch.tensor(heads.intercept_).float())
    network.themes.weight = nn.Parameter(themes)


def _losses(network: Network, batches: Batches) -> Callable[[], Tensor]:
    def next_loss() -> Tensor:
        batch = batches.draw()
        return sum(loss(network, batch, network(batch.texts)).values())

    return next_loss


def multilingual(english: Sequence[Domain], others: Sequence[Domain]) -> Network:
    """It imitates the English matcher on English, and learns from coded reviews in others."""
    network, batches = Network(base(BASES["multilingual"])), Batches(others, seed=0)
    network.bert.encoder.layer[:_FROZEN_LAYERS].requires_grad_(False)
    texts, choose = _some(_training_texts(english), 36_000), random.Random(0)
    wanted, themes = _taught(texts), torch.tensor(shipped("labels").arrays["themes"])
    _align(network, texts[:4000], wanted.take(slice(4000)), themes)
    network.themes.requires_grad_(False)

    def next_loss() -> Tensor:
        if choose.random() < 0.2:
            return 0.3 * _losses(network, batches)()
        rows = choose.sample(range(len(texts)), 96)
        return 4 * imitation_loss(network([texts[row] for row in rows]), wanted.take(rows))

    train(network, next_loss, _MULTILINGUAL_STEPS, "multilingual")
    return network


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


def average_precision(network: Network, domain: Domain) -> float:
    """Of which reviews say each statement, with one threshold. A review is its best clause."""
    clauses = [example for example in domain.examples() if example.is_clause]
    statements = network.read([finding.statement for finding in domain.findings.values()]).vectors
    cosines = network.read([clause.text for clause in clauses]).vectors @ statements.T
    said = [
        [code in {m.code for m in marks} for code in domain.findings] for _, marks in domain.reviews
    ]
    scores = np.zeros(np.shape(said))
    np.maximum.at(scores, [clause.review for clause in clauses], cosines.numpy())
    return float(average_precision_score(np.ravel(said), scores.ravel()))


def _training_texts(domains: Sequence[Domain]) -> list[str]:
    texts = {example.text for domain in domains for example in domain.examples()}
    texts |= {
        text
        for d in domains
        for f in d.findings.values()
        for text in (f.statement, f.theme)
        if text
    }
    texts |= {example.text for example in (*lone_clauses(), *short_verdicts()[::3])}
    return sorted(texts.union(*graded_wordings().values()))


def _texts_for_the_teacher(data: Path, domains: Sequence[Domain]) -> list[str]:
    """Mostly real or ungrammatical ones, and talk about software for its jargon."""
    talks = read_talks(data / "transcripts" / "podcasts-train.jsonl")[::3]
    spoken = cutter(("en",)).cut([Review("", talk.full_text()) for talk in talks]).texts
    real = {e.text for domain in domains if domain.weight > 1 for e in domain.examples()}
    return [
        *sorted({text for each in clusters() for text in (each.statement, *each.clauses) if text}),
        *_some(sorted(real), 26_000),
        *_some(sorted(set(_training_texts(domains)) - real), 41_000),
        *_some(listed_phrases(data), 7000),
        *_some([text for text in spoken if 4 <= len(text.split()) <= 14], 4000),
    ]


def _texts_to_imitate(data: Path, domains: Sequence[Domain]) -> list[str]:
    """The training texts, authors' pros and cons, and a use of each word of the vocabulary."""
    texts, listed = _some(_training_texts(domains), 60_000), _some(listed_phrases(data), 10_000)
    pieces = json.loads((base(BASES["english"]) / "tokenizer.json").read_bytes())["model"]["vocab"]
    vocabulary = [piece for piece in pieces if piece.isascii() and piece.isalpha()][:16_000]
    return list(dict.fromkeys([*texts, *listed, *quick.varied(texts, vocabulary, seed=0)]))


def _taught(texts: Sequence[str]) -> Output:
    matcher, warnings = find_matcher("english", threads=1)
    if matcher is None:
        sys.exit(warnings[0])
    vectors, logits = map(torch.from_numpy, matcher.encode(texts))
    return Output(vectors, logits[:, :-1], logits[:, -1])


def _some(items: Sequence[Item], count: int) -> list[Item]:
    return random.Random(0).sample(items, count)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ("english", "quick", "multilingual", "teacher"))
