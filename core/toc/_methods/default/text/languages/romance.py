"""Spanish, French, Italian and Portuguese: a noun follows its article, and its adjectives it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from types import MappingProxyType
from typing import ClassVar

from core.text.tokens import Token, tokenize
from core.toc._methods.default.text.grammar import Span
from core.toc._methods.default.text.languages.base import DictionaryGrammar, Tokens

_ELIDED = re.compile(r"[^\W\d]{1,6}['’](?=\w)")
_ADVERB = re.compile(r".{3,}mente$")
_SHARE_AFTER_AN_ARTICLE = 0.25


class _Romance(DictionaryGrammar):
    """Of the closed classes, J stands before its noun, and M before a verb or a verb's pronoun."""

    noun_phrase = r"(?<![NJP])J?[NP][JP]{0,2}(?:D(?![TAOIN9]))?"
    longer_phrases = MappingProxyType(
        {
            "@O@": "of",
            "@OT@": "of",
            "@OT?@OT?@": "of",
            "@CT?@": "and",
            "G[TA]?@": "verb",
            "G[TA]?@OT?@": "verb",
        }
    )
    infinitives: ClassVar[tuple[str, ...]]  # endings
    participle: ClassVar[re.Pattern[str]]

    def tokenize(self, run: str) -> list[Token]:
        tokens = []
        for text, start, end in tokenize(run):
            cut = elided.end() if (elided := _ELIDED.match(text)) else 0
            tokens += [Token(text[:cut], start, start + cut)] * bool(cut)
            tokens.append(Token(text[cut:], start + cut, end))
        return tokens

    def join(self, words: Sequence[str]) -> str:
        return super().join(words).replace("' ", "'")

    def ends_whole(self, classes: str, end: int) -> bool:
        return classes[end : end + 2] != "ON"  # "sistema de archivos" is one term

    def as_title(self, tokens: Tokens, classes: str, span: Span) -> Sequence[str]:
        # In "archivos de configuración importantes" the adjective is the first noun's.
        is_doubtful = classes[span.start - 1] == "O" and classes[span.start + 1] in "JD"
        return [] if is_doubtful else super().as_title(tokens, classes, span)

    def classes(self, tokens: Tokens) -> str:
        closed = list(map(cache(self.closed_class), tokens))
        words, open_class = [token.lower() for token in tokens], cache(self._open_class)
        nouns = self._nouns(words, closed)
        classes = ["."]
        for token, word, letter in zip(tokens[1:], words[1:], closed[1:], strict=True):
            before = classes[-1]
            if letter is None:
                letter = open_class(word)
                if before != "." and not token.islower():
                    letter = "P"
                elif before in "NP" or classes[-2:] == ["N", "J"]:
                    letter = "V" if letter == "?" else letter
                elif word in nouns and (letter == "J" or before in "TAOIJC"):
                    letter = "X" if classes[-2:] == ["M", "T"] and letter != "J" else "N"
                elif letter in "J?":
                    letter = "N" if before == "O" else "X"
            classes.append(letter)
        return "".join(classes)

    def _nouns(self, words: Sequence[str], closed: Sequence[str | None]) -> set[str]:
        """The words that follow articles, where those are not a verb's pronouns."""
        uses, after = Counter(words), Counter[str]()
        for place in range(2, len(words)):
            article = place - 1 - (closed[place - 1] == "J")
            is_contraction = closed[article] == "O" and words[article] not in ("de", "di", "d'")
            if (closed[article] in ("T", "A") and closed[article - 1] != "M") or is_contraction:
                after[words[place]] += 1
        return {
            word
            for word, count in after.items()
            if self._open_class(word) in "J?"
            or (count >= _SHARE_AFTER_AN_ARTICLE * uses[word] and self._open_class(word) != "G")
        }

    def _open_class(self, word: str) -> str:
        """J for a noun or an adjective, and ? for one that may be a verb as well."""
        lemma = self.lemma(word).lower()
        if word in self.language.stop_words or _ADVERB.match(word):
            return "X"
        if lemma.endswith(self.infinitives) and self._is_verb(lemma):
            return "G" if lemma == word else "D" if self.participle.search(word) else "V"
        if word.endswith(("ando", "endo")):  # a gerund, or "comando"
            return "?"
        verbs = (word[:-1] + ending for ending in self.infinitives)
        return "?" if lemma == word and word[-1] in "ae" and any(map(self.is_known, verbs)) else "J"

    def _is_verb(self, lemma: str) -> bool:
        """Nouns such as "lugar" and "fichier" end as infinitives do, and have no gerund."""
        root = lemma.removesuffix("e")[:-2]
        gerunds = (root + ending for ending in ("ando", "iendo", "endo", "indo", "ons", "issons"))
        return any(self.lemma(word) == lemma for word in gerunds) or not any(
            self.lemma(plural) == lemma for plural in (lemma + "s", lemma + "es", lemma[:-1] + "i")
        )


