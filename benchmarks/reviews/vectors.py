"""Gistbench's own encoder, for the peers, and a way to embed each text only once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

from core.text.embeddings import ENGLISH_OPINION, MULTILINGUAL, Encoder, find_encoder

Vectors = NDArray[np.float32]

_TEXTS_A_BATCH = 32


def embed(texts: Sequence[str], language: str = "en") -> Vectors:
    model = ENGLISH_OPINION if language == "en" else MULTILINGUAL
    encoder, warnings = find_encoder(True, model=model)
    if encoder is None:
        raise SystemExit(warnings[0])
    return encoder.encode(texts, batch_size=_TEXTS_A_BATCH)


@contextmanager
def embedding_each_text_once() -> Iterator[None]:
    """Every method in the block shares its vectors with the others. Not for timing."""
    encode = Encoder.encode
    known: dict[tuple[Encoder, str], Vectors] = {}

    def remembering(encoder: Encoder, texts: Sequence[str], **options: Any) -> Vectors:
        if not len(texts):
            return encode(encoder, texts, **options)
        if new := [text for text in dict.fromkeys(texts) if (encoder, text) not in known]:
            for text, vector in zip(new, encode(encoder, new, **options), strict=True):
                known[encoder, text] = vector
        return np.array([known[encoder, text] for text in texts])

    with patch.object(Encoder, "encode", remembering):
        yield
