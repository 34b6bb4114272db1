"""Rebuild the shipped segmentation model from the training books and transcripts."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.ndimage import maximum_filter1d
from sklearn.linear_model import LogisticRegression, Ridge

from benchmarks.measure import data_folder
from core import InputError, toc
from core._files import write_file
from core.text.embeddings import Encoder, find_encoder
from core.toc._network import Examples, FeatureScaler, Network, fit, logistic_loss
from core.toc._segmentation import model as gap_model
from core.toc._segmentation.evidence import UnitContent, contrasts, cues
from core.toc._segmentation.fixed_cuts import (
    LONGEST_ADVERT,
    PRIOR_ODDS_OF_JOIN,
    SHORTEST_TEXT,
    WORD_FEATURES,
    join_features,
)
from core.toc._segmentation.model import CountModel, GapModel, Variant, count_features
from core.toc._segmentation.units import Floats, Units, split_units

_FEWEST_TEXTS_WITH_CUE = 40  # so that no passage can be read back
_FOLDS = 3
_SHARE_OF_PLAIN_GAPS = 0.2
_GAPS_A_GROUP = 8  # the network takes a few dozen groups at each step
_CHAPTER_WORDS = (1500, 14_000)
_WORDS_FROM_EACH_BOOK = 60_000  # more would outweigh the speech
_PROSE = ("chapter", "part")  # which weigh half as much as a kind of speech in the model of counts
_TRANSCRIPTS = {
    "talk": "talks-train",
    "podcast": "podcasts-train",
    "meeting": "meetings-train",
    "lecture": "physics-dev",
}
_ADVERT_TITLE = re.compile(r"ad(?: \d)?", re.IGNORECASE)
_UNITS_BESIDE_ADVERT, _UNITS_OF_OTHER_TEXT = 30, 6
_EXCERPTS_JOINED, _EXCERPT_WORDS, _BOUNDARIES_TRIED = 600, (250, 8000), 6


class Text(NamedTuple):
    """Every text teaches the model of counts, and some the gaps too.

    Texts of one `source` may be related. `adverts` are places among the `sections`.
    """

    kind: str
    sections: Sequence[str]
    teaches_gaps: bool = True
    source: str = ""
    adverts: Sequence[int] = ()


class _Example(NamedTuple):
    text: Text
    fold: int
    units: Units
    content: UnitContent
    is_boundary: NDArray[np.bool_]
    sampled: NDArray[np.int64]


def train(texts: Sequence[Text], encoder: Encoder) -> GapModel:
    """Each stage learns from scores by weights that never saw the text."""
    random = np.random.default_rng(0)
    folds = np.cumsum([text.teaches_gaps for text in texts]) % _FOLDS  # a part stays with its whole
    examples = [_example(t, fold, encoder, random) for t, fold in zip(texts, folds, strict=True)]
    texts_with = Counter(
        cue for each in examples if each.text.teaches_gaps for cue in set().union(*cues(each.units))
    )
    common = sorted(cue for cue, count in texts_with.items() if count >= _FEWEST_TEXTS_WITH_CUE)
    columns = {cue: column for column, cue in enumerate(common)}
    cue_matrices = [gap_model.cue_matrix(example.units, columns) for example in examples]
    cue_weights, wording = _fit_linear(examples, cue_matrices, strength=0.07)
    embeddings = (example.content.embeddings for example in examples)
    meaning_matrices = [gap_model.meaning_matrix(rows) for rows in embeddings if rows is not None]
    meaning_weights, meaning = _fit_linear(examples, meaning_matrices, strength=0.03)
    variants = {}
    for embeds in (True, False):
        contents = [e.content if embeds else replace(e.content, embeddings=None) for e in examples]
        differences = [contrasts(content) for content in contents]
        for is_english in (True, False):
            scores = [wording, meaning][: is_english * (1 + embeds)]
            tables = [
                gap_model.features(example.units, own, rest)
                for example, own, *rest in zip(examples, differences, *scores, strict=True)
            ]
            network, log_odds = _fit_network(examples, tables, random)
            counts = _fit_counts(examples, log_odds, is_english)
            variants[gap_model.variant_tag(is_english, embeds)] = Variant(network, counts)
    adverts = _fit_adverts(examples, cue_matrices, random)
    words_alone, with_embeddings = _fit_joins(examples, random)
    weights = (cue_weights, meaning_weights, adverts, words_alone, with_embeddings)
    return GapModel(columns, *weights, variants)


def _example(text: Text, fold: int, encoder: Encoder, random: np.random.Generator) -> _Example:
    units = split_units("\n\n".join(text.sections))
    offsets = np.cumsum([len(section) + 2 for section in text.sections[:-1]])
    is_boundary = np.zeros(len(units), dtype=bool)
    is_boundary[np.abs(units.starts - offsets[:, None]).argmin(axis=1)] = True
    sampled = is_boundary | (random.random(len(units)) < _SHARE_OF_PLAIN_GAPS)
    content = UnitContent.of(units, units.embed(encoder))
    return _Example(text, fold, units, content, is_boundary, np.flatnonzero(sampled[1:]) + 1)


def _sample(
    examples: list[_Example], matrices: list[Any], left_out: int
) -> tuple[Any, NDArray[Any]]:
    pairs = zip(examples, matrices, strict=True)
    kept = [(e, matrix) for e, matrix in pairs if e.text.teaches_gaps and e.fold != left_out]
    rows = [matrix[example.sampled] for example, matrix in kept]
    labels = np.concatenate([example.is_boundary[example.sampled] for example, _ in kept])
    return sparse.vstack(rows) if sparse.issparse(rows[0]) else np.vstack(rows), labels


def _fit_linear(
    examples: list[_Example], matrices: list[Any], strength: float
) -> tuple[Floats, list[Floats]]:
    *folds, whole = (
        LogisticRegression(C=strength, tol=3e-4).fit(*_sample(examples, matrices, fold)).coef_[0]
        for fold in range(_FOLDS + 1)
    )
    return whole, [matrix @ folds[e.fold] for e, matrix in zip(examples, matrices, strict=True)]


def _fit_network(
    examples: list[_Example], tables: list[Floats], random: np.random.Generator
) -> tuple[Network, list[Floats]]:
    """The mean of the folds' networks, as one, and each text's log odds."""
    table: Floats = np.vstack(tables).astype(np.float32)
    scale = FeatureScaler.fitted(gap_model.feature_names(table), table[::4])
    inputs = np.split(scale(table), np.cumsum([len(each) for each in tables[:-1]]))
    folds = [Network.untrained(scale, (64,), random) for _ in range(_FOLDS)]
    for fold, network in enumerate(folds):
        rows, labels = _sample(examples, inputs, fold)
        sizes = np.full(len(rows) // _GAPS_A_GROUP, _GAPS_A_GROUP)
        order = random.permutation(len(rows))[: sizes.sum()]
        gaps = Examples(rows[order], labels[order].astype(np.float32), sizes)
        list(fit(network, gaps, logistic_loss, passes=8, decay=1, random=random))
        network.biases[-1][:] += np.log(_SHARE_OF_PLAIN_GAPS)
    mean = Network(
        scale,
        [
            np.hstack([n.weights[0] for n in folds]),
            np.vstack([n.weights[1] for n in folds]) / _FOLDS,
        ],
        [np.hstack([n.biases[0] for n in folds]), np.mean([n.biases[1] for n in folds], axis=0)],
    )
    pairs = zip(examples, inputs, strict=True)
    return mean, [folds[example.fold].layers(rows)[-1][:, 0] for example, rows in pairs]


def _fit_counts(examples: list[_Example], log_odds: list[Floats], is_english: bool) -> CountModel:
    pairs = zip(examples, log_odds, strict=True)
    rows = np.array(
        [count_features(odds, e.units.words, is_english=is_english) for e, odds in pairs]
    )
    counts = np.log([len(example.text.sections) for example in examples])
    kinds = np.array([example.text.kind for example in examples])
    shares = np.array([(0.5 if kind in _PROSE else 1) / (kinds == kind).sum() for kind in kinds])
    lowest, highest = np.zeros(rows.shape[1]), np.full(rows.shape[1], np.inf)
    if is_english:  # density counts from that of the sparsest kind of text up to a conversation's
        lowest[1] = min(np.median(rows[kinds == kind, 1]) for kind in set(kinds))
        highest[1] = np.median(rows[kinds == "podcast", 1])
    else:  # nothing in it could tell the lectures from the rest
        shares[kinds == "lecture"] = 0
    ridge = Ridge(alpha=1e-3).fit(rows.clip(lowest, highest), counts, shares)
    return CountModel(np.append(ridge.coef_, ridge.intercept_), lowest, highest)


def _fit_adverts(examples: list[_Example], cues: list[Any], random: np.random.Generator) -> Floats:
    """Adverts' units against those around them, and a few of every text that has none."""
    rows, labels = [], []
    for example, matrix in zip(examples, cues, strict=True):
        is_advert = np.isin(np.cumsum(example.is_boundary), example.text.adverts)
        kept = maximum_filter1d(is_advert, 2 * _UNITS_BESIDE_ADVERT + 1)
        if not is_advert.any():
            kept[random.integers(len(kept), size=_UNITS_OF_OTHER_TEXT)] = True
        rows.append(matrix[kept])
        labels.append(is_advert[kept])
    fitted = LogisticRegression(C=0.03, class_weight="balanced")
    fitted.fit(sparse.vstack(rows), np.concatenate(labels))
    # With no intercept, wording that was never seen, such as a new sponsor's, counts neither way.
    return np.asarray(fitted.coef_[0])


