"""Word classes, one letter each, so that a phrase is a match of a regular expression.

N noun          S plural noun   P proper noun   L label: the B of "B cell", the 8 of "BIP 8"
J adjective     G gerund        D participle    V verb      Z verb in -s    9 number    Y year
T the           A a, an         W other determiner          K possessive 's
O of            U to            I other preposition         C and, versus
M what comes before a verb: a modal or a subject pronoun    B be, have
X anything that no title holds  , comma         . other punctuation, and the gap between sentences
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.text.english import STOP_WORDS
from core.text.languages import ENGLISH, Language
from core.text.title_words import INTERJECTIONS
from core.text.tokens import Token, tokenize

NOUNS = "NSP"
CONTENT = "NSPLJGDVZ"
CLASS_NAMES = {
    "a singular noun": "N",
    "a plural": "S",
    "a name": "PL",
    "an adjective": "J",
    "a gerund": "G",
    "a verb": "VZD",
}
LONGEST_NOUN_PHRASE = 4
LONGEST_PHRASE = 7

_FILLERS = """
anybody anyone anything cool everybody everyone everything folks guy hello hi lot lots nobody
nothing one ones please somebody someone something thank thanks thing things today yes
"""
_VAGUE = "certain few following given latter less previous several various"
_CLOSED_CLASSES = {
    "T": "the",
    "A": "a an",
    "W": "this these those each every some any its our your their his her my another",
    "O": "of",
    "U": "to",
    "I": "in on for with from by at as into between without within against during through under",
    "C": "and versus vs",
    "M": "will would shall should can cannot could may might must i we you they 'll 'd n't not",
    "B": "am is are was were be been being has have had 're 've 'm",
    "X": " ".join([*INTERJECTIONS, _FILLERS, _VAGUE]),
    ",": ",",
}
_CLASS_OF_WORD = {word: name for name, words in _CLOSED_CLASSES.items() for word in words.split()}
_CLASS_OF_TAG = {
    **dict.fromkeys(["NN", "FW"], "N"),
    **dict.fromkeys(["NNP", "NNPS"], "P"),
    **dict.fromkeys(["JJ", "JJR", "JJS"], "J"),
    **dict.fromkeys(["VBN", "VBD"], "D"),
    **dict.fromkeys(["VB", "VBP"], "V"),
    **{"NNS": "S", "VBG": "G", "VBZ": "Z", "CD": "9", ".": "."},
}
_LABEL = re.compile(r"[A-Z]")
_YEAR = re.compile(r"(1\d|20)\d\ds?")
_SYMBOL = re.compile(r"[a-zα-ω]\d*|\w_\w{1,2}|.{40,}")

# The tagger gives a word the same tag everywhere. Each rule mends a class from its neighbours.
_CORRECTIONS = [
    (re.compile(pattern), name)
    for pattern, name in [
        (r"(?<![NSP])K", "B"),
        (r"K(?![NSPJGD])", "B"),
        (r"(?<=P)9|(?<=[TAP])Y", "L"),
        (r"(?<=PO)Y", "P"),
        (r"(?<=[TAJOIK])V", "N"),
        (r"(?<=[TOIK])Z", "S"),
        # An unknown name with a hyphen is tagged J, so its verb must not become a plural.
        (r"(?<=J)(?!(?<=\.J)Z[^.BMVZD,C]+\.)Z(?![TAW])", "S"),
        (r"(?<=[NP])V(?=[BOZ])", "N"),
        (r"(?<=M)[NS]", "V"),
        (r"(?<=[USX])N(?=[TAW])", "V"),
        (r"(?<=[NPX])S(?=[TAW])", "Z"),
        (r"(?<=[NP])S(?=J[NS]|S)", "Z"),
        (r"(AJ*[NP]+)S(?![NSP])", r"\1Z"),  # a noun phrase with "a" is not plural
        (r"(\.[TW]?J*[NP]+)S(?=[JNG9][^.BMVZD]*\.)", r"\1Z"),  # the sentence has no other verb
        (r"(?<=[TA])D(?=[OB,.])", "N"),
    ]
]
# A word that those rules often change, as "sort" in a book on sorting, changes after these too.
_HABITS = [("V", "N", 0.2, "NPLDGW,.C"), ("Z", "S", 0.3, "NPDGWV,.C"), ("S", "Z", 0.2, "NPXL")]

_NOUN_RUN = re.compile(r"[NSPLJGDK]*[NSPLG]")
_NOUN_PHRASE = re.compile(
    r"""(?: [JDG]?[JD]* [NPL]* (?:[NSP]K)? J* | S(?=N) ) [NPL]* [NSP] L?
    | J* [NP]+ G  # hash table probing
    | J+ G""",
    re.VERBOSE,
)
_LINK = re.compile(r"[OIUC][TA]?")
_SHARED_NOUN = re.compile(r"[JG]C$")
_LIST_OPENING = re.compile(r"(?<![NSPLJGD,])(J?[NSP]{1,2}),(J?[NSP]{1,2}),?C$")
_VERB_BEFORE = re.compile(r"[VZG][TAW]?$")


class Span(NamedTuple):
    """A phrase in the text. It is `whole` where it cuts no noun phrase short, at either end."""

    start: int
    end: int
    kind: str
    whole_start: bool
    whole_end: bool


def word_class(form: str, word: str, tag: str) -> str:
    """The class of a token out of context, from its spelling, its lower case and its Penn tag."""
    if word == "'s":
        return "K"
    if word in _CLASS_OF_WORD:
        return _CLASS_OF_WORD[word]
    if word in STOP_WORDS and not (len(form) > 1 and form in ("US", "IT", "WHO")):
        return "X"
    if _LABEL.fullmatch(form):
        return "L"
    if _YEAR.fullmatch(form):
        return "Y"
    if _SYMBOL.fullmatch(form):
        return "X"
    if not any(character.isalpha() for character in word):
        return "9" if word[0].isdigit() else "."
    if len(form) > 1 and form.isupper():
        return "P"
    return _CLASS_OF_TAG.get(tag, "X")


def in_context(letters: NDArray[np.bytes_], word_ids: NDArray[Any]) -> str:
    """Each token's class, mended by its neighbours and by how the document uses its word."""
    classes = letters.tobytes().decode()
    for pattern, name in _CORRECTIONS:
        classes = pattern.sub(name, classes)
    mended = np.frombuffer(classes.encode(), dtype="S1").copy()
    before = np.roll(mended, 1)
    for old, new, least_share, after in _HABITS:
        was = letters == old.encode()
        changes = np.bincount(word_ids, was & (mended == new.encode()))
        habitual = (changes >= 2) & (changes >= least_share * np.bincount(word_ids))
        fits = np.isin(before, [name.encode() for name in after])
        mended[was & habitual[word_ids] & fits] = new
    return mended.tobytes().decode()


