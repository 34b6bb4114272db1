"""Trains the stance model that ships with the default review method.

    python -m benchmarks.rebuild_stance_model DATA

It learns from the pros and cons of four corpora, and from the model-labelled examples beside this
file, which teach what lists cannot: requests, mere narrative, and verdicts on the whole.
"""

import random
import re
import sys
import tomllib
from collections import Counter
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from core import reviews
from core.reviews._data.arrays import Floats, unit_rows
from core.reviews._methods.clauses.stances import COMPLAINT, NONE, PRAISE, REQUEST
from core.reviews._methods.clauses.text import encoding, heads
from core.reviews._methods.clauses.text.terms import Languages, Terms
from core.text.hub import HubModel
from core.text.lang.en import opinion_words, word_classes
from core.text.lang.en.lexicon import is_noun, lexicon
from core.text.tokens import words

CORPORA = ("phones/train", "employers/train", "gps/train", "cars/reviews")
REVIEWS_READ, PHRASES_A_SIDE, PHRASES_EMBEDDED = 4000, 5000, 5000
FEWEST_USES = 4
WRITTEN_WEIGHT = {NONE: 12.0, PRAISE: 5.0, COMPLAINT: 5.0, REQUEST: 8.0}
_WISH = re.compile(
    r"(?i)\b(i wish|^wish|would (be|have been) (nice|great|better|cool|good|helpful|useful)"
    r"|would (like|love) (to see|to have|a|an|more)|please (add|make|allow)"
    r"|should (add|offer|include))\b"
)
_ABOUT_THE_LIST = re.compile(r"(?i)\b(none|cons?|pros?|nothing)\b")


class Example(NamedTuple):
    text: str
    stance: int
    weight: float = 1.0
    general: bool = False


def listed_examples(data: Path) -> list[Example]:
    """Bare nouns are left out: "battery life" is a con only by the box that it was typed in."""
    chosen, shuffler = [], random.Random(0)
    for name in CORPORA:
        source = data / "reviews" / f"{name}.jsonl"
        listed = {p for r in islice(reviews.stream(source), REVIEWS_READ) for p in r.keyphrases}
        for polarity, stance in (("+", PRAISE), ("-", COMPLAINT)):
            texts = sorted(
                phrase.text
                for phrase in listed
                if phrase.polarity == polarity
                and 2 <= len(said := words(phrase.text)) <= 18
                and not all(map(is_noun, said))
                and not _ABOUT_THE_LIST.search(phrase.text)
            )
            shuffler.shuffle(texts)
            chosen += [
                Example(text, REQUEST if _WISH.search(text) else stance)
                for text in texts[:PHRASES_A_SIDE]
            ]
    shuffler.shuffle(chosen)
    return chosen


def written_examples() -> list[Example]:
    kinds = tomllib.loads(Path(__file__).with_name("stance_examples.toml").read_text("utf-8"))
    stances = {"none": NONE, "request": REQUEST, "praise": PRAISE}
    return [
        Example(text.strip(), stance, WRITTEN_WEIGHT[stance], kind.startswith("general"))
        for kind, texts in kinds.items()
        for stance in [stances.get(kind.rpartition("_")[2], COMPLAINT)]
        for text in re.split(r"[|\n]", texts)
        if text.strip()
    ]


def embed(model: HubModel, texts: list[str]) -> Floats:
    found, warnings = encoding.find_encoding(model)
    if found is None:
        sys.exit(warnings[0])
    return found.vectors(texts)


def fit_head(vectors: Floats, answers: list[int], weights: list[float] | None) -> heads.Head:
    centre, balance = vectors.mean(axis=0), "balanced" if weights is None else None
    fitted = LogisticRegression(C=3, class_weight=balance, max_iter=300)
    fitted.fit(unit_rows(vectors - centre), answers, weights)
    return heads.Head(centre, fitted.coef_.T.astype("f4"), fitted.intercept_.astype("f4"))


def subject_head(examples: list[Example]) -> heads.Head:
    """English words teach it, and the encoder carries it to other languages."""
    empty = opinion_words.PRAISE | opinion_words.BLAME | opinion_words.FILLERS
    empty |= opinion_words.NEGATIONS | opinion_words.VAGUE | word_classes.NO_THINGS
    empty |= opinion_words.OF_THE_WHOLE
    common = Counter(chain.from_iterable(words(example.text) for example in examples))
    nouns = {word for word, _ in common.most_common(2000) if word.isalpha() and is_noun(word)}
    written = {w for e in written_examples() if not e.general for w in words(e.text) if is_noun(w)}
    known = sorted(empty | nouns | written | word_classes.TELLING)
    vectors = embed(encoding.MULTILINGUAL.words, known)
    return fit_head(vectors, [word not in empty for word in known], None)


def word_model(examples: list[Example]) -> tuple[Terms, Floats, Floats]:
    """Each word has weights of its own, and shares some with the words that lean as it does."""
    english, leanings = Languages(("en",)), lexicon()
    texts = [example.text for example in examples]
    uses = Counter(chain.from_iterable(english.words(texts)))
    common = [word for word, count in uses.most_common() if count >= FEWEST_USES]
    terms = Terms.of(english, [*common, *sorted(leanings)])
    leaning = np.array([leanings.get(word, 0.0) for word in terms.spellings])
    shared = np.column_stack([leaning.clip(0), -leaning.clip(max=0)]) * 2
    shared = np.c_[shared, terms.among(english.negations)]
    ties = sparse.hstack([sparse.eye_array(2 * len(terms)), sparse.block_diag([shared, shared])])
    fitted = LogisticRegression(C=0.3, max_iter=300).fit(
        terms.tokens(texts).by_negation() @ ties.tocsr(),
        [example.stance for example in examples],
        [example.weight if example.weight == 1 else 2 * example.weight for example in examples],
    )
    return terms, (ties @ fitted.coef_.T).reshape(2, len(terms), -1), fitted.intercept_


def main(data: Path) -> None:
    listed, written = listed_examples(data), written_examples()
    embedded = written + listed[:PHRASES_EMBEDDED]
    stances, general = {}, {}
    for name, models in encoding.BY_NAME.items():
        vectors = embed(models.clauses, [example.text for example in embedded])
        _, answers, weights, is_general = map(list, zip(*embedded, strict=True))
        stances[name] = fit_head(vectors, answers, weights)
        general[name] = fit_head(vectors[: len(written)], is_general[: len(written)], None)
    terms, word_weights, bias = word_model(written + listed)
    model = heads.Heads(
        stances,
        general,
        subject_head(listed),
        terms.spellings,
        word_weights.astype(np.float16),
        bias.astype(np.float32),
    )
    heads.FILE.write_bytes(heads.FORMAT.pack_record(model))
    print(f"{len(listed):,} listed and {len(written):,} written examples, {len(terms):,} words")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
