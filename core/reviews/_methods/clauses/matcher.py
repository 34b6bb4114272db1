"""The matcher: clauses as vectors that lie together when they state the same finding.

There are three networks, whose vectors share one space: a fine-tuned English encoder, a
multilingual one, and a quick one on words alone. `benchmarks.rebuild_matcher` trains them.
"""

import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from core._archive import Archive, Format, require, saved
from core._progress import Progress, silent
from core.reviews._data.arrays import Floats, Integers, from_bytes, to_bytes, unit_rows
from core.text import embeddings
from core.text.hub import HubModel

# What a clause does. The last three state a finding, and a bare verdict is general.
NARRATIVE, GENERAL_PRAISE, GENERAL_BLAME, PRAISE, COMPLAINT, REQUEST = KINDS = range(6)
DIMENSIONS = 192
OUTPUTS = DIMENSIONS + len(KINDS) + 1
LONGEST = 48  # tokens
WEIGHTS, FOLDER = Format("matcher"), Path(__file__).with_name("weights")
BASES = {"english": embeddings.ENGLISH_WEIGHTS, "multilingual": embeddings.MULTILINGUAL}

_BATCH = 32
_STEPS_A_LOGIT = 8
# Pages read a corpus right after its fit, and again after every edit.
_MOST_REMEMBERED = 100_000


class Encoded(NamedTuple):
    vectors: Floats  # of length 1
    logits: Floats  # of the `KINDS`, and last of being a statement that can be read alone

    @classmethod
    def of(cls, outputs: Floats) -> "Encoded":
        return cls(unit_rows(outputs[:, :DIMENSIONS]), outputs[:, DIMENSIONS:])

    @classmethod
    def of_bytes(cls, rows: Integers) -> "Encoded":
        logits = rows[:, DIMENSIONS:] / np.float32(_STEPS_A_LOGIT)
        return cls(from_bytes(rows[:, :DIMENSIONS]), logits)

    @property
    def kinds(self) -> Floats:
        """The chance of each."""
        return np.asarray(softmax(self.logits[:, :-1], axis=1))

    @property
    def wording(self) -> Floats:
        return self.logits[:, -1]

    def take(self, rows: Any) -> "Encoded":
        return Encoded(self.vectors[rows], self.logits[rows])

    def to_bytes(self) -> Integers:
        logits = np.round(self.logits * _STEPS_A_LOGIT).clip(-127, 127).astype(np.int8)
        return np.hstack([to_bytes(self.vectors), logits])


class Matcher(ABC):
    @abstractmethod
    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Encoded:
        """No text's result depends on the others."""


@saved("Encodings")
@dataclass(frozen=True, eq=False)
class Encodings:
    """What an encoder gave for a fit's texts, so that no later command encodes them again."""

    keys: Integers
    rows: Integers

    def __post_init__(self) -> None:
        require(self.rows.shape == (len(self.keys), OUTPUTS), "sizes differ")

    @cached_property
    def by_key(self) -> dict[int, Integers]:
        return dict(zip(self.keys.tolist(), self.rows, strict=True))

    def of(self, texts: Sequence[str]) -> Encoded:
        return Encoded.of_bytes(np.array([self.by_key[_key(text)] for text in texts]))


NO_ENCODINGS = Encodings(np.zeros(0, np.int64), np.zeros((0, OUTPUTS), np.int8))


@dataclass(frozen=True, eq=False)
class EncoderMatcher(Matcher):
    name: str  # in `BASES`
    encoder: embeddings.Encoder
    known: Encodings = NO_ENCODINGS
    threads: int | None = None

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Encoded:
        return Encoded.of_bytes(self._rows(texts, progress))

    def encodings(self, texts: Sequence[str], progress: Progress = silent) -> Encodings:
        distinct = list(dict.fromkeys(texts))
        keys = np.array(list(map(_key, distinct)), dtype=np.int64)
        return Encodings(keys, self._rows(distinct, progress))

    def _rows(self, texts: Sequence[str], progress: Progress) -> Integers:
        found = {text: self.known.by_key.get(_key(text)) for text in texts}
        with _remembering:
            unknown = (text for text, row in found.items() if row is None)
            found |= {text: _remembered.get((self.name, text)) for text in unknown}
        new = [text for text, row in found.items() if row is None]
        made = self._made(new, progress) if new else ()
        with _remembering:
            for text, row in zip(new, made, strict=True):
                found[text] = _remembered[self.name, text] = row.copy()
            while len(_remembered) > _MOST_REMEMBERED:
                _remembered.popitem(last=False)
        return np.array([found[text] for text in texts], np.int8).reshape(len(texts), OUTPUTS)

    def _made(self, texts: Sequence[str], progress: Progress) -> Integers:
        return self.encoder.encode(
            texts,
            max_tokens=LONGEST,
            batch_size=_BATCH,
            threads=self.threads,
            progress=progress,
            task="Reading what the clauses say",
            pool=self._pool,
        )

    def _pool(self, tokens: Floats) -> Integers:
        arrays = shipped(self.name).arrays
        pooled = np.hstack([tokens[:, 0], tokens.mean(axis=1)])
        # Unlike a matrix product, this adds in the same order for any number of texts.
        outputs = np.einsum("tp,op->to", pooled, arrays["output"]) + arrays["output_bias"]
        return Encoded.of(outputs).to_bytes()


_remembered: OrderedDict[tuple[str, str], Integers] = OrderedDict()
_remembering = threading.Lock()


def _key(text: str) -> int:
    digest = blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def encoder_name(languages: Sequence[str]) -> str:
    return "english" if tuple(languages) == ("en",) else "multilingual"


def find_matcher(
    name: str,
    known: Encodings = NO_ENCODINGS,
    *,
    wanted: bool = True,
    progress: Progress = silent,
    threads: int | None = None,
) -> tuple[EncoderMatcher | None, list[str]]:
    """The matcher, or None and a warning that says why."""
    base: HubModel = BASES[name]
    encoder, warnings = embeddings.find_encoder(wanted, progress, base, _Changes(name))
    return None if encoder is None else EncoderMatcher(name, encoder, known, threads), warnings


@dataclass(frozen=True)
class _Changes:
    """Equal for one name, so that an encoder is opened once."""

    name: str

    def __call__(self) -> Mapping[str, Floats]:
        arrays = shipped(self.name).arrays
        return {name: dequantized(arrays, name) for name in shipped(self.name).data["changed"]}


@cache
def shipped(name: str) -> Archive:
    with WEIGHTS.open(FOLDER / f"{name}.model") as archive:
        return archive


def dequantized(arrays: Mapping[str, Any], name: str) -> Floats:
    """A large tensor ships as small whole numbers, and a step for each row."""
    return np.asarray(arrays[name].astype(np.float32) * arrays.get(f"{name}.step", 1), np.float32)


def theme_vectors(vectors: Floats) -> Floats:
    """These lie together for the findings of one theme, and near its name."""
    return np.asarray(unit_rows(vectors @ shipped("labels").arrays["themes"].T))