class Spanish(_Romance):
    conjunction = "y"
    infinitives = ("ar", "er", "ir")
    participle = re.compile(r"[aií]d[oa]s?$")
    closed_classes = MappingProxyType(
        {
            "T": "el la los las",
            "A": "un una unos unas este esta estos estas ese esa su sus cada nuestro nuestra",
            "O": "de del",
            "I": "a al con en entre para por sin sobre desde hasta durante",
            "C": "y e",
            "J": "gran grandes buen buena nuevo nueva nuevos nuevas primer primera último última",
            "M": "se no que me te nos le les lo yo usted",
            "X": """algo algunas algunos caso casos cosa cosas cual cuales demás ejemplo ella ellos
            manera mayoría menos misma mismas mismo mismos momento muchas muchos más otra otras otro
            otros parte siguiente siguientes toda todas todo todos través varias varios veces vez
            es son está están hay dos tres""",
        }
    )

    def join(self, words: Sequence[str]) -> str:
        return re.sub(r" y (?=[hH]?[iIí](?![ae]))", " e ", super().join(words))


class French(_Romance):
    conjunction = "et"
    infinitives = ("er", "ir", "re")
    participle = re.compile(r"ée?s?$")
    closed_classes = MappingProxyType(
        {
            "T": "le la les l'",
            "A": "un une ce cet cette ces son sa ses leur leurs votre vos notre nos chaque au aux",
            "O": "de du des d'",
            "I": "à avec dans en entre par pour sans sous sur vers chez pendant",
            "C": "et",
            "J": """grand grande grands grandes petit petite petits petites bon bonne nouveau
            nouvelle nouveaux nouvelles premier première dernier dernière""",
            "M": "il elle on ils elles je nous vous ne n' non qui se s' j' qu'",
            "X": """autre autres cas chose choses exemple façon fois manière moins moment même mêmes
            partie plupart plus plusieurs suivant suivante suivantes suivants tous tout toute toutes
            est sont a ont deux trois c' lors afin""",
        }
    )

    def _open_class(self, word: str) -> str:
        is_adverb = word.endswith("ment") and self.lemma(word + "s") != word
        return "X" if is_adverb else super()._open_class(word)


class Italian(_Romance):
    conjunction = "e"
    infinitives = ("are", "ere", "ire", "rre")
    participle = re.compile(r"[aiu]t[oaie]$")
    closed_classes = MappingProxyType(
        {
            "T": "il lo la i gli le l'",
            "A": """un uno una un' questo questa questi queste ogni al allo alla ai agli alle all'
            nel nello nella nei negli nelle nell' sul sulla sui sugli sulle sull' dal dalla dai
            dagli dalle dall'""",
            "O": "di d' del dello della dei degli delle dell'",
            "I": "a ad da in con su per tra fra senza durante",
            "C": "e ed",
            "J": """grande grandi buon buona nuovo nuova nuovi nuove primo prima primi prime ultimo
            ultima""",
            "M": "si non che ci ne mi ti vi",
            "X": """alcune alcuni altra altre altri altro caso casi cosa cose cui esempio loro già
            meno modo molte molti momento parte più proprio propria quale quali seguente seguenti
            stessa stesso sua sue suo suoi tutte tutti tutto volta volte è sono ha hanno due tre""",
        }
    )


class Portuguese(_Romance):
    conjunction = "e"
    infinitives = ("ar", "er", "ir")
    participle = re.compile(r"[aií]d[oa]s?$")
    closed_classes = MappingProxyType(
        {
            "T": "o a os as",
            "A": """um uma uns umas este esta estes estas esse essa seu sua seus suas cada ao aos
            à às no na nos nas num numa pelo pela pelos pelas""",
            "O": "de do da dos das",
            "I": "com em entre para por sem sobre desde até durante",
            "C": "e",
            "J": "grande grandes bom boa novo nova novos novas primeiro primeira último última",
            "M": "se não que me te lhe eu você",
            "X": """algumas alguns caso casos coisa coisas exemplo maioria mais maneira menos mesma
            mesmo momento muitas muitos outra outras outro outros parte quais qual seguinte
            seguintes toda todas todo todos vez vezes várias vários é são está estão há
            dois três""",
        }
    )
