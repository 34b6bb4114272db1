"""Keyphrases for reviews whose authors listed none, mined from their text (thesis, 2.1.1).

In English, opinions are found by patterns in the manner of Hu and Liu (2004), and then pruned by
what the whole corpus says. Other text gets its recurring terms.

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

import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from core._errors import InputError, Remedy
from core._progress import Progress, silent
from core.reviews._data.corpus import Corpus, Keyphrase, Polarity
from core.reviews._methods.thesis import word_classes as english
from core.text.english import FILLERS, STOP_WORDS, tag
from core.text.languages import ENGLISH, Language, language_of
from core.text.masking import masked
from core.text.tokens import tokenize, words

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

_REVIEWS_FOR_EACH_REQUIRED_MENTION = 2000
_FEWEST_REVIEWS_TO_PRUNE = 30
_LONGEST_THING = 3  # words
_FEWEST_VOTES = 4
_SURE = 3  # standard errors

_Term = tuple[str, ...]

_PAUSE = re.compile(r"[.,;:!?()\[\]\"«»“”\n…，。、；：！？]|\s[-–—]\s")
_UNSPACED = re.compile(r"(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])")
_ELISION = re.compile(r"\b(?:[cdjlmnst]|qu|dell|all|nell|un)['’](?=\w\w)", re.IGNORECASE)
_LONGEST_TERM = 3  # words, or characters where there are no spaces
_MOST_FOR_A_REVIEW = 8
_COMMONEST = 0.5  # of the reviews: a term in more of them tells none apart
_POLARITIES: dict[int, Polarity] = {1: "+", -1: "-", 0: None}

_FEWEST_WITH_LISTS = 0.05  # of the reviews
_FEWEST_WITH_OPINIONS = 0.2
_SAMPLED = 2000  # reviews, to learn which words are nouns here
_TASK = "Mining opinion phrases"


class Opinion(NamedTuple):
    """`wording` has a {} for `thing`. A `sign` of 0 is for the corpus to settle: "loud speaker"."""

    wording: str
    thing: Thing
    sign: int

    def about(self, thing: Thing) -> str:
        return self.wording.format(" ".join(thing)).replace("_", " ").strip()


def _as_words(text: str) -> list[str]:
    """Tokens in lower case, between two full stops. A set expression is one token."""
    text = _EXPRESSION.sub(_join, text.lower().replace("’", "'"))
    return [".", *(token.text for token in tokenize(_BREAK.sub(" . ", text))), "."]


def _find_nouns(texts: Iterable[Sequence[str]]) -> frozenset[str]:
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


def _find_opinions(words: Sequence[str], nouns: frozenset[str]) -> list[Opinion]:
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


def _keyphrases(
    opinions: Sequence[Sequence[Opinion]], ratings: Sequence[float | None]
) -> list[tuple[Keyphrase, ...]]:
    """Things that few reviews judge are dropped: most are slips of the tagger."""
    fewest = 2 + len(opinions) // _REVIEWS_FOR_EACH_REQUIRED_MENTION
    if len(opinions) < _FEWEST_REVIEWS_TO_PRUNE:
        fewest = 1
    mentions = Counter(thing for found in opinions for thing in {o.thing for o in found})
    worded = [
        [
            (opinion.about(thing), opinion.sign)
            for opinion in found
            if (thing := _recurring_part(opinion.thing, mentions, fewest)) is not None
        ]
        for found in opinions
    ]
    learned = _learn_signs(worded, ratings)
    return [
        tuple(
            Keyphrase(text, "+" if settled > 0 else "-")
            for text, sign in dict(found).items()
            if (settled := sign or learned.get(text, 0))
        )
        for found in worded
    ]


def _standard_scores(ratings: Sequence[float | None]) -> list[float | None]:
    """How far each rating is from the mean, in standard deviations."""
    known = [rating for rating in ratings if rating is not None]
    spread = statistics.pstdev(known) if known else 0
    if not spread:
        return [None] * len(ratings)
    mean = statistics.fmean(known)
    return [None if rating is None else (rating - mean) / spread for rating in ratings]


def _significant_sign(scores: Sequence[float]) -> int:
    """1 or -1 where standard scores are surely above or below zero, and otherwise 0."""
    if len(scores) < _FEWEST_VOTES:
        return 0
    surprise = sum(scores) / math.sqrt(len(scores))
    return (surprise > _SURE) - (surprise < -_SURE)


def _recurring_part(
    thing: tuple[str, ...], mentions: Counter[tuple[str, ...]], fewest: int
) -> tuple[str, ...] | None:
    """The longest end of "nokia battery life" that recurs, or else its longest beginning."""
    if not thing:
        return thing
    return next((part for part in _sub_phrases(thing) if mentions[part] >= fewest), None)


def _sub_phrases(thing: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if "of" in thing:
        yield thing
        thing = thing[: thing.index("of")]
    for size in range(min(len(thing), _LONGEST_THING), 0, -1):
        yield thing[-size:]
        yield thing[:size]


def _learn_signs(
    worded: Sequence[Sequence[tuple[str, int]]], ratings: Sequence[float | None]
) -> dict[str, int]:
    """A phrase such as "cold food" is a con if the reviews that use it are the unhappy ones."""
    tones = [
        statistics.fmean(signs) if (signs := [sign for _, sign in found if sign]) else None
        for found in worded
    ]
    both = zip(_standard_scores(ratings), _standard_scores(tones), strict=True)
    votes = defaultdict(list)
    for found, (by_rating, by_tone) in zip(worded, both, strict=True):
        if (score := by_tone if by_rating is None else by_rating) is not None:
            for text in {text for text, sign in found if not sign}:
                votes[text].append(score)
    return {text: _significant_sign(scores) for text, scores in votes.items()}


def _recurring_terms(
    texts: Sequence[str], ratings: Sequence[float | None], language: Language
) -> list[tuple[Keyphrase, ...]]:
    """A term is a pro or a con only where the ratings of its reviews are surely high or low."""
    skipped = FILLERS if language == ENGLISH else language.stop_words
    found = [dict.fromkeys(_terms(text, skipped)) for text in texts]
    counts = Counter(term for terms in found for term in terms)
    fewest, most = max(2, len(texts) // 400), max(3, _COMMONEST * len(texts))
    votes = defaultdict(list)
    for terms, score in zip(found, _standard_scores(ratings), strict=True):
        for term in terms if score is not None else ():
            if counts[term] >= fewest:
                votes[term].append(score or 0.0)
    signs = {term: _significant_sign(scores) for term, scores in votes.items()}

    def chosen(terms: Sequence[_Term]) -> Iterator[Keyphrase]:
        recurring = [term for term in terms if fewest <= counts[term] <= most]
        covered: set[str] = set()
        for term in sorted(recurring, key=lambda term: -counts[term] * len(term) ** 3):
            if covered.isdisjoint(term):
                covered.update(term)
                text = _UNSPACED.sub("", " ".join(term))
                yield Keyphrase(text, _POLARITIES[signs.get(term, 0)])

    return [tuple(chosen(list(terms)))[:_MOST_FOR_A_REVIEW] for terms in found]


def _terms(text: str, skipped: frozenset[str]) -> Iterator[_Term]:
    """Runs of words that neither start nor end with a function word."""
    for stretch in map(words, _PAUSE.split(_ELISION.sub("", text))):
        usable = [word not in skipped and not word.isdigit() for word in stretch]
        for start in range(len(stretch)):
            for end in range(start + 1, min(start + _LONGEST_TERM, len(stretch)) + 1):
                if usable[start] and usable[end - 1] and (end - start > 1 or stretch[start][1:]):
                    yield tuple(stretch[start:end])


def with_phrases(corpus: Corpus, *, progress: Progress = silent) -> Corpus:
    """The corpus itself, or with mined phrases if hardly any of its reviews list their own."""
    listing = sum(bool(review.keyphrases) for review in corpus)
    if listing and listing >= _FEWEST_WITH_LISTS * len(corpus):
        return corpus
    return mine_phrases(corpus, progress=progress)


def mine_phrases(corpus: Corpus, *, progress: Progress = silent) -> Corpus:
    """The same reviews, with mined phrases in those that list none, and a warning that says so."""
    texts, ratings = [masked(r.full_text) for r in corpus], [r.rating for r in corpus]
    language = language_of(texts)
    found = _opinions(texts, ratings, progress) if language == ENGLISH else []
    how = "opinion phrases were mined from their text"
    if sum(map(bool, found)) <= _FEWEST_WITH_OPINIONS * len(corpus):
        recurring = _recurring_terms(texts, ratings, language)
        if sum(map(bool, recurring)) > sum(map(bool, found)):
            found, how = recurring, _how_terms_were_mined(language, recurring)
    if not any(found) and not any(review.keyphrases for review in corpus):
        raise InputError(
            f"{corpus.name} lists no pros, cons or keyphrases, and its text has no opinions or "
            "recurring terms to mine. Add more reviews, or name the column of phrases "
            f"{Remedy('columns', key='pros')}."
        )
    reviews = tuple(
        review if review.keyphrases else replace(review, keyphrases=phrases)
        for review, phrases in zip(corpus, found or [()] * len(corpus), strict=True)
    )
    unlisted = sum(not review.keyphrases for review in corpus)
    warning = f"{unlisted:,} of the {len(corpus):,} reviews list no pros or cons, so {how}."
    return replace(corpus, reviews=reviews, mined=True, warnings=(*corpus.warnings, warning))


def _opinions(
    texts: Sequence[str], ratings: Sequence[float | None], progress: Progress
) -> list[tuple[Keyphrase, ...]]:
    progress(_TASK, 0, len(texts))
    nouns = _find_nouns(map(_as_words, texts[:: 1 + len(texts) // _SAMPLED]))
    found = []
    for done, text in enumerate(texts, 1):
        found.append(_find_opinions(_as_words(text), nouns))
        if done % 200 == 0:
            progress(_TASK, done, len(texts))
    progress(_TASK, len(texts), len(texts))
    return _keyphrases(found, ratings)


def _how_terms_were_mined(language: Language, found: Sequence[Sequence[Keyphrase]]) -> str:
    cause = (
        "The text holds few opinions that Gistbench can read"
        if language == ENGLISH
        else f"The text seems to be {language.name}, and opinions are read only in English"
    )
    rated = any(phrase.polarity for phrases in found for phrase in phrases)
    effect = "only the ratings tell pros from cons" if rated else "no term is a pro or a con"
    return f"recurring terms were mined from their text. {cause}, so {effect}"
