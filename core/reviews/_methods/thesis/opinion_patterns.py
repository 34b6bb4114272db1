"""The opinions in one English text, found by patterns in the manner of Hu and Liu (2004).

Each token becomes one letter for the part that it plays, and the patterns are regular expressions
over those letters:

    N  a thing         J  a judging adjective   A  another adjective   B  is, seems
    D  the, my         R  very, really          H  has, can, always    X  not
    L  love, hate      F  crashes, broke        W  works, fits         K  well, poorly
    P  problem         O  no, lacks             Z  too                 E  enough
    T  to              V  another verb          I  I, we               S  it, they
    U  of              C  with, about           Q  at, from            &  and, a comma
    ?  if, wish        .  an end                -  any other word
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from core.reviews._methods.thesis import word_classes as english
from core.text.english import STOP_WORDS, tag
from core.text.tokens import tokenize

Thing = tuple[str, ...]

_BREAK = re.compile(r"\n|\s[-–—]+\s?")
_EXPRESSION = re.compile(rf"\b(?:{'|'.join(f'({said})' for said in english.EXPRESSIONS)})\b")
_JOINED = tuple(english.EXPRESSIONS.values())
_LETTERS = {
    word: letter
    for letter, listed in {
        "-": english.NO_THINGS,
        "J": english.GOOD | english.BAD,
        "A": english.MUCH | english.LITTLE | english.POINTING,
        "R": english.DEGREES,
        "D": english.DETERMINERS,
        "H": english.HELPING,
        "B": english.LINKING,
        "X": english.DENYING,
        "L": english.LIKING | english.HATING,
        "F": english.FAILING,
        "W": english.WORKING,
        "K": english.DOING_WELL | english.DOING_BADLY,
        "P": english.TROUBLES,
        "O": english.LACKING,
        "?": english.SUPPOSING,
        "Z": ["too"],
        "E": ["enough"],
        "T": ["to"],
        "I": ["i", "we"],
        "S": ["it", "they", "everything"],
        "U": ["of"],
        "C": ["with", "about"],
        "Q": ["at", "in", "on", "from"],
        "&": ["and", ",", "&", "/"],
        ".": [*".!?;:()•*", "but", "however", "although", "though", "yet", "except", "because"],
    }.items()
    for word in listed
}
_PARTS_OF_SPEECH = {"NN": "N", "JJ": "A", "RB": "R", "VB": "V"}

_THING = r"(?P<thing>N{1,5}(?:UN)?)"
_SUBJECT = rf"(?:(?:(?<=[.D])(?P<first>N{{1,3}})&D?)?{_THING}(?:[QU]DN{{1,3}})?|S|D)"
_QUALITY = r"D?[RZ]{0,3}[JA]E?(?:TV)?"
_QUALITIES = rf"(?P<qualities>{_QUALITY}(?:&{{1,2}}{_QUALITY}){{0,5}})(?![NJAPE]|TV)"
_PATTERNS = {
    # the view from the room is not very good
    "said": rf"{_SUBJECT}[HRX]{{0,3}}B[HBRX]{{0,4}}?{_QUALITIES}",
    "working": rf"(?:{_SUBJECT}|(?<=[.&]))[HR]{{0,3}}WR?R?[JK](?![NJ])",  # the zoom works great
    "failing": rf"(?:{_SUBJECT}|(?<=[.&]))[HR]{{0,3}}F(?![DN])",  # the app keeps crashing
    "feeling": rf"[RX]{{0,3}}JCD?A?{_THING}",  # not happy with the sound
    "liking": rf"(?:(?<=\.)|I)[HRX]{{0,3}}LD[JA]?{_THING}",  # I love the keyboard
    "trouble": rf"(?:[OX]H?D?A?)?PCD?{_THING}",  # problems with the charger
    "excess": rf"(?:Z[RA]|XH?E){_THING}",  # too many ads, not enough hours
    "lack": rf"(?:OU?|(?<=H)XH)D?{_THING}(?![BW])",  # lacks a flash
    "terse": rf"(?<=[.&])D?{_THING}X?{_QUALITIES}(?=[.&])",  # bed very comfortable
    # friendly and helpful staff, great pay and benefits
    "named": (
        rf"(?:X[HBR]{{0,2}}D?)?(?P<qualities>R{{0,3}}[JA](?:&?R?J){{0,4}})(?:A(?=N))?{_THING}"
        r"(?:&(?P<second>N{1,3})(?=[.&]))?"
    ),
    "bare": rf"(?<=[.&B])X?{_QUALITIES}(?:(?<=V)|(?=[.&]))",  # easy to use
}
_MATCHERS = {kind: re.compile(pattern) for kind, pattern in _PATTERNS.items()}
_ONE_QUALITY = re.compile(r"[DRZ]*(?P<adjective>[JA])E?(?:T(?P<verb>V))?")
_VERB_AS_NOUN = re.compile("(?<=[DN])V(?=B)|(?<=[DJA])V(?=[WF.&])")
_SUPPOSED = re.compile(r"\?[^.]{0,12}")


class Opinion(NamedTuple):
    """`wording` has a {} for `thing`. A `sign` of 0 is for the corpus to settle: "loud speaker"."""

    wording: str
    thing: Thing
    sign: int

    def about(self, thing: Thing) -> str:
        return self.wording.format(" ".join(thing)).replace("_", " ").strip()


def as_words(text: str) -> list[str]:
    """Tokens in lower case, between two full stops. A set expression is one token."""
    text = _EXPRESSION.sub(_join, text.lower().replace("’", "'"))
    return [".", *(token.text for token in tokenize(_BREAK.sub(" . ", text))), "."]


def find_nouns(texts: Iterable[Sequence[str]]) -> frozenset[str]:
    """The verbs and adjectives that this corpus often uses as nouns: "the pay", "good training"."""
    uses: Counter[str] = Counter()
    as_noun: Counter[str] = Counter()
    for text in texts:
        uses.update(text)
        for before, word, after in zip(text, text[1:], text[2:], strict=False):
            if (
                before in ("the", "my", "their", "good", "great", "poor")
                and _letter(after) in "B&."
            ):
                as_noun[word] += 1
    nouns = (word for word, count in as_noun.items() if count >= uses[word] / 12)
    return frozenset(word for word in nouns if _letter(word) in "VA" and word not in _LETTERS)


def find_opinions(words: Sequence[str], nouns: frozenset[str]) -> list[Opinion]:
    """In the order of the text. A token serves one pattern, and a supposition serves none."""
    parts = "".join("N" if word in nouns else _letter(word) for word in words)
    # The tagger sees no context: "easy to use", "the display is".
    parts = re.sub("(?<=[JA]T)N(?![NB])", "V", _VERB_AS_NOUN.sub("N", parts))
    unused = list(_SUPPOSED.sub(lambda match: "-" * len(match[0]), parts))
    found: dict[int, list[Opinion]] = {}
    for kind, matcher in _MATCHERS.items():
        for match in matcher.finditer("".join(unused)):
            if opinions := list(_read(kind, match, words)):
                found[match.start()] = opinions
                unused[slice(*match.span())] = "-" * len(match[0])
    in_order = (opinion for start in sorted(found) for opinion in found[start])
    return [o for o in in_order if o.about(o.thing).replace(" ", "_") not in english.IDIOMS]


def _join(match: re.Match[str]) -> str:
    return _JOINED[(match.lastindex or 1) - 1].format(match[0].split()[-1])


@lru_cache(maxsize=2**17)
def _letter(word: str) -> str:
    if word in _LETTERS:
        return _LETTERS[word]
    if word.startswith(english.FAILING_EXPRESSIONS):
        return "F"
    if word in STOP_WORDS or len(word) < 2 or not word[0].isalpha():
        return "-"
    return _PARTS_OF_SPEECH.get(tag([word])[0][:2], "-")


def _read(kind: str, match: re.Match[str], words: Sequence[str]) -> Iterator[Opinion]:
    groups = match.groupdict()
    named = [name for name in ("first", "thing", "second") if groups.get(name)]
    for thing in [tuple(words[slice(*match.span(name))]) for name in named] or [()]:
        if "qualities" not in groups:
            if opinion := _statement(kind, match, words[slice(*match.span())], thing):
                yield opinion
            continue
        for quality in _ONE_QUALITY.finditer(match.string, *match.span("qualities")):
            before = match.string[match.start() : quality.start()]
            # "Not clean and bright" denies both, but "not clean and very noisy" only the first.
            denied = "X" in before and ("&" not in before.partition("X")[2] or None)
            if opinion := _judgement(quality, words, thing, denied):
                yield opinion


def _statement(
    kind: str, match: re.Match[str], said: Sequence[str], thing: Thing
) -> Opinion | None:
    word = dict(zip(match[0], said, strict=True))
    denied = "X" in word
    if kind == "working" and said[-1] not in english.LUKEWARM:
        sign = -1 if said[-1] in english.DOING_BADLY else _sign(said[-1]) or 1
        return Opinion(f"{{}} {word['W']} {said[-1]}", thing, sign)
    if kind == "failing" and (thing or word["F"] not in english.VAGUE_ALONE):
        return Opinion(f"{{}} {word['F']}", thing, -1)
    if kind == "feeling" and word["J"] in english.FEELINGS:
        sign = _sign(word["J"]) * (-1 if denied else 1)
        return Opinion(f"{'not ' * denied}{word['J']} with the {{}}", thing, sign)
    if kind == "liking" and word["L"] in english.LIKING:
        return Opinion("dislike the {}" if denied else "love the {}", thing, -1 if denied else 1)
    if kind == "liking" and not denied:
        return Opinion("hate the {}", thing, -1)
    if kind == "trouble":
        absent = match[0][0] != "P" or "X" in match.string[: match.start()][-4:]
        return Opinion(f"{'no ' * absent}{{}} problems", thing, 1 if absent else -1)
    if kind == "excess" and (denied or said[1] in ("many", "much", "few", "little")):
        return Opinion("not enough {}" if denied else f"too {said[1]} {{}}", thing, -1)
    if kind == "lack" and (not denied or said[1] in ("have", "has")):
        return Opinion("no {}", thing, 1 if thing[-1] in english.BURDENS else -1)
    return None


def _judgement(
    quality: re.Match[str], words: Sequence[str], thing: Thing, denied: bool | None
) -> Opinion | None:
    """`denied` is None where a denial may or may not reach this far."""
    adjective = words[quality.start("adjective")]
    verb = words[quality.start("verb")] if quality["verb"] else None
    sign = _sign(adjective) or _sign_of_amount(adjective, thing)
    if adjective in english.FEELINGS or adjective in english.POINTING:
        return None
    if (denied is None and sign >= 0) or (adjective in english.LUKEWARM and not denied):
        return None
    if "Z" in quality[0] and not denied:
        return Opinion(f"{{}} too {adjective}", thing, -1)
    if denied and "E" in quality[0]:
        return Opinion(f"{{}} not {adjective} enough", thing, -1)
    if verb and adjective in english.EASE and verb not in english.EMPTY_VERBS:
        adjective = f"{adjective}_to_{verb}"
    elif not thing and (verb or adjective not in english.TELLING):
        return None
    if denied:
        return Opinion(f"{{}} not {adjective}", thing, -sign) if sign else None
    return Opinion(f"{{}} {adjective}" if "_" in adjective else f"{adjective} {{}}", thing, sign)


def _sign(adjective: str) -> int:
    return (adjective in english.GOOD) - (adjective in english.BAD)


def _sign_of_amount(adjective: str, thing: Thing) -> int:
    amount = (adjective in english.MUCH) - (adjective in english.LITTLE)
    head = thing[-1] if thing else ""
    if adjective.startswith("cheap") and head not in english.BURDENS:
        return 0
    return amount * ((head in english.GOODS) - (head in english.BURDENS))
