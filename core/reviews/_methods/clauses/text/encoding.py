"""The embedding models that the method uses, and a memory of the clauses that they have seen."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core._progress import Progress, silent
from core.reviews._data.arrays import Floats
from core.text import embeddings
from core.text.hub import HubModel

_BATCH, _LONGEST = 32, 48  # texts, and tokens
# Pages read a corpus right after its fit, and again after every edit.
_MOST_REMEMBERED = 60_000
_remembered: OrderedDict[tuple[str, str], Floats] = OrderedDict()
_remembering = threading.Lock()


class Models(NamedTuple):
    clauses: HubModel
    words: HubModel


ENGLISH = Models(embeddings.ENGLISH_OPINION, embeddings.ENGLISH_MEANING)
MULTILINGUAL = Models(embeddings.MULTILINGUAL, embeddings.MULTILINGUAL)
BY_NAME = {models.clauses.repository: models for models in (ENGLISH, MULTILINGUAL)}


class Encoding(NamedTuple):
    """An encoder that is at hand."""

    name: str
    encoder: embeddings.Encoder
    threads: int | None = None

    def vectors(self, texts: Sequence[str], progress: Progress = silent, task: str = "") -> Floats:
        with _remembering:
            found = {text: _remembered.get((self.name, text)) for text in texts}
        new = [text for text, vector in found.items() if vector is None]
        made = self.encoder.encode(
            new,
            max_tokens=_LONGEST,
            batch_size=_BATCH,
            threads=self.threads,
            progress=progress,
            task=task,
        )
        with _remembering:
            for text, vector in zip(new, made, strict=True):
                found[text] = _remembered[self.name, text] = vector.astype(np.float16)
            while len(_remembered) > _MOST_REMEMBERED:
                _remembered.popitem(last=False)
        rows = np.array([found[text] for text in texts], dtype=np.float32)
        return rows.reshape(len(texts), embeddings.DIMENSIONS)


def find_encoding(
    model: HubModel, wanted: bool = True, progress: Progress = silent, threads: int | None = None
) -> tuple[Encoding | None, list[str]]:
    encoder, warnings = embeddings.find_encoder(wanted, progress, model)
    return None if encoder is None else Encoding(model.repository, encoder, threads), warnings
