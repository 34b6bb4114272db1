"""Trained networks as the small files that the product ships."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from benchmarks.matcher.examples import Domain
from benchmarks.matcher.network import Network
from benchmarks.matcher.quick import QuickNetwork
from core._files import write_file
from core.reviews._methods.clauses.matcher import DIMENSIONS, FOLDER, WEIGHTS, shipped

_GENERIC = 4  # a theme of so many domains may name findings that lack its word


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


def ship_labels(english: Network, written: Sequence[Domain]) -> None:
    """The themes' projection, and the written statements and themes that may serve as labels."""
    findings = [list(domain.findings.values()) for domain in written if domain.language == "en"]
    themes = Counter(theme for own in findings for theme in {f.theme for f in own} if theme)
    statements = sorted({finding.statement for own in findings for finding in own})
    data = {
        "statements": statements,
        "themes": sorted(theme for theme, domains in themes.items() if domains >= _GENERIC),
    }
    # The vectors only make a shortlist, so they may be coarse.
    vectors = _quantized("statements", english.read(statements).vectors, 0.7)
    _write("labels", data, {"themes": _array(english.themes.weight), **vectors})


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
