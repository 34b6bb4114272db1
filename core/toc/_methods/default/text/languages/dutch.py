"""Dutch: a noun follows its article and its adjectives."""

import re
from collections.abc import Sequence
from functools import cache
from types import MappingProxyType

from core.toc._methods.default.text.grammar import Span
from core.toc._methods.default.text.languages.base import DictionaryGrammar, Tokens

_ADJECTIVE = re.compile(r"(?:aal|air|baar|eel|ief|ig|isch|lijk|loos)$")


class Dutch(DictionaryGrammar):
    conjunction = "en"
    noun_phrase = r"J{0,2}[NP]P?"
    longer_phrases = MappingProxyType({"@O[TA]?@": "of", "@CT?@": "and"})
    closed_classes = MappingProxyType(
        {
            "T": "de het",
            "A": "een deze elke elk hun uw onze ons alle dergelijke sommige welke",
            "O": "van",
            "I": "aan bij door in met naar op over tussen uit voor zonder tijdens",
            "C": "en",
            "X": """aantal ander andere beetje deel ding dingen geval gevallen keer manier meeste
            moment paar verschillende volgende voorbeeld zelfde eigen twee drie""",
        }
    )

    def classes(self, tokens: Tokens) -> str:
        letters = list(map(cache(self._word_class), tokens))
        for place in range(1, len(tokens) - 1):
            if letters[place] in "NJ" and letters[place - 1] != "." and tokens[place][0].isupper():
                letters[place] = "P"
            elif letters[place : place + 2] == ["N", "N"] and _ADJECTIVE.search(tokens[place]):
                letters[place] = "J"
        nouns = set()
        for place in range(1, len(tokens) - 1):
            article = place - 1 - (letters[place - 1] == "J")
            if letters[place] == "N" and letters[article] in "TAO":
                nouns.add(tokens[place].lower())
        for place, token in enumerate(tokens):
            word = token.lower()
            is_plural = (
                letters[place] == "N"
                and word.endswith(("en", "s"))
                and word != self.lemma(word).lower()
            )
            if letters[place] == "N" and word not in nouns and not is_plural:
                letters[place] = "X"
        return "".join(letters)

    def as_title(self, tokens: Tokens, classes: str, span: Span) -> Sequence[str]:
        # "Het grote huis" would have to become "groot huis".
        keeps_article = classes[span.start] == "J" and tokens[span.start - 1].lower() == "het"
        return super().as_title(tokens, classes, span._replace(start=span.start - keeps_article))

    def _word_class(self, token: str) -> str:
        if letter := self.closed_class(token):
            return letter
        word = token.lower()
        lemma = self.lemma(word).lower()
        if word in self.language.stop_words:
            return "X"
        if lemma.endswith("en") and self.is_known(lemma + "d"):  # it has a present participle
            return "V"
        is_inflected = word.endswith("e") and not lemma.endswith("e")
        has_inflection = not word.endswith("e") and self.lemma(word + "e") == word
        return "J" if is_inflected or has_inflection else "N"
