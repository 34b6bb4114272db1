"""Trained networks as the small files that the product ships."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from benchmarks.matcher.examples import Domain, clusters, statements
from benchmarks.matcher.network import Network
from benchmarks.matcher.quick import QuickNetwork
from core._files import write_file
from core.reviews._methods.clauses.candidates import SUBJECT
from core.reviews._methods.clauses.matcher import DIMENSIONS, FOLDER, WEIGHTS, dequantized, shipped
from core.text.english import aspect_words, is_noun
from core.text.tokens import words

_PARTICULAR = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|our)\b|day's|\d\d")
_NOUN = re.compile(r" \w+ (?:is|are|has|have|do|does)\b")  # which is the rest of the subject
_REVIEWERS = {"user", "users", "customer", "customers"}  # who call themselves "I"
_GENERIC = 4  # a theme of so many domains may name findings that lack its word


def ship_english(network: Network, base: Path, written: Sequence[Domain]) -> None:
    ship_encoder("english", network, base, coarseness=0.6)
    ship_labels(written, _array(network.themes.weight), shipped("labels").data["judges"])


def shipped_english(base: Path) -> Network:
    network, archive = Network(base), shipped("english")
    for key in archive.data["changed"]:
        network.bert.get_parameter(key).data += torch.tensor(dequantized(archive.arrays, key))
    weights, biases = (torch.tensor(archive.arrays[name]) for name in ("output", "output_bias"))
    network.projection.weight = nn.Parameter(weights[:DIMENSIONS].chunk(2, dim=1)[1].clone())
    network.heads.weight = nn.Parameter(weights[DIMENSIONS:])
    network.heads.bias = nn.Parameter(biases[DIMENSIONS:])
    network.themes.weight = nn.Parameter(torch.tensor(shipped("labels").arrays["themes"]))
    return network


def ship_encoder(name: str, network: Network, base: Path, coarseness: float) -> None:
    """Only what training changed. `coarseness` is the step, in a row's standard deviations."""
    before, arrays = load_file(base / "model.safetensors"), dict[str, Any]()
    changed = [key for key, _ in network.bert.named_parameters() if key.startswith("encoder.")]
    changed = [key for key in changed if network.bert.get_parameter(key).requires_grad]
    for key in changed:
        arrays |= _quantized(key, network.bert.get_parameter(key) - before[key], coarseness)
    of_mean = torch.cat([torch.zeros_like(network.projection.weight), network.projection.weight], 1)
    arrays["output"] = _array(torch.cat([of_mean, network.heads.weight]))
    arrays["output_bias"] = _array(torch.cat([torch.zeros(DIMENSIONS), network.heads.bias]))
    _write(name, {"changed": changed}, arrays)


def ship_quick(quick: QuickNetwork, base: Path) -> None:
    arrays = _quantized("pieces", quick.table(), 0.35) | {"start": _array(quick.start)}
    for name, layer in (("hidden", quick.hidden), ("output", quick.output)):
        arrays |= {name: _array(layer.weight), f"{name}_bias": _array(layer.bias)}
    _write("quick", {"tokenizer": (base / "tokenizer.json").read_text(encoding="utf-8")}, arrays)


def ship_labels(written: Sequence[Domain], themes: Any, judges: Mapping[str, Any]) -> None:
    """The written statements and themes, the judges, and the themes' projection."""
    findings = [list(domain.findings.values()) for domain in written if domain.language == "en"]
    domains = Counter(theme for own in findings for theme in {f.theme for f in own} if theme)
    others = [f.statement for own in findings for f in own], [each.statement for each in clusters()]
    said = sorted(t for t in set(statements()).union(*others) if t and not _PARTICULAR.search(t))
    uses = Counter(word for text in said for word in set(words(text)))
    nouns = {word for word in aspect_words(list(uses)) if is_noun(word)}
    data = {
        "statements": said,
        "uses": dict(sorted(uses.items())),
        "nouns": sorted(nouns - _REVIEWERS),
        **_like_subjects(said, nouns),
        "themes": sorted(theme for theme, count in domains.items() if count >= _GENERIC),
        "judges": judges,
    }
    _write("labels", data, {"themes": themes})


def _like_subjects(said: Sequence[str], nouns: set[str]) -> dict[str, Any]:
    """What is said of several subjects, and the subjects of which the same things are said."""
    predicates = defaultdict(set)
    for subject in filter(None, map(SUBJECT.match, said)):
        noun, predicate = subject[1].lower(), subject.string[subject.end() :]
        if noun in nouns and (noun.endswith("s") or subject.start(1)):  # or it may be a verb
            predicates[noun].add(predicate)

    def are_alike(one: str, other: str) -> bool:
        shared = len(predicates[one] & predicates[other])
        is_enough = shared >= max(2, min(len(predicates[one]), len(predicates[other])) ** 0.5 / 2)
        return is_enough and one != other and one.endswith("s") == other.endswith("s")

    alike = {one: [other for other in predicates if are_alike(one, other)] for one in predicates}
    uses = Counter(predicate for own in predicates.values() for predicate in own)
    return {
        "predicates": sorted(p for p, count in uses.items() if count > 1 and not _NOUN.match(p)),
        "like_subjects": {one: others for one, others in alike.items() if others},
    }


def _quantized(name: str, tensor: Tensor, coarseness: float) -> dict[str, Any]:
    values = _array(tensor)
    if values.ndim == 1:
        return {name: values.astype(np.float16)}
    step = (coarseness * values.std(axis=1, keepdims=True)).clip(min=1e-6).astype(np.float16)
    return {name: np.round(values / step).clip(-127, 127).astype(np.int8), f"{name}.step": step}


def _array(tensor: Tensor) -> Any:
    return tensor.detach().numpy()


def _write(name: str, data: dict[str, Any], arrays: dict[str, Any]) -> None:
    FOLDER.mkdir(exist_ok=True)
    write_file(FOLDER / f"{name}.model", WEIGHTS.pack(data, arrays))
    shipped.cache_clear()
