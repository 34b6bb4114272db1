"""The languages that Gistbench knows, their connectives, and which one a text is in."""

import re
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.text.english import STOP_WORDS
from core.text.tokens import stem, words

_NAMES = """
af Afrikaans, am Amharic, ar Arabic, az Azerbaijani, be Belarusian, bg Bulgarian, bn Bengali,
ca Catalan, cs Czech, cy Welsh, da Danish, de German, el Greek, en English, es Spanish, et Estonian,
eu Basque, fa Persian, fi Finnish, fr French, ga Irish, gl Galician, gu Gujarati, he Hebrew,
hi Hindi, hr Croatian, hu Hungarian, hy Armenian, id Indonesian, is Icelandic, it Italian,
ja Japanese, ka Georgian, kk Kazakh, km Khmer, kn Kannada, ko Korean, lo Lao, lt Lithuanian,
lv Latvian, mk Macedonian, ml Malayalam, mn Mongolian, mr Marathi, ms Malay, my Burmese, ne Nepali,
nl Dutch, no Norwegian, pa Punjabi, pl Polish, pt Portuguese, ro Romanian, ru Russian, si Sinhala,
sk Slovak, sl Slovenian, sq Albanian, sr Serbian, sv Swedish, sw Swahili, ta Tamil, te Telugu,
th Thai, tl Tagalog, tr Turkish, uk Ukrainian, ur Urdu, uz Uzbek, vi Vietnamese, zh Chinese
"""


@dataclass(frozen=True)
class Language:
    code: str  # of ISO 639-1, which is what a model saves
    name: str  # in English

    @property
    def spaced(self) -> bool:
        """Whether it puts spaces between words."""
        return self.code not in ("ja", "km", "lo", "my", "th", "zh")

    @cached_property
    def stop_words(self) -> frozenset[str]:
        """Its function words, in lower case, or none where there is no list."""
        if self.code == "en":
            return STOP_WORDS
        from stop_words import LANGUAGE_MAPPING, get_stop_words

        code = "nb" if self.code == "no" else self.code
        return frozenset(get_stop_words(code) if code in LANGUAGE_MAPPING else ())

    def stem(self, word: str) -> str:
        """The Snowball stem of a word in lower case, or the word where Snowball has no rules."""
        return stem(word, self.name.lower())


LANGUAGES = {code: Language(code, name) for code, name in map(str.split, _NAMES.split(","))}
ENGLISH = LANGUAGES["en"]


# The few function words by which clauses are found


class Connectives(NamedTuple):
    """Each is words or runs of words, divided by bars."""

    contrasting: str = ""  # these open a clause wherever they stand
    joining: str = ""  # these also join mere words, as in "clean and quiet"
    subordinating: str = ""  # where a run-on sentence is best cut


_BY_LANGUAGE = {
    "en": Connectives(
        "but|however|although|whereas|except|though|yet",
        "and|while|because|which",
        "so|when|then|after|if|since|until|also|even|i|they",
    ),
    "de": Connectives(
        "aber|jedoch|obwohl|sondern|allerdings",
        "und|weil|denn",
        "wenn|dass|als|dann|ich",
    ),
    "es": Connectives(
        "pero|aunque|sin embargo|sino",
        "y|porque|ya que",
        "cuando|que|si|además",
    ),
    "fr": Connectives(
        "mais|cependant|pourtant|par contre|sauf",
        "et|car|parce que",
        "quand|donc|puis|si|je",
    ),
    "it": Connectives(
        "ma|però|tuttavia|anche se",
        "e|perché|mentre",
        "quando|quindi|poi|che",
    ),
    "nl": Connectives(
        "maar|hoewel|echter|behalve",
        "en|omdat|want",
        "als|toen|dus|ik",
    ),
    "pt": Connectives(
        "mas|porém|embora|no entanto",
        "e|porque|pois",
        "quando|que|então|depois",
    ),
    "ru": Connectives(
        "но|однако|хотя|зато",
        "и|а|потому что",
        "когда|если|что|потом",
    ),
    "ja": Connectives("しかし|ただし"),
    "zh": Connectives("但是|不过|可是|然而"),
}


def connectives_of(codes: Iterable[str]) -> Connectives:
    """Those of all these languages. A language with no entry is cut at its punctuation."""
    known = [_BY_LANGUAGE[code] for code in codes if code in _BY_LANGUAGE]
    return Connectives(*("|".join(filter(None, kind)) for kind in zip(*known, strict=True)))


# Detection. py3langid gives each text's likelihood in each language. That says little of "ok" or
# "super", so a collection is read as a mixture: its shares of the languages are estimated by EM,
# and are the prior for each of its texts. With no evidence at all, the answer is English.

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
    found_words = words(" ".join(sample))
    # Loading the detector takes a second and 100 MB, more than many a whole task.
    if sum(word in _ONLY_ENGLISH for word in found_words) >= _PLAINLY_ENGLISH * len(found_words):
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
        found_words = words(text := text[:_CHARACTERS_READ])
        if not found_words or any(
            sum(w in own for w in found_words) > _PLAINLY_OWN * len(found_words)
            for own in stop_words
        ):
            return False
        chances = dict(detector().rank(text.lower()))
        return bool(sum(chances[code] for code in codes) < _FOREIGN)

    return np.fromiter(map(is_foreign, texts), np.bool_, len(texts))


def _posteriors(texts: Sequence[str]) -> NDArray[np.float32]:
    likelihoods = np.ones((len(texts), len(LANGUAGES)), dtype=np.float32)
    for row, text in zip(likelihoods, texts, strict=True):
        if any(map(str.isalpha, text)):
            found = dict(detector().rank(text[:_CHARACTERS_READ]))
            row[:] = [found[code] for code in LANGUAGES]
    counts = _PRIOR_COUNTS
    for _ in range(_EM_ROUNDS):
        posteriors = likelihoods * counts.astype(np.float32)
        posteriors /= posteriors.sum(axis=1, keepdims=True)
        counts = _PRIOR_COUNTS + posteriors.sum(axis=0)
    return posteriors


def detector() -> Any:
    """Loaded once, whichever threads ask."""
    with _loading:
        return _loaded_detector()


@cache
def _loaded_detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    loaded = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    loaded.set_languages(list(LANGUAGES))
    return loaded
