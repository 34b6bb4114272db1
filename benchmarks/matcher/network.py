"""The matcher in torch, and its loss on a batch from one domain."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as fn
from transformers import AutoModel

from benchmarks.lora import HAS_BFLOAT16
from benchmarks.matcher.examples import Domain, Example, graded_wordings
from benchmarks.matcher.variation import garbled
from core.reviews._data.arrays import NOWHERE
from core.reviews._methods.clauses.matcher import (
    COMPLAINT,
    DIMENSIONS,
    KINDS,
    LONGEST,
    NARRATIVE,
    REQUEST,
)
from core.text.embeddings import read_tokenizer

THEME_DIMENSIONS = 64
_ROW = 64  # tokens. Several texts share a row, as padding would double the time.
_SCALE, _EVEN = 16.0, 0.55  # a pair's log odds of stating one finding: scale × (cosine − even)
_FINDINGS, _CLAUSES_EACH, _OTHERS, _FRAGMENTS, _GARBLED = 20, 3, 18, 2, 8  # in a batch
_LONE = 14  # of each source
_GRADED = {1.0: 4, 0.45: 3, 0.0: 6}


class Output(NamedTuple):
    vectors: Tensor
    kinds: Tensor  # logits
    wording: Tensor  # the log odds of being a statement that can be read alone

    def take(self, rows: Any) -> "Output":
        return Output(*(part[rows] for part in self))


class Network(nn.Module):  # type: ignore[misc]
    """The vector is from the mean of the tokens. The heads also see the first token."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        # Each example is seen about once, so dropout would only slow the training.
        no_dropout = {"attention_probs_dropout_prob": 0.0, "hidden_dropout_prob": 0.0}
        self.bert = AutoModel.from_pretrained(folder, add_pooling_layer=False, **no_dropout)
        self.bert.embeddings.requires_grad_(False)
        width = self.bert.config.hidden_size
        self.heads = nn.Linear(2 * width, len(KINDS) + 1)
        self.projection = nn.Linear(width, width, bias=False).requires_grad_(False)
        nn.init.eye_(self.projection.weight)
        self.themes = nn.Linear(width, THEME_DIMENSIONS, bias=False)
        self._tokenize = read_tokenizer(folder / "tokenizer.json")

    def forward(self, texts: Sequence[str]) -> Output:
        return self._output(*self.pooled(texts))

    def _output(self, first: Tensor, mean: Tensor) -> Output:
        logits = self.heads(torch.cat([first, mean], dim=1))
        return Output(fn.normalize(self.projection(mean)), logits[:, :-1], logits[:, -1])

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def read(self, texts: Sequence[str]) -> Output:
        return self._output(*self.all_pooled(texts))

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def all_pooled(self, texts: Sequence[str]) -> tuple[Tensor, ...]:
        parts = [self.pooled(texts[start : start + 128]) for start in range(0, len(texts), 128)]
        return tuple(map(torch.cat, zip(*parts, strict=True)))

    def narrow(self, texts: Sequence[str]) -> None:
        """Keeps the main directions of these texts' vectors. Half lose nothing that is measured."""
        axes = torch.linalg.svd(self.read(texts).vectors, full_matrices=False)[2][:DIMENSIONS]
        self.projection.weight = nn.Parameter(axes.contiguous())
        self.themes.weight = nn.Parameter(self.themes.weight @ axes.T)

    def pooled(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        tokens = [[*ids[:-1][: LONGEST - 1], ids[-1]] for ids in map(self._tokenize, texts)]
        rows: list[list[tuple[int, int, int]]] = []
        for text in sorted(range(len(texts)), key=lambda text: -len(tokens[text])):
            row = next((row for row in rows if len(row) + len(tokens[text]) <= _ROW), None)
            if row is None:
                rows.append(row := [])
            row += [(token, place, text) for place, token in enumerate(tokens[text])]
        padded = [row + [(0, 1, -1)] * (_ROW - len(row)) for row in rows]
        ids, places, owners = torch.tensor(padded).unbind(dim=2)
        mask = torch.where(owners[:, :, None] == owners[:, None, :], 0.0, -1e4)[:, None]
        first = getattr(self.bert.embeddings, "padding_idx", -1) + 1  # MPNet's places start later
        with torch.autocast("cpu", enabled=HAS_BFLOAT16):
            hidden = self.bert(ids, attention_mask=mask, position_ids=first + places)[0].float()
        own = (owners.flatten() == torch.arange(len(texts))[:, None]).float()
        hidden = hidden.flatten(0, 1)
        return (own * (places.flatten() == 0)) @ hidden, own @ hidden / own.sum(1, keepdim=True)


class Batch(NamedTuple):
    """Its texts are the examples, the findings' statements, their themes, and some wordings."""

    domain: Domain
    examples: list[Example]
    codes: list[str]
    themes: list[str]
    wordings: list[tuple[str, float]]  # with how well each would do as a label

    @property
    def texts(self) -> list[str]:
        return [
            *(example.text for example in self.examples),
            *(self.domain.findings[code].statement for code in self.codes),
            *self.themes,
            *(text for text, _ in self.wordings),
        ]


class Batches:
    """Draws a domain by its size, some of its findings, and clauses for and against them.

    `lone` are sources of clauses from elsewhere, which teach only the kinds.
    """

    def __init__(
        self, domains: Sequence[Domain], seed: int, lone: Sequence[Sequence[Example]] = ()
    ) -> None:
        self._random, self._domains = random.Random(seed), domains
        self._lone = lone
        self._graded = graded_wordings()
        self._examples = {domain: list(domain.examples()) for domain in domains}
        self._stating: dict[tuple[Domain, str], list[Example]] = defaultdict(list)
        for domain, examples in self._examples.items():
            for example in examples:
                for code in example.states:
                    self._stating[domain, code].append(example)
        self._sizes = [d.weight * sum(bool(e.states) for e in self._examples[d]) for d in domains]

    def draw(self) -> Batch:
        choose = self._random
        (domain,) = choose.choices(self._domains, self._sizes)
        sizes = {c: len(found) for c in domain.findings if (found := self._stating[domain, c])}
        # The findings of a theme come together, as they are the hardest to tell apart.
        turns = {f.theme: choose.random() for f in domain.findings.values() if f.theme} | {None: 0}
        codes = sorted(sizes, key=lambda c: choose.expovariate(sizes[c] ** 0.7))
        codes = sorted(codes, key=lambda c: turns[domain.findings[c].theme])[:_FINDINGS]
        examples = [
            example
            for code in codes
            for example in choose.sample(
                self._stating[domain, code], min(_CLAUSES_EACH, sizes[code])
            )
        ]
        others = [example for example in self._examples[domain] if not example.states]
        # Denials and words on rivals are few, and are what a plain encoder gets wrong.
        others.sort(key=lambda e: choose.expovariate(3 if e.contradicts & set(codes) else 1))
        examples = list(dict.fromkeys(examples + others[:_OTHERS]))
        examples += [each for source in self._lone for each in choose.sample(source, _LONE)]
        themes = sorted({theme for code in codes if (theme := domain.findings[code].theme)})
        fragments = [(self._fragment(e.text), 0.0) for e in choose.sample(examples, _FRAGMENTS)]
        graded = [(t, g) for g, n in _GRADED.items() for t in choose.sample(self._graded[g], n)]
        slips = {garbled(domain.findings[c].statement, choose) for c in codes[:_GARBLED]}
        slips -= {domain.findings[c].statement for c in codes}
        wordings = [*fragments, *graded, *((text, 0.1) for text in sorted(slips))]
        return Batch(domain, examples, codes, themes, wordings)

    def _fragment(self, text: str) -> str:
        words = text.split()
        length = self._random.randint(1, max(1, min(len(words) - 1, 7)))
        start = self._random.randrange(len(words) - length + 1)
        return " ".join(words[start : start + length])


def loss(network: Network, batch: Batch, output: Output) -> dict[str, Tensor]:
    findings, examples = batch.domain.findings, batch.examples
    claims = len(examples) + len(batch.codes)
    names = list(findings)

    def table(rows: list[frozenset[str]], of_statements: bool) -> Tensor:
        rows = rows + [frozenset([code] * of_statements) for code in batch.codes]
        return torch.tensor([[name in row for name in names] for row in rows]).float()

    states = table([e.states for e in examples], True)
    may_state = states + table([e.may_state for e in examples], False)
    reviews = torch.tensor([e.review for e in examples] + [-2 - n for n in range(len(batch.codes))])
    same, has_finding = states @ states.T > 0, states.any(dim=1)
    # Two clauses with no listed finding may still say the same. A span and its clause are too easy.
    is_known = (has_finding[:, None] | has_finding) & (same | (may_state @ may_state.T == 0))
    is_known &= ~(same & (reviews[:, None] == reviews))
    is_own = torch.tensor([e.review != NOWHERE for e in examples] + [True] * len(batch.codes))
    is_known &= is_own[:, None] & is_own
    vectors = output.vectors[:claims]
    losses = {"pairs": _pair_loss(vectors @ vectors.T, same, is_known)}

    kinds = [e.kinds for e in examples] + [frozenset([findings[c].kind]) for c in batch.codes]
    weights = [1.0 if e.is_sure else 0.4 for e in examples] + [0.2] * len(batch.codes)
    losses["kinds"] = kind_loss(output.kinds[:claims], allowed_kinds(kinds), torch.tensor(weights))

    rows = [*range(len(examples), claims), *range(claims + len(batch.themes), len(output.wording))]
    wanted = [1.0] * len(batch.codes) + [grade for _, grade in batch.wordings]
    plain = [row for row, e in enumerate(examples) if e.is_sure and e.kinds == {NARRATIVE}]
    # The statements and the narrative are easy, and would drown the graded wordings.
    weights = torch.tensor(
        [0.5] * len(batch.codes) + [1.0] * len(batch.wordings) + [0.25] * len(plain)
    )
    losses["wording"] = fn.binary_cross_entropy_with_logits(
        output.wording[rows + plain], torch.tensor(wanted + [0.0] * len(plain)), weights
    )

    if batch.themes:
        of_findings = torch.tensor([[findings[n].theme == t for t in batch.themes] for n in names])
        themes = torch.cat([states @ of_findings.float(), torch.eye(len(batch.themes))])
        subjects = fn.normalize(network.themes(output.vectors[: len(themes)]))
        is_known = themes.any(dim=1)[:, None] & themes.any(dim=1) & ~torch.eye(len(themes)).bool()
        losses["themes"] = 0.15 * _pair_loss(subjects @ subjects.T, themes @ themes.T > 0, is_known)
    return losses


def allowed_kinds(kinds: Sequence[frozenset[int]]) -> Tensor:
    allowed = torch.tensor([[kind in row for kind in KINDS] for row in kinds]).float()
    # A complaint and the request to mend it are one finding, so its kind is not each clause's.
    allowed[:, [COMPLAINT, REQUEST]] = allowed[:, [COMPLAINT, REQUEST]].maximum(
        0.2 * allowed[:, [REQUEST, COMPLAINT]]
    )
    return allowed.clamp(min=0.01)


def kind_loss(logits: Tensor, allowed: Tensor, weights: Tensor) -> Tensor:
    return -((logits.softmax(dim=1) * allowed).sum(dim=1).log() * weights).mean()


def imitation_loss(
    found: Output, wanted: Output, kinds: float = 0.2, wording: float = 0.1
) -> Tensor:
    return (
        (1 - (found.vectors * wanted.vectors).sum(dim=1)).mean()
        + kinds * fn.cross_entropy(found.kinds, wanted.kinds.softmax(dim=1))
        + wording * fn.binary_cross_entropy_with_logits(found.wording, wanted.wording.sigmoid())
    )


def _pair_loss(cosines: Tensor, same: Tensor, is_known: Tensor) -> Tensor:
    """Ranking tells near misses apart, and the logistic part gives all domains one threshold."""
    logits, positive = _SCALE * (cosines - _EVEN), same & is_known
    negatives = logits.masked_fill(same | ~is_known, -1e4).logsumexp(dim=1, keepdim=True)
    ranking = fn.softplus(negatives - logits)[positive].mean()
    errors = fn.softplus(torch.where(same, -logits, logits)) * torch.where(same, 3.0, 1.0)
    return 0.5 * ranking + errors[is_known].sum() / (3 * positive.sum())
