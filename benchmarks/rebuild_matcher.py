"""Train the matcher's three networks, and write the files that the product ships.

    python -m benchmarks.rebuild_matcher DATA [STAGE ...]

The stages are `english`, `distilled`, `quick`, `multilingual` and `judges`, and each builds on
those before. With bfloat16 they take about 10, 120, 5, 10 and 6 minutes of one core, and without it
up to four times as long. `choose` ships nothing: it trains without some whole domains, and scores
on them. An interrupted stage goes on from its checkpoint in `build/`.
"""

import json
import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import Ridge
from sklearn.metrics import average_precision_score
from torch import Tensor, nn

from benchmarks.matcher import judges, quick, shipping
from benchmarks.matcher.distilling import distil, sharpen
from benchmarks.matcher.examples import (
    Domain,
    coded_domains,
    listed_phrases,
    lone_clauses,
    short_verdicts,
    statements,
    training_texts,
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
from benchmarks.matcher.training import base, draw_back, some, train
from core.reviews._methods.clauses.matcher import BASES, find_matcher, shipped

HELD_OUT = ("gadgets", "games", "whiteboard-features", "whiteboard-nps")

_STAGES = ("english", "distilled", "quick", "multilingual", "judges")
_ENGLISH_STEPS, _HEAD_STEPS, _MULTILINGUAL_STEPS = 1000, 150, 450
_HOLD, _SEEDS = 0.2, (0, 1)
_FROZEN_LAYERS = 4  # of the multilingual network, which keeps its languages aligned


def main(data: Path, stages: Sequence[str]) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    coded, written = coded_domains(data), written_domains()
    english = [*coded, *(domain for domain in written if domain.language == "en")]
    corpora = list(judges.corpora(data, coded, written))
    if "choose" in stages:
        network = fine_tuned([d for d in english if d.name not in HELD_OUT], "choose")
        for domain in (domain for domain in english if domain.name in HELD_OUT):
            print(domain.name, f"{average_precision(network, domain):.3f}")
    if "english" in stages:
        network = fine_tuned(english, "english")
        shipping.ship_english(network, base(BASES["english"]), written)
    if "distilled" in stages:
        network = shipping.shipped_english(base(BASES["english"]))
        distil(network, data, english, graded := judges.graded_clauses(corpora))
        sharpen(network, english, graded)
        _correct_kinds(network, english)
        shipping.ship_english(network, base(BASES["english"]), written)
    if "quick" in stages:
        texts, folder = _texts_to_imitate(data, english), base(BASES["english"])
        shipping.ship_quick(quick.distil(folder, texts, _taught(texts), 20), folder)
    if "multilingual" in stages:
        network = multilingual(english, [d for d in written if d.language != "en"])
        shipping.ship_encoder("multilingual", network, base(BASES["multilingual"]), coarseness=1.0)
    if "judges" in stages:
        fits = ((c.name, judges.selection_of(c, seed)) for c in corpora for seed in _SEEDS)
        themes = shipped("labels").arrays["themes"]
        shipping.ship_labels(written, themes, judges.fitted(*judges.judged(fits)))


def fine_tuned(domains: Sequence[Domain], name: str) -> Network:
    """The heads are fitted again once the encoder has been drawn back."""
    network = Network(base(BASES["english"]))
    train(network, _losses(network, Batches(domains, 1, [lone_clauses()])), _ENGLISH_STEPS, name)
    draw_back(network, BASES["english"])
    batches = Batches(domains, 2, [lone_clauses(), *[short_verdicts()] * 2])
    train(network, _losses(network, batches), _HEAD_STEPS, f"{name}-heads")
    _correct_kinds(network, domains)
    network.bert.encoder.requires_grad_(True)
    network.narrow(some([e.text for d in domains for e in d.examples() if e.states], 4000))
    return network


def _correct_kinds(network: Network, domains: Sequence[Domain]) -> None:
    """Fits the short verdicts, and holds other clauses as they are.

    Gradient steps stop short of that: "great location" would stay a bare verdict. The coded clauses
    cannot be fitted so closely, as an unmarked one may still be specific.
    """
    clauses = [e.text for d in domains if d.weight >= 1 for e in d.examples() if e.is_clause]
    others, examples = [*some(clauses, 9000), *(e.text for e in lone_clauses())], short_verdicts()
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
    texts, choose = some(training_texts(english), 36_000), random.Random(0)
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


def _texts_to_imitate(data: Path, domains: Sequence[Domain]) -> list[str]:
    """Training texts, pros and cons, statements, and a use of each word of the vocabulary."""
    texts, listed = some(training_texts(domains), 60_000), some(listed_phrases(data), 10_000)
    pieces = json.loads((base(BASES["english"]) / "tokenizer.json").read_bytes())["model"]["vocab"]
    vocabulary = [piece for piece in pieces if piece.isascii() and piece.isalpha()][:16_000]
    return list(
        dict.fromkeys(
            [*texts, *listed, *some(statements(), 15_000), *quick.varied(texts, vocabulary, seed=0)]
        )
    )


def _taught(texts: Sequence[str]) -> Output:
    matcher, warnings = find_matcher("english", threads=1)
    if matcher is None:
        sys.exit(warnings[0])
    vectors, logits = map(torch.from_numpy, matcher.encode(texts))
    return Output(vectors, logits[:, :-1], logits[:, -1])


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or _STAGES)
