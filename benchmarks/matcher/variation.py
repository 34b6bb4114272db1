"""Variants of the training texts, so that a network meets more than was written."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence

from core.text.english import STOP_WORDS, tag

_LONGEST, _SWAPPED, _JOINED = 16, 0.35, 0.25  # words; shares of the content words, and of the texts
_SMALL_WORDS = frozenset(["is", "are", "do", "does", "to", "of", "for", "has", "have", "be"])
_PLURAL = re.compile(r"\w{3,}[^isu]s")  # or a verb's third person
_OPENINGS = ("why", "because", "when", "if", "then", "I think", "also my", "he said", "pls")


def garbled(text: str, choose: random.Random, opening: bool = True) -> str:
    """With one of the slips that reviewers make. An `opening` may change what it says."""
    words = text.split()
    slip = choose.choice(["omission", "number"] * 2 + ["spelling", "opening"][: 1 + opening])
    small = [place for place, word in enumerate(words) if word in _SMALL_WORDS]
    plural = [place for place, word in enumerate(words[:3]) if _PLURAL.fullmatch(word)]
    if slip == "omission" and small:
        del words[small[0]]
    elif slip in ("omission", "number") and plural:
        words[plural[0]] = words[plural[0]][:-1]
    elif slip == "opening":
        words.insert(0, choose.choice(_OPENINGS))
    else:
        word = max(words, key=lambda word: len(word) * choose.random())
        at = choose.randrange(len(word) // 2, len(word))
        words[words.index(word)] = word[:at] + word[at] * choose.choice([0, 2]) + word[at + 1 :]
    return " ".join(words)


def recombined(texts: Sequence[str], count: int, seed: int) -> list[str]:
    """Texts with other texts' words of the same part of speech. Some run on into another."""
    choose = random.Random(seed)
    drawn = choose.choices([t.split() for t in texts if 3 <= len(t.split()) <= _LONGEST], k=count)
    parts = [
        [None if w in STOP_WORDS else part for w, part in zip(said, tag(said), strict=True)]
        for said in ([word.lower().strip(".,!?") for word in words] for words in drawn)
    ]
    by_part = defaultdict(list)
    for words, own in zip(drawn, parts, strict=True):
        for word, part in zip(words, own, strict=True):
            by_part[part].append(word)
    return [
        " ".join([*words, *choose.choice(drawn)[: choose.randint(3, 8)]])
        if choose.random() < _JOINED
        else " ".join(
            choose.choice(by_part[part]) if part and choose.random() < _SWAPPED else word
            for word, part in zip(words, own, strict=True)
        )
        for words, own in zip(drawn, parts, strict=True)
    ]
