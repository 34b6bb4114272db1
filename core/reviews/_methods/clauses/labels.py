"""Naming findings: wordings are proposed, and the matcher judges them."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit

from core.reviews._data.arrays import Flags, Floats, unit_rows
from core.reviews._data.properties import label_fault
from core.reviews._methods.clauses.matcher import (
    COMPLAINT,
    PRAISE,
    REQUEST,
    Encoded,
    dequantized,
    shipped,
)
from core.reviews._methods.clauses.projection import Projected
from core.text.english import NEGATIONS, tag
from core.text.languages import ENGLISH, Language, connectives_of
from core.text.tokens import whole_words, words

FEWEST_WORDS, MOST_WORDS = 2, 10
OFTEN_LISTED = 5

CLAUSES_READ, CLAUSES_TRIED, _PARTS_TRIED = 200, 16, 10
_WRITTEN_READ, _WRITTEN_TRIED = 60, 6
_SHARPNESS = 6.0  # a cosine, weighed against the log chance of being well worded
_WELL_WORDED = 0.7  # the wording at which it is as likely as not
_CHANCE_OF_A_WORD, _CHANCE_OF_A_COMMA = 0.975, 0.8  # a prior for short, plain labels
_WEIGHT_OF_LISTING = 0.8  # as a listed phrase is surely of its side, and is an author's heading
_WEIGHT_OF_WRITTEN = 0.4  # as the shipped statements are in good English
_CENTRAL = 0.56  # the least cosine of a label to its finding's centre
_SAYS_THE_SAME = 0.82  # the same for a shipped statement, which no reviewer has vouched for
_WEIGHT_OF_RARITY, _COMMON = 0.3, 0.15  # a word of this share of the clauses costs nothing
_SUREST_SIDE = 0.95
_READABLE, _PLAIN_WISH = -0.5, -2.0  # the least wording of a label, and of one that asks
_RARE = 0.04  # of a finding's clauses
_UNFIT = re.compile(r"[•*\"“”()\[\]]")


class Group(NamedTuple):
    """A finding's clauses in the main language, the most typical first."""

    texts: Sequence[str]
    wording: Floats
    likeness: Floats  # to the centre
    centre: Floats
    meaning: Floats  # the mean of their vectors before the corpus's projection, of length 1
    side: int  # 0 for praise and 1 for blame
    listed: Sequence[str]  # those of them that authors listed

    @property
    def is_listed(self) -> bool:
        """So many authors list it that it is a finding, however it is worded."""
        return len(self.listed) >= OFTEN_LISTED


class Label(NamedTuple):
    text: str
    vector: Floats


def choose_labels(
    groups: Sequence[Group],
    language: Language,
    matcher: Projected,
    chances: Callable[[Encoded], Floats],
) -> list[Label | None]:
    """For each group, the wording that best says it and can be read alone, if any does.

    `chances` gives each text's chance of each group's finding, were the text a review.
    """
    proposed = [list(dict.fromkeys(_proposals(group, language))) for group in groups]
    wordings = [text for own in proposed for text in own]
    plain = matcher.matcher.encode(wordings)
    encoded = matcher.projection(wordings, plain)
    said, labels, start = chances(encoded), list[Label | None](), 0
    for column, (group, texts) in enumerate(zip(groups, proposed, strict=True)):
        rows = slice(start, start := start + len(texts))
        own = encoded.take(rows)
        passes = (said[rows, column] > 0.5) & _is_true_of(group, texts, own)
        if passes.any():
            likeness = (own.vectors @ group.centre + plain.vectors[rows] @ group.meaning) / 2
            best = np.where(passes, _ranks(group, texts, own, likeness, language), -np.inf).argmax()
            labels.append(Label(_as_label(texts[best]), own.vectors[best]))
        elif group.is_listed:  # its authors' own heading, which may be one word
            heading = next(filter(_fits, group.texts), group.texts[0])
            labels.append(Label(_as_label(heading), group.centre))
        else:
            labels.append(None)
    return labels


def _is_true_of(group: Group, texts: Sequence[str], encoded: Encoded) -> Flags:
    """Whether each wording is central, can be read alone, and denies only what the clauses deny."""
    # A wish can be read alone, though it is seldom worded as a heading.
    is_wish = (encoded.kinds[:, REQUEST] > 0.9) & (encoded.wording > _PLAIN_WISH)
    is_readable = (encoded.wording > _READABLE) | is_wish | group.is_listed
    may_deny = np.mean(list(map(_denies, group.texts[:CLAUSES_READ]))) >= _COMMON
    agrees = np.array([may_deny or not _denies(text) for text in texts], dtype=bool)
    return np.asarray((encoded.vectors @ group.centre > _CENTRAL) & is_readable & agrees)


def _denies(text: str) -> bool:
    return not NEGATIONS.isdisjoint(words(text))


