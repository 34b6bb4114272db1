"""German: nouns have capitals, and a title needs the nominative."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from types import MappingProxyType

from core.toc._methods.default.text.grammar import Span
from core.toc._methods.default.text.languages.base import DictionaryGrammar, Tokens

_ENDING = re.compile(r"e[mnrs]?$")
_FEWEST_CAPITALS = 0.02  # automatic captions have none
_DATIVE = frozenset(["den", "aus", "bei", "mit", "nach", "von", "zu", "in", "an", "auf", "unter"])
# An adjective's ending with no article, from the article's ending and its own, before a singular.
# After "dem" and "des" the gender cannot be told.
_STRONG_ENDINGS = {
    ("e", "e"): "e",
    ("as", "e"): "es",
    ("er", "e"): "er",
    ("er", "en"): "e",
    ("en", "en"): "er",
}


class German(DictionaryGrammar):
    """Articles that can open a genitive are of class O."""

    conjunction = "und"
    noun_phrase = r"J?[NP]"
    longer_phrases = MappingProxyType({"@O@": "of", "@C@": "and"})
    closed_classes = MappingProxyType(
        {
            "T": "die das den dem",
            "A": """ein eine einen einem diese dieser dieses diesen diesem jede jeder jedes jeden
            jedem ihr ihre ihren ihrem ihrer ihres seine seinen seinem seiner seines am beim im ins
            vom zum zur""",
            "O": "der des eines einer von",
            "I": "an auf aus bei durch für gegen in mit nach ohne über um unter vor zu zwischen",
            "C": "und",
            "X": """abschnitt andere anderen anderer anderes art beispiel beispiele ding dinge
            einige einigen fall fälle fällen folgende folgenden folgender folgendes ihnen mal
            mehrere mehreren moment sache sachen sie teil verschiedene verschiedenen viele vielen
            weise weitere weiteren""",
        }
    )

    def classes(self, tokens: Tokens) -> str:
        inside = [token for before, token in pairwise(tokens) if before.isalpha()]
        nouns = {token for token in inside if token[0].isupper()}
        has_capitals = sum(token[0].isupper() for token in inside) > _FEWEST_CAPITALS * len(inside)

        @cache
        def word_class(token: str) -> str:
            if letter := self.closed_class(token):
                return letter
            if token in nouns:
                return "N"
            word = token.lower()
            if word in self.language.stop_words:
                return "X"
            lemma = self.lemma(word)
            if lemma[0].isupper() and (token[0].isupper() or not has_capitals):
                return "N"
            return "J" if _ENDING.search(word) and lemma != word else "V"

        classes = "".join(map(word_class, tokens))
        # Without an article, a word in -te or -ten may be a verb in the past.
        for match in re.finditer(r"(?<![TAOI])J", classes):
            if self.lemma(tokens[match.start()].lower()).endswith("n"):
                classes = f"{classes[: match.start()]}V{classes[match.end() :]}"
        return re.sub(r"J(?!N)", "X", classes)

    def as_title(self, tokens: Tokens, classes: str, span: Span) -> Sequence[str]:
        words = [
            token[0].upper() + token[1:] if letter == "N" else token.lower()
            for token, letter in zip(
                tokens[span.start : span.end], classes[span.start : span.end], strict=True
            )
        ]
        head = int(classes[span.start] == "J")
        before = tokens[span.start - 1].lower()
        article = before if classes[span.start - 1] in "TAO" and before != "von" else ""
        adjective, noun, rest = words[:head], words[head], words[head + 1 :]
        if span.kind == "and" and (len(rest) > 2 or self._nominative(rest[-1], before) != rest[-1]):
            return []
        if span.kind == "of" and len(rest) > 2 and not rest[1].endswith(("en", "er", "em")):
            return []  # "der große Hund" is the next subject, and no genitive
        nominative = self._nominative(noun, adjective[0] if adjective and not article else before)
        if adjective:
            is_plural = noun != self.lemma(noun) and not noun.endswith("s")
            adjective = self._without_article(adjective[0], article, is_plural)
        return [*adjective, nominative, *rest] if nominative else []

    def _nominative(self, noun: str, before: str) -> str:
        """Or "" for a genitive that the dictionary lacks."""
        lemma = self.lemma(noun)
        if noun.endswith("s") and before in ("des", "eines", "dieses", "ihres", "seines", "jedes"):
            return lemma if self.is_known(noun) else ""
        is_dative = before in _DATIVE or before.endswith("en")
        if noun.endswith("n") and noun != lemma and self.lemma(noun[:-1]) == lemma:
            is_weak_plural = noun[:-1] == lemma and not lemma.endswith("er")  # "Regeln", "Quellen"
            if (
                self.is_known(noun[:-1])
                and not is_weak_plural
                and (is_dative or noun[:-1] != lemma)
            ):
                return noun[:-1]
        return noun

    def _without_article(self, adjective: str, article: str, is_plural: bool) -> list[str]:
        root = _ENDING.sub("", adjective)
        own = adjective.removeprefix(root)
        if is_plural or (own == "e" and not article):
            return [root + "e"]
        if article in ("ein", "ihr"):
            return [adjective]
        ending = _STRONG_ENDINGS.get(("e" if article.endswith("e") else article[-2:], own))
        return [root + ending] if ending and article != "zur" else []
