"""Words, tokens, stems and sentences, in any script and with no downloaded data."""

import re
from functools import cache, lru_cache
from typing import Any, NamedTuple

import regex

# Chinese and Japanese put no spaces between words. For counting, each character stands for one:
# saved vocabularies and phrase ids rest on that, and no change to a dictionary can move it.
_UNSPACED = r"[\p{Han}\p{Hiragana}]"
_LETTERS = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]+"
_WORD = regex.compile(rf"{_LETTERS}(?:['’]{_LETTERS})*|{_UNSPACED}", regex.V1)
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)*")  # the same words, three times as fast
_SPACE_OR_NOT = bytes(b"x "[chr(code).isspace()] for code in range(256))
_UNSPACED_RUN = regex.compile(
    r"([[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}]]+)",
    regex.V1,
)
_TOKEN = regex.compile(
    rf"{_LETTERS}(?=n['’]t\b)|n['’]t\b"  # do|n't, as the tagger's lexicon has it
    rf"|(?<=\w)['’](?:s|re|ve|ll|d|m)\b"
    rf"|{_LETTERS}(?:(?:[\-_]|(?<=\d)[.,](?=\d)|['’](?!(?:s|re|ve|ll|d|m)\b)){_LETTERS})*"
    rf"(?:(?:\+\+|#)(?!\w))?"  # C++, C#
    rf"|\S",
    regex.V1 | regex.IGNORECASE,
)


class Token(NamedTuple):
    text: str
    start: int
    end: int


def words(text: str) -> list[str]:
    """The words in lower case, for counting. Hyphens split words, and apostrophes do not."""
    lowered = text.lower().replace("’", "'")
    return _ASCII_WORD.findall(lowered) if lowered.isascii() else _WORD.findall(lowered)


def word_count(text: str) -> int:
    """Spaces part the words of ASCII text, and are far quicker to find."""
    if not text.isascii():
        return len(words(text))
    return f" {text}".encode().translate(_SPACE_OR_NOT).count(b" x")


def word_tokens(text: str) -> list[Token]:
    """The same words as written, with their places in `text`."""
    return [Token(match[0], *match.span()) for match in _WORD.finditer(text)]


def tokenize(text: str) -> list[Token]:
    """Treebank-style tokens for tagging: punctuation and clitics apart, `worst-case` whole."""
    return _with_whole_words(_TOKEN, text)


def whole_words(text: str) -> list[Token]:
    """As `word_tokens`, for words that people will read: 电池 is one, and not two."""
    return _with_whole_words(_WORD, text)


def _with_whole_words(pattern: "regex.Pattern[str]", text: str) -> list[Token]:
    """The matches of `pattern`, and in scripts without spaces the words of ICU's dictionaries."""
    tokens: list[Token] = []
    start = 0
    for place, part in enumerate([text] if text.isascii() else _UNSPACED_RUN.split(text)):
        if place % 2:
            from icu4py.breakers import WordBreaker

            for word in WordBreaker(part, "root"):
                tokens.append(Token(word, start, start := start + len(word)))
        else:
            matches = pattern.finditer(text, start, start := start + len(part))
            tokens += [Token(match[0], *match.span()) for match in matches]
    return tokens


@lru_cache(maxsize=2**18)
def stem(word: str, language: str = "english") -> str:
    """The Snowball stem, in lower case, or the word itself in a language that Snowball lacks."""
    stemmer = _stemmer(language)
    return str(stemmer.stem(word)) if stemmer else word


@cache
def _stemmer(language: str) -> Any:
    """Saved models hold NLTK's stems, from which those of newer Snowball releases differ."""
    from nltk import SnowballStemmer  # slow to import

    return SnowballStemmer(language) if language in SnowballStemmer.languages else None


# Sentences

_STOPS = "。｡！？।؟۔።"  # of Chinese, Japanese, Hindi, Arabic, Urdu and Amharic
_HAN_OR_KANA = r"[\u3040-\u30ff\u3400-\u9fff]"
# Up to a blank line, or to an end of a sentence that Punkt does not know.
_PARAGRAPH = re.compile(
    rf"\S(?:[^\n!?{_STOPS}]+|\n(?![^\S\n]*\n)|(?<!{_HAN_OR_KANA})[!?]"
    rf"|[!?{_STOPS}]+[」』](?=[とっ]))*"  # a Japanese quotation, with the rest of its sentence
    rf"[!?{_STOPS}」』”）]*"
)
_ABBREVIATIONS = "al approx cf ch dr e.g eq fig i.e inc jr mr mrs ms mt p pp prof sec st u.k u.s vs"


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence. A blank line always ends one."""
    return [
        (paragraph.start() + start, paragraph.start() + end)
        for paragraph in _PARAGRAPH.finditer(text)
        for start, end in _splitter().span_tokenize(paragraph[0].rstrip())
    ]


@cache
def _splitter() -> Any:
    from nltk import punkt  # slow to import

    parameters = punkt.PunktParameters()
    parameters.abbrev_types = set(_ABBREVIATIONS.split())
    return punkt.PunktSentenceTokenizer(parameters)
