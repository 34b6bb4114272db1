"""The phrases that can stand as titles in languages other than English: a `Grammar` for each."""

# ruff: noqa: RUF012 - `Grammar` declares these tables as read-only class variables

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, ClassVar

import regex

from core.text.languages import Language
from core.text.tokens import Token, tokenize
from core.toc._methods.default.grammar import DictionaryGrammar, Grammar, Span, Tokens

# Spanish, French, Italian and Portuguese: a noun follows its article, and adjectives follow it


_ELIDED = re.compile(r"[^\W\d]{1,6}['’](?=\w)")
_ADVERB = re.compile(r".{3,}mente$")
_SHARE_AFTER_AN_ARTICLE = 0.25


class _Romance(DictionaryGrammar):
    """Of the closed classes, J stands before its noun, and M before a verb or a verb's pronoun."""

    noun_phrase = r"(?<![NJP])J?[NP][JP]{0,2}(?:D(?![TAOIN9]))?"
    longer_phrases = {
        "@O@": "of",
        "@OT@": "of",
        "@OT?@OT?@": "of",
        "@CT?@": "and",
        "G[TA]?@": "verb",
        "G[TA]?@OT?@": "verb",
    }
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
    closed_classes = {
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

    def join(self, words: Sequence[str]) -> str:
        return re.sub(r" y (?=[hH]?[iIí](?![ae]))", " e ", super().join(words))


class French(_Romance):
    conjunction = "et"
    infinitives = ("er", "ir", "re")
    participle = re.compile(r"ée?s?$")
    closed_classes = {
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

    def _open_class(self, word: str) -> str:
        is_adverb = word.endswith("ment") and self.lemma(word + "s") != word
        return "X" if is_adverb else super()._open_class(word)


class Italian(_Romance):
    conjunction = "e"
    infinitives = ("are", "ere", "ire", "rre")
    participle = re.compile(r"[aiu]t[oaie]$")
    closed_classes = {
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


class Portuguese(_Romance):
    conjunction = "e"
    infinitives = ("ar", "er", "ir")
    participle = re.compile(r"[aií]d[oa]s?$")
    closed_classes = {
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


# German: nouns have capitals, and a title needs the nominative


_GERMAN_ENDING = re.compile(r"e[mnrs]?$")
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
    longer_phrases = {"@O@": "of", "@C@": "and"}
    closed_classes = {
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
            return "J" if _GERMAN_ENDING.search(word) and lemma != word else "V"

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
        root = _GERMAN_ENDING.sub("", adjective)
        own = adjective.removeprefix(root)
        if is_plural or (own == "e" and not article):
            return [root + "e"]
        if article in ("ein", "ihr"):
            return [adjective]
        ending = _STRONG_ENDINGS.get(("e" if article.endswith("e") else article[-2:], own))
        return [root + ending] if ending and article != "zur" else []


# Dutch: a noun follows its article and its adjectives


_DUTCH_ADJECTIVE = re.compile(r"(?:aal|air|baar|eel|ief|ig|isch|lijk|loos)$")


class Dutch(DictionaryGrammar):
    conjunction = "en"
    noun_phrase = r"J{0,2}[NP]P?"
    longer_phrases = {"@O[TA]?@": "of", "@CT?@": "and"}
    closed_classes = {
        "T": "de het",
        "A": "een deze elke elk hun uw onze ons alle dergelijke sommige welke",
        "O": "van",
        "I": "aan bij door in met naar op over tussen uit voor zonder tijdens",
        "C": "en",
        "X": """aantal ander andere beetje deel ding dingen geval gevallen keer manier meeste
            moment paar verschillende volgende voorbeeld zelfde eigen twee drie""",
    }

    def classes(self, tokens: Tokens) -> str:
        letters = list(map(cache(self._word_class), tokens))
        for place in range(1, len(tokens) - 1):
            if letters[place] in "NJ" and letters[place - 1] != "." and tokens[place][0].isupper():
                letters[place] = "P"
            elif letters[place : place + 2] == ["N", "N"] and _DUTCH_ADJECTIVE.search(
                tokens[place]
            ):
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


# Russian: a noun with its adjectives and genitives, put into the nominative


_CLASS_OF_PYMORPHY_TAG = {"NOUN": "N", "ADJF": "J", "VERB": "V", "INFN": "V", "PREP": "I"}
_EMPTY_RUSSIAN_WORDS = frozenset(
    "вещь время данный другой качество момент образ помощь пример раз раздел различный ряд "  # noqa: SIM905
    "следующий случай часть".split()
)


class Russian(Grammar):
    conjunction = "и"
    noun_phrase = r"J{0,2}NP?|P"
    longer_phrases = {"@@": "of", "@@@": "of", "@C@": "and"}
    closed_classes = {"C": "и"}

    def stem(self, word: str) -> str:
        return str(_readings(word)[0].normal_form)

    def classes(self, tokens: Tokens) -> str:
        return "".join(map(cache(self._word_class), tokens))

    def ends_whole(self, classes: str, end: int) -> bool:
        return classes[end] not in "JN"

    def as_title(self, tokens: Tokens, classes: str, span: Span) -> Sequence[str]:
        words, group, is_head = list[str](), list[str](), True
        for place in range(span.start, span.end):
            word, letter = tokens[place].lower(), classes[place]
            if letter == "J":
                group.append(word)
            elif letter == "N":
                is_genitive = place > len(group) and classes[place - len(group) - 1] == "N"
                made = _nominative(group, word, is_genitive) if is_head else _genitive(group, word)
                if not made:
                    return []
                if tokens[place].istitle() and classes[place - 1] != ".":
                    made[-1] = made[-1].title()
                words, group, is_head = words + made, [], False
            elif letter == "P" and span.kind == "of" and is_head:
                return []
            else:
                words, is_head = [*words, word], letter == "C"
        return words

    def _word_class(self, token: str) -> str:
        if letter := self.closed_class(token):
            return letter
        if token.isascii() or token.isupper():
            return "P"
        reading = _readings(token.lower())[0]
        if "Apro" in reading.tag or reading.normal_form in _EMPTY_RUSSIAN_WORDS:
            return "X"
        return _CLASS_OF_PYMORPHY_TAG.get(str(reading.tag.POS), "X")


def _agreeing(adjectives: Sequence[str], noun: str) -> list[list[Any]]:
    """The readings of the words, likeliest first, in which they agree."""
    found = []
    for head in (each for each in _readings(noun) if each.tag.POS == "NOUN"):
        wanted = {"ADJF", head.tag.case, head.tag.number} - {None}
        if head.tag.number == "sing" and head.tag.gender:
            wanted.add(head.tag.gender)
        own = [next((r for r in _readings(word) if wanted in r.tag), None) for word in adjectives]
        if all(own):
            found.append([*own, head])
    return found


def _nominative(adjectives: Sequence[str], noun: str, after_a_noun: bool) -> list[str]:
    readings = _agreeing(adjectives, noun)
    if after_a_noun:
        readings.sort(key=lambda words: words[-1].tag.case != "gent")
    forms = [word.inflect({"nomn"}) for word in readings[0]] if readings else [None]
    return [form.word for form in forms] if all(forms) else []  # type: ignore[union-attr]


def _genitive(adjectives: Sequence[str], noun: str) -> list[str]:
    is_genitive = any(words[-1].tag.case == "gent" for words in _agreeing(adjectives, noun)[:2])
    return [*adjectives, noun] if is_genitive else []


@lru_cache(maxsize=2**16)
def _readings(word: str) -> list[Any]:
    return list(_analyzer().parse(word))


@cache
def _analyzer() -> Any:
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer()


# Chinese: words and their parts of speech come from jieba's dictionary


_CLASS_OF_JIEBA_TAG = {
    **dict.fromkeys(["n", "vn", "an", "l", "j", "nz", "nr", "nrt", "nrfg", "ns", "nt"], "N"),
    **{"eng": "P", "a": "J", "b": "J", "v": "G"},
}


class Chinese(Grammar):
    conjunction, comma = "和", "、"
    noun_phrase = r"J?[NP]{1,3}"
    # A verb of two characters names an action, as in 火山的形成 and 安装软件包.
    longer_phrases = {"@O@": "of", "@OG(?![GJNP])": "of", "@C@": "and", "G@(?!O)": "verb"}
    closed_classes = {
        "O": "的",
        "C": "和 与 與 及",
        "X": """东西 事情 时候 情况 例子 方面 部分 地方 大家 有关 相关 不同 可以 可能 需要
            应该 能够 进行 成为 具有 包含 包括 没有 作为 认为 知道 看到 称为
            属于 位于 来自 如下 是否""",
    }

    def __init__(self, language: Language) -> None:
        super().__init__(language)
        self._tags: dict[str, str] = {}

    def tokenize(self, run: str) -> list[Token]:
        import rjieba

        tokens, end = [], 0
        for word, tag in rjieba.tag(run):
            self._tags[word] = tag
            tokens.append(Token(word, end, end := end + len(word)))
        return tokens

    def classes(self, tokens: Tokens) -> str:
        return "".join(self.closed_class(token) or self._word_class(token) for token in tokens)

    def _word_class(self, token: str) -> str:
        letter = _CLASS_OF_JIEBA_TAG.get(self._tags.get(token, "eng"), "X")
        is_weak = len(token) == 1 or token in self.language.stop_words
        return "X" if is_weak else letter


# Japanese: nouns are runs of kanji, katakana and Latin letters, and particles join them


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
    longer_phrases = {"@O@": "of", "@C@(?!Z)": "and", "@U@(?=Z)": "of"}
    closed_classes = {
        "O": "の",
        "U": "を",
        "C": "と や",
        "X": """場合 必要 以下 以上 上記 下記 可能 部分 今日 自分 一部 通常 実際 最初 最後
            本当 多数""",
    }

    def tokenize(self, run: str) -> list[Token]:
        return [Token(match[0], *match.span()) for match in _RUN.finditer(run)]

    def classes(self, tokens: Tokens) -> str:
        pairs = zip(tokens, [*tokens[1:], "."], strict=True)
        return "".join(
            self.closed_class(token) or _japanese_class(token, after) for token, after in pairs
        )

    def as_title(self, tokens: Tokens, classes: str, span: Span) -> Sequence[str]:
        # パッケージを作成する becomes パッケージの作成.
        words = super().as_title(tokens, classes, span)
        return [{"を": "の", "や": "と"}.get(word, word) for word in words]


def _japanese_class(token: str, after: str) -> str:
    if _HIRAGANA.match(token):
        return "Z" if _DOING.match(token) else "X"
    if not _KANJI.match(token):
        return "X" if len(token) == 1 else "P" if token.isascii() else "N"
    is_stem = _HIRAGANA.match(after) and not _AFTER_A_NOUN.match(after)
    return "X" if is_stem or len(token) == 1 or token.endswith("的") else "N"


GRAMMARS: dict[str, Callable[[Language], Grammar]] = {
    "de": German,
    "es": Spanish,
    "fr": French,
    "it": Italian,
    "ja": Japanese,
    "nl": Dutch,
    "pt": Portuguese,
    "ru": Russian,
    "zh": Chinese,
}
