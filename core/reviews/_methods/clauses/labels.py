"""What the judges know of a wording that might name a finding."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit, softmax

from core.reviews._data.arrays import Floats
from core.reviews._methods.clauses.candidates import (
    CLAUSES_READ,
    COMMON,
    WEIGHT_OF_CORPUS,
    Group,
    Source,
    candidates,
    statement_bank,
    terms,
)
from core.reviews._methods.clauses.judging import Features
from core.reviews._methods.clauses.matcher import COMPLAINT, PRAISE, REQUEST, Encoded
from core.reviews._methods.clauses.projection import Projected
from core.text.english import NEGATIONS, word_set
from core.text.languages import ENGLISH
from core.text.tokens import words

_UNSAID = 0.003  # the least use of a word
_FAULTLESS = 4  # a wording, beyond which none is better
_CONSENSUS = 12  # how fast a candidate's vote falls with its cosine
_PERSONAL = word_set("i i'm i've me my we us our he she his her you your this that")
_EVIDENCE = ("meaning", "likeness", "rare words", "written", "wording")


class Label(NamedTuple):
    text: str
    vector: Floats


class Candidates(NamedTuple):
    texts: list[str]
    vectors: Floats
    features: Features

    def as_evidence(self, row: int) -> Features:
        """What a group's label tells of whether the group is a finding."""
        return {f"label's {name}": np.asarray(self.features[name])[row] for name in _EVIDENCE}


def of_other_side(kinds: Floats, side: int) -> Floats:
    """The chance of being specific praise if the side is blame's, and the reverse."""
    return kinds[..., PRAISE] if side else kinds[..., COMPLAINT:].sum(axis=-1)


def described(groups: Sequence[Group], matcher: Projected) -> Iterator[Candidates]:
    proposed = list(map(candidates, groups))
    wordings = [text for own in proposed for text in own]
    plain = matcher.matcher.encode(wordings)
    vectors, start = matcher.projection(wordings, plain).vectors, 0
    for group, sources in zip(groups, proposed, strict=True):
        rows, features = slice(start, start := start + len(sources)), Features()
        if sources:
            is_written = np.isin(list(sources.values()), ["written", "adapted"])
            features = {"likeness": vectors[rows] @ group.centre, "written": is_written}
            features |= _by_meaning(group, plain.take(rows)) | _by_words(group, sources)
            features["meaning if written"] = is_written * np.asarray(features["meaning"])
            features["written over listed"] = is_written * len(group.listed) / len(group.texts)
        yield Candidates(list(sources), vectors[rows], features)


def _by_meaning(group: Group, encoded: Encoded) -> Features:
    vectors, kinds = encoded.vectors, encoded.kinds
    meaning = vectors @ group.meaning
    cosines = vectors @ group.plain[:: 1 + len(group.plain) // CLAUSES_READ].T
    return {
        "meaning": meaning,
        "nearest clause": cosines.max(axis=1),
        "spread": cosines.std(axis=1),
        "consensus": vectors @ (softmax(_CONSENSUS * meaning) @ vectors),
        "wording": encoded.wording.clip(max=_FAULTLESS),
        "fragment": log_expit(encoded.wording),
        "other side": of_other_side(kinds, group.side),
        "asks unlike its clauses": abs(kinds[:, REQUEST] - group.encoded.kinds[:, REQUEST].mean()),
    }


def _by_words(group: Group, sources: dict[str, Source]) -> Features:
    said = list(map(words, sources))
    denying = np.mean([not NEGATIONS.isdisjoint(words(text)) for text in group.sample])
    denies = np.array([not NEGATIONS.isdisjoint(each) for each in said])
    headings = {" ".join(words(text)) for text, n in Counter(group.listed).items() if n > 1}
    rarities = [_rarities(group, text, source) for text, source in sources.items()]
    uses = statement_bank().uses if group.language == ENGLISH else {}
    rarest = np.array([min(uses.get(word, 0) for word in each) for each in said])
    return {
        "adapted": [source == "adapted" for source in sources.values()],
        "listed": [" ".join(each) in headings for each in said],
        "rare words": list(map(sum, rarities)),
        "rare subject": [sum(each[:1]) for each in rarities],
        "plain words": np.log1p(rarest),
        "unknown word": rarest == 0,
        "denies alone": denies * max(1 - denying / (2 * COMMON), 0),
        "length": list(map(len, said)),
        "personal": [not _PERSONAL.isdisjoint(each) for each in said],
    }


def _rarities(group: Group, text: str, source: Source) -> list[float]:
    """A word that few of the clauses use is one writer's, or another finding's."""
    own = (source in ("clause", "part")) / len(group.sample)  # it cannot vouch for itself
    uses = (
        max(group.shares.get(term, 0) - own, 0) + WEIGHT_OF_CORPUS * group.usual.get(term, 0)
        for term in terms(text, group.language)
    )
    return [np.log(min((use + _UNSAID) / COMMON, 1)) for use in uses]
