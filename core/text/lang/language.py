"""The languages that Gistbench can tell apart."""

from dataclasses import dataclass
from functools import cached_property

from core.text.lang.en.stopwords import STOP_WORDS
from core.text.tokens import stem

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