def _fit_joins(examples: list[_Example], random: np.random.Generator) -> tuple[Floats, Floats]:
    """Joins of excerpts from different sources, against the boundaries within texts."""
    sources = defaultdict(list)
    for example in examples:
        sources[example.text.source].append(example)
    groups, rows, labels = list(sources.values()), [], []
    for _ in range(_EXCERPTS_JOINED):
        chosen = random.permutation(len(groups))[: random.choice([1, 1, 1, 2, 3, 4])]
        texts = [groups[group][random.integers(len(groups[group]))] for group in chosen]
        content, boundaries, joins = _joined(texts, random)
        words = content.words_before
        ends = words[[0, *joins, -1]]
        others = [cut for cut in boundaries if np.abs(ends - words[cut]).min() >= SHORTEST_TEXT]
        cuts = [*joins, *random.permutation(others)[:_BOUNDARIES_TRIED].tolist()]
        rows += list(join_features(content, cuts))
        labels += [cut in joins for cut in cuts]
    table = np.array(rows)
    return _fit_join_odds(table[:, :WORD_FEATURES], labels), _fit_join_odds(table, labels)


def _fit_join_odds(table: Floats, labels: list[bool]) -> Floats:
    fitted = LogisticRegression(C=100, max_iter=2000).fit(table, labels)
    return np.append(fitted.coef_, fitted.intercept_ + np.log(PRIOR_ODDS_OF_JOIN))


