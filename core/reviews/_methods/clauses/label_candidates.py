"""The wordings that might label a property: short clauses, and parts that longer ones share."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from core.reviews._methods.clauses.text.terms import Languages
from core.text.lang import LANGUAGES
from core.text.lang.connectives import connectives_of
from core.text.lang.en.tagging import tag
from core.text.tokens import Token, whole_words

_LONGEST, _LONGEST_PART = 7, 5  # words
_NEGATION_REACH = 4
_ENGLISH_OPENERS = (
    "a|an|the|its|it's|it is|it was|it|this|my|our|their|very|really|so|also|plus|just|now|even|"
    "still|then|sometimes|i|we|they|there is|there are|there's|there was|"
    "is|are|was|were|am|been|having|all|some"
)
_PARTICLES = frozenset(["in", "up", "out", "off", "down", "back"])  # as in "sign in"
_CLOSERS = frozenset(["enough", "it", "much", "again"])
_NO_OPENERS = ("IN", "TO", "WRB", "WDT", "WP", "CC", "RP")  # Penn Treebank tags
_LIMITERS = frozenset(["only", "too"])  # a part that drops one changes its meaning


class Candidates(NamedTuple):
    uses: Counter[str]  # how many clauses are each wording. One that only holds it counts for half.
    usual: set[str]  # those whose every pair of words recurs. One person's wording is often odd.


def candidates(clauses: Sequence[str], languages: Languages) -> Candidates:
    wholes: Counter[str] = Counter()
    parts: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for clause in clauses:
        text = " ".join(_opening(languages).sub("", clause).split())
        text = text if "de" in languages.codes else text.lower()
        if tokens := whole_words(text):
            if len(tokens) <= _LONGEST and _is_whole(tokens, languages):
                wholes[text[: tokens[-1].end]] += 1
            parts.update(dict.fromkeys(_parts(text, tokens, languages), 1))
            pairs.update(pairwise(token.text for token in tokens))
    shared = Counter({part: (count - wholes[part]) // 2 for part, count in parts.items()})
    uses = (wholes + shared) or Counter([min(clauses, key=len)])
    said = {text: pairwise(token.text for token in whole_words(text)) for text in uses}
    return Candidates(uses, {text for text in uses if all(pairs[pair] > 1 for pair in said[text])})


@cache
def _opening(languages: Languages) -> re.Pattern[str]:
    contrasting, joining, *_ = connectives_of(languages.codes)
    openers = filter(None, [contrasting, joining, _ENGLISH_OPENERS * ("en" in languages.codes)])
    space = r"[\s,]+" if LANGUAGES[languages.codes[0]].spaced else r"[\s,、]*"
    return re.compile(rf"(?i)^[^\w$€£¥]*(?:(?:{'|'.join(openers) or '(?!)'}){space})*")


def _is_whole(tokens: list[Token], languages: Languages) -> bool:
    """Clauses are cut by a pattern, which leaves some fragments."""
    first, last = tokens[0].text.lower(), tokens[-1].text.lower()
    if languages.codes != ("en",):
        return len(tokens) > 1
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
            is_cut_short |= following is not None and languages.codes != ("en",)
            has_particle = said[last] in _PARTICLES and languages.codes == ("en",)
            has_particle &= following in (None, "again", "and", "or", "to", "with")
            ends_well = is_content[last] or (has_particle and is_content[last - 1])
            if ends_well and not is_cut_short:
                yield text[token.start : tokens[last].end]
