"""Train the matcher's three networks, and write the files that the product ships.

    python -m benchmarks.rebuild_matcher DATA [STAGE ...]

The stages are `english`, `quick` and `multilingual`, which take about 25, 10 and 25 minutes of one
core. The last two imitate the first. `choose` ships nothing: it trains without some whole domains,
and scores on them. An interrupted stage goes on from its checkpoint in `build/`.
"""

import json
import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from sklearn.linear_model import Ridge
from sklearn.metrics import average_precision_score
from torch import Tensor, nn

from benchmarks.matcher import quick, shipping
from benchmarks.matcher.examples import (
    Domain,
    Example,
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
from core.reviews._methods.clauses.matcher import BASES, find_matcher, shipped

Item = TypeVar("Item")

HELD_OUT = ("gadgets", "games", "whiteboard-features", "whiteboard-nps")

_CHECKPOINTS = Path("build")
_RATE, _WARM_UP = 1.5e-4, 30
_ENGLISH_STEPS, _HEAD_STEPS, _MULTILINGUAL_STEPS = 1000, 150, 450
_RETURN_TO_STOCK, _HOLD = 0.25, 0.2
_FROZEN_LAYERS = 4  # of the multilingual network, which keeps its languages aligned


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
        shipping.ship_encoder("english", network, base("english"), coarseness=0.6)
        shipping.ship_labels(network, written)
    if "quick" in stages:
        texts, folder = _texts_to_imitate(data, english), base("english")
        shipping.ship_quick(quick.distil(folder, texts, _taught(texts), 20), folder)
    if "multilingual" in stages:
        network = multilingual(english, [d for d in written if d.language != "en"])
        shipping.ship_encoder("multilingual", network, base("multilingual"), coarseness=1.0)


def base(name: str) -> Path:
    """The folder of a public model, with the description that transformers needs."""
    from huggingface_hub import hf_hub_download

    model = BASES[name]
    hf_hub_download(model.repository, "config.json", revision=model.revision)
    return model.folder()


def fine_tuned(domains: Sequence[Domain], name: str) -> Network:
    """It is drawn part of the way back to the stock encoder, which carries better to new domains.

    The heads are then fitted again (after Wortsman and others, 2022).
    """
    network, stock = Network(base("english")), Network(base("english"))
    train(network, _losses(network, Batches(domains, 1, [lone_clauses()])), _ENGLISH_STEPS, name)
    network.bert.requires_grad_(False)
    for tuned, before in zip(network.bert.parameters(), stock.bert.parameters(), strict=True):
        tuned.lerp_(before.detach(), _RETURN_TO_STOCK)
    batches = Batches(domains, 2, [lone_clauses(), *[short_verdicts()] * 2])
    train(network, _losses(network, batches), _HEAD_STEPS, f"{name}-heads")
    clauses = [e.text for d in domains if d.weight >= 1 for e in d.examples() if e.is_clause]
    _correct_kinds(
        network, short_verdicts(), [*_some(clauses, 9000), *(e.text for e in lone_clauses())]
    )
    network.bert.encoder.requires_grad_(True)
    network.narrow(_some([e.text for d in domains for e in d.examples() if e.states], 4000))
    return network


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
    network, batches = Network(base("multilingual")), Batches(others, seed=0)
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


def train(network: Network, next_loss: Callable[[], Tensor], steps: int, name: str) -> None:
    groups = [
        {"params": [*network.bert.parameters(), *network.projection.parameters()]},
        {"params": [*network.heads.parameters(), *network.themes.parameters()], "lr": 1e-3},
    ]
    optimizer = torch.optim.Adam(groups, lr=_RATE, fused=True)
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


def _texts_to_imitate(data: Path, domains: Sequence[Domain]) -> list[str]:
    """The training texts, authors' pros and cons, and a use of each word of the vocabulary."""
    texts, listed = _some(_training_texts(domains), 60_000), _some(listed_phrases(data), 10_000)
    pieces = json.loads((base("english") / "tokenizer.json").read_bytes())["model"]["vocab"]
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
    main(Path(sys.argv[1]), sys.argv[2:] or ("english", "quick", "multilingual"))
