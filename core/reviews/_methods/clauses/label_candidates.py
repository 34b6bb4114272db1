"""The wordings that might label a property: short clauses, and parts that longer ones share."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from core.reviews._methods.clauses.text.terms import Languages
from core.text.lang import LANGUAGES
from core.text.lang.connectives import connectives_of
from core.text.lang.en.tagging import tag
from core.text.tokens import Token, whole_words

_LONGEST, _LONGEST_PART = 7, 5  # words
_FEWEST_SHARING = 3
_NEGATION_REACH = 4
_ENGLISH_OPENERS = (
    "a|an|the|its|it's|it is|it was|it|this|my|our|their|very|really|so|also|plus|just|now|even|"
    "still|then|sometimes|i|we|they|there is|there are|there's|there was|"
    "is|are|was|were|am|been|having|all|some"
)
_PARTICLES = frozenset(["in", "up", "out", "off", "down", "back"])  # as in "sign in"
_CLOSERS = frozenset(["enough", "me", "it", "much", "again"])
_NO_OPENERS = ("IN", "TO", "WRB", "WDT", "WP", "CC", "RP")  # Penn Treebank tags
_LIMITERS = frozenset(["only", "too"])  # a part that drops one changes its meaning


def candidates(clauses: Sequence[str], languages: Languages) -> Counter[str]:
    """With how many clauses are the wording. One that only holds it counts for a third."""
    wholes: Counter[str] = Counter()
    parts: Counter[str] = Counter()
    for clause in clauses:
        text = " ".join(_opening(languages).sub("", clause).split())
        text = text if "de" in languages.codes else text.lower()
        if tokens := whole_words(text):
            if len(tokens) <= _LONGEST and _is_whole(tokens, languages):
                wholes[text[: tokens[-1].end]] += 1
            parts.update(dict.fromkeys(_parts(text, tokens, languages), 1))
    shared = Counter({part: count // _FEWEST_SHARING for part, count in parts.items()})
    return (wholes + shared) or Counter([min(clauses, key=len)])


@cache
def _opening(languages: Languages) -> re.Pattern[str]:
    contrasting, joining, *_ = connectives_of(languages.codes)
    openers = filter(None, [contrasting, joining, _ENGLISH_OPENERS * ("en" in languages.codes)])
    space = r"[\s,]+" if LANGUAGES[languages.codes[0]].spaced else r"[\s,、]*"
    return re.compile(rf"(?i)^\W*(?:(?:{'|'.join(openers) or '(?!)'}){space})*")


def _is_whole(tokens: list[Token], languages: Languages) -> bool:
    """Clauses are cut by a pattern, which leaves some fragments."""
    first, last = tokens[0].text.lower(), tokens[-1].text.lower()
    if languages.codes != ("en",):
        return True
    opens, closes = tag([first])[0], tag([last])[0]
    is_dangling = last in languages.function_words - _PARTICLES - _CLOSERS
    is_dangling |= closes == "RB" and len(tokens) > 1 and tokens[-2].text.endswith("ly")
    return not is_dangling and (opens not in _NO_OPENERS or first in languages.negations)


def _parts(text: str, tokens: list[Token], languages: Languages) -> Iterator[str]:
    said = [token.text.lower().replace("’", "'") for token in tokens]
    needed = languages.negations | _LIMITERS
    is_content = [word not in languages.function_words for word in said]
    for first, token in enumerate(tokens):
        loses_nothing = needed.isdisjoint(said[max(0, first - _NEGATION_REACH) : first])
        if not (loses_nothing and (is_content[first] or said[first] in needed)):
            continue
        for last in range(first + 1, min(first + _LONGEST_PART, len(tokens))):
            following = said[last + 1] if last + 1 < len(said) else None
            is_cut_short = following in _PARTICLES or following in languages.negations
            is_cut_short |= following is not None and is_content[last + 1]
            ends_well = is_content[last] or (said[last] in _PARTICLES and is_content[last - 1])
            if ends_well and not is_cut_short:
                yield text[token.start : tokens[last].end]