def _ranks(
    group: Group, texts: Sequence[str], encoded: Encoded, likeness: Floats, language: Language
) -> Floats:
    """A log-linear score of each wording."""
    headings = [text for text, count in Counter(group.listed).items() if count > 1]
    of_other_side = encoded.kinds[:, (COMPLAINT, PRAISE)[group.side]]
    return np.asarray(
        label_scores(likeness, encoded.wording)
        + list(map(_log_prior, texts))
        + _WEIGHT_OF_LISTING * np.isin(texts, headings)
        + _WEIGHT_OF_WRITTEN * np.array([text in _all_written() for text in texts])
        + _WEIGHT_OF_RARITY * _log_generality(texts, group, language)
        # Where the side is given, nothing else keeps praise from naming a complaint.
        + np.log1p(-_SUREST_SIDE * of_other_side)
    )


def label_scores(likeness: Floats, wording: Floats) -> Floats:
    return np.asarray(_SHARPNESS * likeness + log_expit(wording - _WELL_WORDED))


def _log_prior(text: str) -> float:
    return float(
        np.log(_CHANCE_OF_A_WORD ** len(words(text)) * _CHANCE_OF_A_COMMA ** text.count(","))
    )


def _log_generality(texts: Sequence[str], group: Group, language: Language) -> Floats:
    """A word that few of the other clauses use is one writer's: a name, a dish or a misspelling."""
    clauses = group.texts[:CLAUSES_READ]
    uses = Counter(term for text in clauses for term in _terms(text, language))
    shares = {term: max(count - 1, 0.3) / len(clauses) for term, count in uses.items()}
    logs = {term: min(math.log(share / _COMMON), 0) for term, share in shares.items()}
    rarest = min(logs.values(), default=0)
    return np.array([sum(logs.get(t, rarest) for t in _terms(text, language)) for text in texts])


def _proposals(group: Group, language: Language) -> Iterator[str]:
    """Its short clauses, the runs of words that its clauses share, and written statements."""
    texts = group.texts[:CLAUSES_READ]
    opening = _opening(language.code)
    order = np.argsort(-label_scores(group.likeness, group.wording)[: len(texts)], kind="stable")
    clauses = (opening.sub("", texts[row]).rstrip(" ,:;.!-") for row in order)
    yield from [text for text in clauses if _fits(text)][:CLAUSES_TRIED]
    yield from [text for text, _ in Counter(group.listed).most_common(3) if _fits(text)]
    yield from _shared_parts(texts)
    if language == ENGLISH:
        yield from _written(group)


def _fits(text: str) -> bool:
    said = whole_words(text)
    is_whole = bool(said) and said[0].start == 0 and said[-1].end == len(text)
    is_faulty = _UNFIT.search(text) or label_fault(text, MOST_WORDS)
    return is_whole and len(said) >= FEWEST_WORDS and not is_faulty


def _shared_parts(texts: Sequence[str]) -> list[str]:
    uses: Counter[str] = Counter()
    lengths: dict[str, int] = {}
    for text in map(str.lower, texts):
        said = whole_words(text)
        parts = {
            text[first.start : last.end]: length
            for length in range(FEWEST_WORDS, MOST_WORDS - 2)
            for first, last in zip(said, said[length - 1 :], strict=False)
        }
        uses.update(parts.keys())
        lengths |= parts
    shared = [part for part, count in uses.items() if count > 1]
    shared.sort(key=lambda part: -np.log(uses[part]) * lengths[part])
    return [part for part in shared[: 2 * _PARTS_TRIED] if _fits(part)][:_PARTS_TRIED]


def _written(group: Group) -> list[str]:
    """The nearest of the shipped statements that name only things which these clauses name."""
    texts, statements = group.texts[:CLAUSES_READ], shipped("labels").data["statements"]
    uses = Counter(term for text in texts for term in _terms(text, ENGLISH))
    likeness = _statement_vectors() @ group.meaning
    nearest = np.argsort(-likeness, kind="stable")[:_WRITTEN_READ]

    def is_supported(statement: str) -> bool:
        said = words(statement)
        nouns = (word for word, part in zip(said, tag(said), strict=True) if part.startswith("NN"))
        return all(uses[term] > _RARE * len(texts) for term in _terms(" ".join(nouns), ENGLISH))

    near = (statements[row] for row in nearest if likeness[row] > _SAYS_THE_SAME)
    return list(
        islice((text for text in near if _fits(text) and is_supported(text)), _WRITTEN_TRIED)
    )


@cache
def _all_written() -> frozenset[str]:
    return frozenset(shipped("labels").data["statements"])


@cache
def _statement_vectors() -> Floats:
    return np.asarray(unit_rows(dequantized(shipped("labels").arrays, "statements")))


def _terms(text: str, language: Language) -> list[str]:
    telling = (word for word in words(text) if word not in language.stop_words)
    return list(dict.fromkeys(map(language.stem, telling)))


@cache
def _opening(code: str) -> re.Pattern[str]:
    connectives = connectives_of([code])
    return re.compile(rf"^\W*(?:(?:{connectives.contrasting}|{connectives.joining})\b[ ,]+)*", re.I)


def _as_label(text: str) -> str:
    text = " ".join(text.split())
    text = text.lower() if text.isupper() or text.istitle() else text
    return re.sub(
        r"\bi\b(?=['’]| (?:am|can|cannot|do|have|love|was)\b)", "I", text[0].upper() + text[1:]
    )
