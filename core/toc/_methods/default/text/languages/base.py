"""What a language supplies: a class for each token, and the phrases that they form."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from core.text.lang import ENGLISH, Language
from core.text.tokens import Token, tokenize
from core.toc._methods.default.text.grammar import Span

_SPACE_BESIDE_OWN_SCRIPT = re.compile(r"(?<=[^\x00-\x7f]) | (?=[^\x00-\x7f])")

Tokens = Sequence[str]
"""As written, with a full stop before each sentence and after the last."""

Found = tuple[Span, Sequence[str]]
"""A phrase's place, and its words as a title has them. Lower case means the usual spelling."""


class Grammar(ABC):
    """Classes are the letters of `grammar`. A doubtful word is left out, so phrases stay whole."""

    conjunction: ClassVar[str]
    comma: ClassVar[str] = ","
    closed_classes: ClassVar[Mapping[str, str]]  # each class's words
    # A noun with its modifiers, and each kind of phrase that may end in one: see `phrases`.
    noun_phrase: ClassVar[str]
    longer_phrases: ClassVar[Mapping[str, str]]

    def __init__(self, language: Language) -> None:
        self.language = language
        self.closed = {w: name for name, own in self.closed_classes.items() for w in own.split()}

    def tokenize(self, run: str) -> list[Token]:
        return tokenize(run)

    def stem(self, word: str) -> str:
        return self.language.stem(word)

    def join(self, words: Sequence[str]) -> str:
        title = " ".join(words).replace(" ,", ",")
        return title if self.language.spaced else _SPACE_BESIDE_OWN_SCRIPT.sub("", title)

    @abstractmethod
    def classes(self, tokens: Tokens) -> str: ...

    def phrases(self, tokens: Tokens, classes: str) -> Iterator[Found]:
        """`longer_phrases` are patterns in which "@" is a noun phrase, tried where one starts."""
        noun_phrase = re.compile(self.noun_phrase)
        whole = f"(?>{self.noun_phrase})"
        patterns = [
            (kind, re.compile(pattern.replace("@", whole)))
            for pattern, kind in {"@": "noun", **self.longer_phrases}.items()
        ]
        starts = {match.start() for match in noun_phrase.finditer(classes)}
        for start in sorted(starts | {match.start() for match in re.finditer("G", classes)}):
            for kind, pattern in patterns:
                if match := pattern.match(classes, start):
                    span = Span(
                        start, match.end(), kind, True, self.ends_whole(classes, match.end())
                    )
                    if words := self.as_title(tokens, classes, span):
                        yield span, words

    def ends_whole(self, classes: str, end: int) -> bool:
        return True

    def as_title(self, tokens: Tokens, classes: str, span: Span) -> Sequence[str]:
        """The phrase's words as they stand alone, or none if that cannot be told."""
        return [token.lower() for token in tokens[span.start : span.end]]

    def closed_class(self, token: str) -> str | None:
        """The class of a token that needs no dictionary."""
        word = token.lower().replace("’", "'")
        if word in self.closed:
            return self.closed[word]
        if not any(map(str.isalpha, word)):
            return "," if word == self.comma else "9" if word[0].isdigit() else "."
        is_letter = len(word) == 1 and self.language.spaced
        return "X" if is_letter or word in ENGLISH.stop_words else None  # manuals quote English


class DictionaryGrammar(Grammar):
    """For a language in which the lemmas of a dictionary help to tell verbs from other words."""

    def lemma(self, word: str) -> str:
        from simplemma import lemmatize

        return lemmatize(word, self.language.code)

    def is_known(self, word: str) -> bool:
        from simplemma import is_known

        return is_known(word, self.language.code)
