"""Which language a text is in.

py3langid gives each text's likelihood in each language. That says little of "ok" or "super", so a
collection is read as a mixture: its shares of the languages are estimated by EM, and are the prior
for each of its texts. With no evidence at all, the answer is English.
"""

import re
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.text.lang.language import ENGLISH, LANGUAGES, Language
from core.text.tokens import words

_CHARACTERS_READ = 400
_TEXTS_SAMPLED = 300
_EM_ROUNDS = 20
# Before any text is read: one English text, and one more that is spread over the other languages.
_PRIOR_COUNTS = np.array([1.0 if code == "en" else 1 / len(LANGUAGES) for code in LANGUAGES])
# An eighth of English prose is these words, which its neighbours lack, unlike "in" and "was".
_ONLY_ENGLISH = frozenset(["the", "and", "that", "with", "this", "you", "it", "from", "which"])
_PLAINLY_ENGLISH = 0.08
# One of these settles that a review is English, and spares it the detector.
_ENGLISH_WORD = re.compile(
    r"\b(?:the|and|that|with|this|you|it|from|very|not|my|have|they|but|good|great|nice|are)\b",
    re.I,
)
_PLAINLY_OWN = 0.3  # the share of a text's words that are a language's stop words
_SHORTEST_FOREIGN = 20  # characters, below which the detector is guessing
_FOREIGN = 1e-3  # the detector is far too sure of itself

_loading = threading.Lock()


def language_of(texts: str | Sequence[str]) -> Language:
    """The main language of one text, or of a collection."""
    if isinstance(texts, str):
        starts = range(0, len(texts), max(_CHARACTERS_READ, len(texts) // _TEXTS_SAMPLED))
        texts = [texts[start : start + _CHARACTERS_READ] for start in starts]
    sample = [text[:_CHARACTERS_READ] for text in texts[:: len(texts) // _TEXTS_SAMPLED + 1]]
    said = words(" ".join(sample))
    # Loading the detector takes a second and 100 MB, more than many a whole task.
    if sum(word in _ONLY_ENGLISH for word in said) >= _PLAINLY_ENGLISH * len(said):
        return ENGLISH
    return list(LANGUAGES.values())[int(_posteriors(sample).sum(axis=0).argmax())]


def languages_of(texts: Sequence[str]) -> list[Language]:
    """The language of each text. One too short to tell takes after the others."""
    languages = list(LANGUAGES.values())
    return [languages[place] for place in _posteriors(texts).argmax(axis=1)]


def foreign(texts: Sequence[str], codes: Sequence[str]) -> NDArray[np.bool_]:
    """Whether each text is plainly in none of these languages, whatever the texts beside it."""
    stop_words = [LANGUAGES[code].stop_words for code in codes if code != "en"]

    def is_foreign(text: str) -> bool:
        if len(text.encode(errors="replace")) < _SHORTEST_FOREIGN:
            return False
        if "en" in codes and _ENGLISH_WORD.search(text):
            return False
        said = words(text := text[:_CHARACTERS_READ])
        if not said or any(
            sum(w in own for w in said) > _PLAINLY_OWN * len(said) for own in stop_words
        ):
            return False
        with _loading:
            chances = dict(_detector().rank(text.lower()))
        return bool(sum(chances[code] for code in codes) < _FOREIGN)

    return np.fromiter(map(is_foreign, texts), np.bool_, len(texts))


def _posteriors(texts: Sequence[str]) -> NDArray[np.float32]:
    with _loading:
        detector = _detector()
    likelihoods = np.ones((len(texts), len(LANGUAGES)), dtype=np.float32)
    for row, text in zip(likelihoods, texts, strict=True):
        if any(map(str.isalpha, text)):
            found = dict(detector.rank(text[:_CHARACTERS_READ]))
            row[:] = [found[code] for code in LANGUAGES]
    counts = _PRIOR_COUNTS
    for _ in range(_EM_ROUNDS):
        posteriors = likelihoods * counts.astype(np.float32)
        posteriors /= posteriors.sum(axis=1, keepdims=True)
        counts = _PRIOR_COUNTS + posteriors.sum(axis=0)
    return posteriors


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    detector.set_languages(list(LANGUAGES))
    return detector
