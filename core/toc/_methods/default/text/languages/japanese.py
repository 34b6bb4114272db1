"""Japanese: nouns are runs of kanji, katakana and Latin letters, and particles join them."""

import re
from collections.abc import Sequence
from types import MappingProxyType

import regex

from core.text.tokens import Token
from core.toc._methods.default.text.grammar import Span
from core.toc._methods.default.text.languages.base import Grammar, Tokens

_RUN = regex.compile(
    r"[\p{Han}々]+|[\p{Katakana}ー]+|\p{Hiragana}+|\p{Latin}(?:[\p{Latin}\d_+-]|\.\d)*|\d+|\S"
)
_KANJI, _HIRAGANA = regex.compile(r"[\p{Han}々]"), regex.compile(r"\p{Hiragana}")
# After any other hiragana, the kanji are the stem of a verb or an adjective.
_AFTER_A_NOUN = re.compile(r"[はがをにのとでもへやだ]|から|まで|より|など|する|し[てたなま]|され")
_DOING = re.compile(r"する|し[てたま]")


class Japanese(Grammar):
    conjunction, comma = "と", "、"
    noun_phrase = r"(?<![NP9])[NP]{1,3}(?![NP])"
    longer_phrases = MappingProxyType({"@O@": "of", "@C@(?!Z)": "and", "@U@(?=Z)": "of"})
    closed_classes = MappingProxyType(
        {
            "O": "の",
            "U": "を",
            "C": "と や",
            "X": """場合 必要 以下 以上 上記 下記 可能 部分 今日 自分 一部 通常 実際 最初 最後
            本当 多数""",
        }
    )

    def tokenize(self, run: str) -> list[Token]:
        return [Token(match[0], *match.span()) for match in _RUN.finditer(run)]

    def classes(self, tokens: Tokens) -> str:
        pairs = zip(tokens, [*tokens[1:], "."], strict=True)
        return "".join(
            self.closed_class(token) or _word_class(token, after) for token, after in pairs
        )

    def as_title(self, tokens: Tokens, classes: str, span: Span) -> Sequence[str]:
        # パッケージを作成する becomes パッケージの作成.
        words = super().as_title(tokens, classes, span)
        return [{"を": "の", "や": "と"}.get(word, word) for word in words]


def _word_class(token: str, after: str) -> str:
    if _HIRAGANA.match(token):
        return "Z" if _DOING.match(token) else "X"
    if not _KANJI.match(token):
        return "X" if len(token) == 1 else "P" if token.isascii() else "N"
    is_stem = _HIRAGANA.match(after) and not _AFTER_A_NOUN.match(after)
    return "X" if is_stem or len(token) == 1 or token.endswith("的") else "N"