def noun_runs(classes: str) -> list[tuple[int, int]]:
    """The longest runs of nouns and their modifiers."""
    return [run.span() for run in _NOUN_RUN.finditer(classes)]


def phrase_spans(classes: str) -> Iterator[Span]:
    """Every run of tokens that could stand as a title."""
    earlier: list[Span] = []
    for start, end in noun_runs(classes):
        parts = list(_noun_phrases(classes, start, end))
        yield from parts
        opening = [part for part in parts if part.whole_start]
        if opening:
            yield from _longer_phrases(classes, earlier, opening[-1])
        earlier = [part for part in parts if part.whole_end]


def _noun_phrases(classes: str, start: int, end: int) -> Iterator[Span]:
    for first in range(start, end):
        # In "uses sorted arrays" and "by sorting arrays" the noun phrase starts after the verb.
        whole_start = first == start or (first == start + 1 and classes[start] in "GD")
        if classes[first] == "D" and classes[first - 1] in "BMXNSP":
            continue  # a verb, as in "we generated boxes"
        for last in range(first + 1, min(first + LONGEST_NOUN_PHRASE, end) + 1):
            lone_gerund = classes[first:last] == "G" and classes[first - 1] in "TOIK"
            if lone_gerund or _NOUN_PHRASE.fullmatch(classes, first, last):
                if classes[last - 1] == "G" and classes[last : last + 1] in tuple("TAWJ"):
                    continue  # a verb with its object to come
                yield Span(first, last, "noun", whole_start, last == end)


def _longer_phrases(classes: str, earlier: list[Span], right: Span) -> Iterator[Span]:
    """The phrases that end in the noun phrase `right` and start before it."""

    def span(start: int, kind: str, whole_start: bool = True) -> Span:
        return Span(start, right.end, kind, whole_start, right.whole_end)

    nearby = max(0, right.end - LONGEST_PHRASE)
    for left in earlier:
        if left.start >= nearby and _LINK.fullmatch(classes, left.end, right.start):
            kind = {"O": "of", "C": "and"}.get(classes[left.end], "preposition")
            yield span(left.start, kind, left.whole_start)
    for pattern, kind in ((_SHARED_NOUN, "and"), (_LIST_OPENING, "and"), (_VERB_BEFORE, "verb")):
        match = pattern.search(classes, nearby, right.start)
        if match and (
            pattern is not _SHARED_NOUN or classes[right.start] == classes[match.start()]
        ):
            yield span(match.start(), kind)


# What another language supplies: a class for each token, and the phrases that they form


_SPACE_BESIDE_OWN_SCRIPT = re.compile(r"(?<=[^\x00-\x7f]) | (?=[^\x00-\x7f])")

Tokens = Sequence[str]
"""As written, with a full stop before each sentence and after the last."""

Found = tuple[Span, Sequence[str]]
"""A phrase's place, and its words as a title has them. Lower case means the usual spelling."""


class Grammar(ABC):
    """Its classes are the English letters. A doubtful word is left out, so phrases stay whole."""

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