def _joined(
    examples: list[_Example], random: np.random.Generator
) -> tuple[UnitContent, list[int], list[int]]:
    """Some whole sections of each text, as one text, with its boundaries and its joins."""
    words: list[list[str]] = []
    embeddings, boundaries, starts = [], list[int](), []
    for example in examples:
        edges = np.array([0, *np.flatnonzero(example.is_boundary), len(example.units)])
        before = example.content.words_before[edges]
        wanted = np.exp(random.uniform(*np.log(_EXCERPT_WORDS)))
        first = random.integers(max(int((before <= before[-1] - wanted).sum()), 1))
        last = min(int(np.searchsorted(before, before[first] + wanted)), len(edges) - 1)
        starts.append(len(words))
        boundaries += (edges[first + 1 : last] - edges[first] + len(words)).tolist()
        words += example.units.words[edges[first] : edges[last]]
        embeddings.append(np.asarray(example.content.embeddings)[edges[first] : edges[last]])
    units = replace(examples[0].units, words=words)
    return UnitContent.of(units, np.vstack(embeddings)), boundaries, starts[1:]


def read_transcripts(path: Path) -> list[list[list[str]]]:
    """The sentences of each segment of each line of `{"segments": [{"sentences": [...]}]}`."""
    with path.open(encoding="utf-8") as lines:
        found = [[part["sentences"] for part in json.loads(line)["segments"]] for line in lines]
    return [kept for parts in found if len(kept := list(filter(None, parts))) > 1]


def training_texts(data: Path) -> Iterator[Text]:
    for kind, name in _TRANSCRIPTS.items():
        for line in (data / "transcripts" / f"{name}.jsonl").read_bytes().splitlines():
            parts = [part for part in json.loads(line)["segments"] if part["sentences"]]
            sections = ["\n\n".join(part["sentences"]) for part in parts]
            # A longer one runs on into the talk, as its end was not marked.
            adverts = [
                place
                for place, part in enumerate(parts)
                if _ADVERT_TITLE.fullmatch(part.get("title") or "")
                and len(sections[place].split()) <= LONGEST_ADVERT
            ]
            if len(sections) > 1:
                yield Text(kind, sections, kind != "lecture", kind, adverts)
    for path in sorted((data / "books" / "train").glob("*.json")):
        chapters, words = list(_chapters(toc.read(path))), 0
        for index in np.random.default_rng(0).permutation(len(chapters)):
            if len(sections := _sections(chapters[index])) > 2 and words <= _WORDS_FROM_EACH_BOOK:
                words += len(chapters[index].full_text().split())
                yield Text("chapter", sections, source=path.stem)
                # Short texts, of which the model of counts would otherwise see none.
                inner = map(_sections, chapters[index].children)
                yield from (Text("part", part, False, path.stem) for part in inner if len(part) > 2)


def _sections(node: toc.Node) -> list[str]:
    return [part.text for _, part in node.walk() if part.text.strip()]


def _chapters(node: toc.Node) -> Iterator[toc.Node]:
    words = len(node.full_text().split())
    if words > _CHAPTER_WORDS[1]:
        for child in node.children:
            yield from _chapters(child)
    elif words > _CHAPTER_WORDS[0] and len(node.children) > 1:
        yield node


def main() -> None:
    texts = list(training_texts(data_folder(__doc__)))
    encoder, reasons = find_encoder(True)
    if encoder is None:
        raise InputError(f"Training needs embeddings. {reasons[0]}")
    write_file(gap_model.SHIPPED, train(texts, encoder).to_bytes())


if __name__ == "__main__":
    main()
