"""Rebuild the shipped model of gaps from books in the node JSON and segmented transcripts."""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from core._errors import InputError
from core._files import write_file
from core.text.embeddings import Encoder, find_encoder
from core.toc._document.tree import Node
from core.toc._network.fitting import Examples, fit, logistic_loss
from core.toc._network.model import Network, Scale, as_matrix
from core.toc._reading import read
from core.toc._segmentation import gap_model
from core.toc._segmentation.evidence import Content, Floats, cues
from core.toc._segmentation.gap_model import GapModel
from core.toc._segmentation.units import Units, split_units

_FEWEST_TEXTS_WITH_CUE = 20  # so that no passage can be read back
_FOLDS = 3
_SHARE_OF_PLAIN_GAPS = 0.3
_CHAPTER_WORDS = (1500, 14_000)
_WORDS_FROM_EACH_BOOK = 60_000  # more would outweigh the speech


class _Example(NamedTuple):
    units: Units
    content: Content
    is_boundary: NDArray[np.bool_]
    sampled: NDArray[np.int64]


def read_transcripts(path: Path) -> list[list[list[str]]]:
    """The sentences of each segment of each line of `{"segments": [{"sentences": [...]}]}`."""
    with path.open(encoding="utf-8") as lines:
        found = [[part["sentences"] for part in json.loads(line)["segments"]] for line in lines]
    return [kept for parts in found if len(kept := list(filter(None, parts))) > 1]


def train(texts: Sequence[Sequence[str]], encoder: Encoder) -> GapModel:
    """Learn from texts that are given section by section."""
    random = np.random.default_rng(0)
    examples = [_example(sections, encoder, random) for sections in texts]
    texts_with = Counter(
        cue for example in examples for cue in {c for row in cues(example.units) for c in row}
    )
    common = sorted(cue for cue, count in texts_with.items() if count >= _FEWEST_TEXTS_WITH_CUE)
    columns = {cue: column for column, cue in enumerate(common)}

    wording = [gap_model.cue_matrix(example.units, columns) for example in examples]
    cue_weights, cue_scores = _fit_linear(examples, wording, strength=0.07)
    embeddings = [example.content.embeddings for example in examples]
    meaning = [gap_model.meaning_matrix(rows) for rows in embeddings if rows is not None]
    meaning_weights, meaning_scores = _fit_linear(examples, meaning, strength=0.03)
    return GapModel(
        columns,
        cue_weights,
        meaning_weights,
        with_embeddings=_fit_network(examples, cue_scores, meaning_scores),
        words_alone=_fit_network(examples, cue_scores),
    )


def _example(sections: Sequence[str], encoder: Encoder, random: np.random.Generator) -> _Example:
    units = split_units("\n\n".join(sections))
    offsets = np.cumsum([len(section) + 2 for section in sections[:-1]])
    is_boundary = np.zeros(len(units), dtype=bool)
    is_boundary[np.abs(units.starts - offsets[:, None]).argmin(axis=1)] = True
    sampled = is_boundary | (random.random(len(units)) < _SHARE_OF_PLAIN_GAPS)
    content = Content.of(units, units.embed(encoder))
    return _Example(units, content, is_boundary, np.flatnonzero(sampled[1:]) + 1)


def _sample(examples: Sequence[_Example], matrices: Sequence[Any]) -> tuple[Any, NDArray[Any]]:
    rows = [matrix[example.sampled] for example, matrix in zip(examples, matrices, strict=True)]
    labels = np.concatenate([example.is_boundary[example.sampled] for example in examples])
    return sparse.vstack(rows) if sparse.issparse(rows[0]) else np.vstack(rows), labels


def _fit_linear(
    examples: list[_Example], matrices: list[Any], strength: float
) -> tuple[Floats, list[Floats]]:
    """Weights, and each text's scores by weights that never saw it, for the network to learn on."""

    def weights(left_out: int | None) -> Any:
        kept = [index for index in range(len(examples)) if index % _FOLDS != left_out]
        sample = _sample([examples[i] for i in kept], [matrices[i] for i in kept])
        return LogisticRegression(C=strength, tol=3e-4).fit(*sample).coef_[0]

    folds = [weights(fold) for fold in range(_FOLDS)]
    return weights(None), [matrix @ folds[index % _FOLDS] for index, matrix in enumerate(matrices)]


def _fit_network(examples: list[_Example], *scores: list[Floats]) -> Network:
    tables = [
        gap_model.features(example.units, example.content, own)
        for example, *own in zip(examples, *scores, strict=True)
    ]
    names, random = list(tables[0]), np.random.default_rng(0)
    rows, labels = _sample(examples, [as_matrix(table, names) for table in tables])
    network = Network.untrained(Scale.fitted(names, rows), (64,), random)
    sizes = np.ones(len(rows), dtype=int)
    gaps = Examples(network.scale(rows), labels.astype(np.float32), sizes)
    list(fit(network, gaps, logistic_loss, passes=6, decay=1, random=random))
    network.biases[-1][:] += np.log(_SHARE_OF_PLAIN_GAPS)
    return network


def _chapters(node: Node) -> Iterator[Node]:
    words = len(node.full_text().split())
    if words > _CHAPTER_WORDS[1]:
        for child in node.children:
            yield from _chapters(child)
    elif words > _CHAPTER_WORDS[0] and len(node.children) > 1:
        yield node


def _read_texts(path: Path) -> Iterator[list[str]]:
    if path.suffix == ".jsonl":
        yield from (["\n\n".join(part) for part in parts] for parts in read_transcripts(path))
        return
    chapters = list(_chapters(read(path)))
    words = 0
    for index in np.random.default_rng(0).permutation(len(chapters)):
        sections = [node.text for _, node in chapters[index].walk() if node.text.strip()]
        if len(sections) > 2 and words <= _WORDS_FROM_EACH_BOOK:
            words += len(chapters[index].full_text().split())
            yield sections


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    files = parser.parse_args().files
    encoder, reasons = find_encoder(True)
    if encoder is None:
        raise InputError(f"Training needs embeddings. {reasons[0]}")
    model = train([text for path in files for text in _read_texts(path)], encoder)
    write_file(gap_model.SHIPPED, model.to_bytes())


if __name__ == "__main__":
    main()
