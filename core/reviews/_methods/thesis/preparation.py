"""From a corpus to the sampler's input: the vocabulary, the phrases and their similarities."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy import sparse

from core._archive import require, saved
from core._errors import InputError, Remedy
from core.reviews._data.arrays import (
    NOWHERE,
    Flags,
    Floats,
    Integers,
    Sparse,
    count_pairs,
    dense,
    membership,
    owners,
    unit_rows,
)
from core.reviews._data.clauses import text_of
from core.reviews._data.corpus import Corpus, Review
from core.reviews._data.phrases import Phrases, phrases_in_texts
from core.reviews._methods.base import PinnedRows, Task
from core.reviews._methods.thesis.model import Observed
from core.reviews._methods.thesis.naming import find_subjects
from core.text.english import BLAME, FILLERS, NEGATIONS, PRAISE, STOP_WORDS
from core.text.languages import ENGLISH, Language, language_of
from core.text.tokens import stem, words

_MOST_TERMS = 30_000
_MOST_TOPICAL = 8_000
# A topical term needs one more use for every 20,000 tokens of the corpus, and 8 uses at most.
_TOKENS_FOR_EACH_REQUIRED_USE, _MOST_REQUIRED_USES = 20_000, 8
_UNSTEMMED = PRAISE | BLAME | NEGATIONS | FILLERS  # or "positive" and "position" would be one

MOST_SAMPLED = 1200  # phrases. The sampler's work grows with the square of this.

_USUAL_CLUSTERS = 20


def term(word: str) -> str:
    return word if word in _UNSTEMMED else stem(word)


@saved("Vocabulary")
@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A term is a stem. The first `topical` terms are those that the topics are made of."""

    terms: Sequence[str]
    spellings: Sequence[str]  # the most frequent word with each stem
    uses: Integers  # in the training text
    topical: int

    @classmethod
    def of(
        cls,
        texts: Iterable[str],
        other_words: Iterable[str],
        stop_words: Collection[str] = STOP_WORDS,
    ) -> "Vocabulary":
        """`other_words` get a number whether or not the texts use them."""
        in_texts = Counter(chain.from_iterable(map(words, texts)))
        others = Counter(other_words)
        uses: Counter[str] = Counter()
        everywhere: Counter[str] = Counter()
        spellings: dict[str, str] = {}
        for word, count in (in_texts + others).most_common():
            name = term(word)
            spellings.setdefault(name, word)
            uses[name] += in_texts[word]
            everywhere[name] += count + others[word]
        fewest = min(1 + uses.total() // _TOKENS_FOR_EACH_REQUIRED_USE, _MOST_REQUIRED_USES)
        frequent = [name for name, count in uses.most_common() if count >= fewest]
        topical = [name for name in frequent if spellings[name] not in stop_words][:_MOST_TOPICAL]
        common = [name for name, _ in everywhere.most_common(_MOST_TERMS)]
        terms = list(dict.fromkeys(topical + common))
        counts = np.array([uses[name] for name in terms], dtype=np.int32)
        return cls(terms, [spellings[name] for name in terms], counts, len(topical))

    def __post_init__(self) -> None:
        require(self.topical <= len(self.terms) == len(self.spellings) == len(self.uses), "sizes")

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.terms)}

    @cached_property
    def specificity(self) -> Floats:
        """How much each term says of a text's subject: most if rare, least if it only judges."""
        rarity = np.log((2 + self.uses.sum()) / (1 + self.uses))
        return np.asarray(np.where(self.among(_UNSTEMMED), rarity / 5, rarity), dtype=np.float32)

    def counts(self, texts: Sequence[str], block: int = 2000) -> Sparse:
        """(texts, terms). Words take far more memory than their counts, so they go by blocks."""
        blocks = (texts[start : start + block] for start in range(0, max(len(texts), 1), block))
        counts = [self.of_words(list(map(words, texts))) for texts in blocks]
        return sparse.vstack(counts, format="csr")

    def of_words(self, texts: Sequence[Sequence[str]]) -> Sparse:
        """As `counts`, of texts that are split into lower-case words."""
        flat = list(chain.from_iterable(texts))
        numbers = {word: self._numbers.get(term(word), NOWHERE) for word in set(flat)}
        terms = np.fromiter(map(numbers.__getitem__, flat), dtype=np.int32, count=len(flat))
        return count_pairs(owners(list(map(len, texts))), terms, (len(texts), len(self)))

    def among(self, chosen: Collection[str]) -> Flags:
        """For each term, whether it is that of one of the chosen words."""
        names = set(map(term, chosen))
        return np.array([name in names for name in self.terms], dtype=bool)


@saved("Preparation")
@dataclass(frozen=True, eq=False)
class Preparation:
    """All that a run needs beside its chains and its corpus.

    Cluster n is pinned group n, for as many groups as there are.
    """

    phrases: Phrases
    vocabulary: Vocabulary
    subjects: Sequence[str]  # words that tell no phrase from another, such as "phone"
    pinned_names: Sequence[str]
    vectors: Sparse  # for each phrase, a row. Their dot products are similarities.
    groups: Integers  # for each phrase, its pinned cluster or NOWHERE
    sampled: Integers  # the phrases that the chains move
    problem: Observed
    mined: bool
    warnings: Sequence[str]
    language: str | None = None

    def __post_init__(self) -> None:
        require(self.vectors.shape[0] == len(self.groups) == len(self.phrases), "sizes differ")

    def place(self, clustering: Integers, chances: Floats) -> tuple[Integers, Floats]:
        """Each phrase's cluster and confidence, from the chains' answer for the sampled ones."""
        clusters, confidence = np.full(len(self.phrases), NOWHERE), np.zeros(len(self.phrases))
        clusters[self.sampled] = clustering
        confidence[self.sampled] = chances[np.arange(len(clustering)), clustering]
        pinned = self.groups != NOWHERE
        clusters[pinned], confidence[pinned] = self.groups[pinned], 1
        return clusters, confidence


def prepare(task: Task) -> Preparation:
    """The phrases are those of the whole corpus, and the text is that of its learning part."""
    corpus, learning, settings = task.corpus, task.split()[0].reviews, task.settings
    phrases, texts = Phrases.of(corpus), list(map(text_of, learning))
    pins, language = task.pins.rows_in(phrases), language_of(texts)
    known = chain(*map(words, phrases.texts), sorted(PRAISE | BLAME | NEGATIONS))
    vocabulary = Vocabulary.of(texts, known, language.stop_words)
    if not (len(phrases) and vocabulary.topical):
        raise InputError(
            f"{corpus.name} has no {'words but stop words' if len(phrases) else 'phrases'} to "
            "learn from. Check which columns are read as the text, the pros and the cons."
        )
    subjects = find_subjects(texts) if language == ENGLISH else sorted(language.stop_words)
    sampled, listings = _sampled_phrases(task, phrases, pins), phrases.listings(learning)

    # Similarity is the mean of a lexical and a co-occurrence cosine.
    mentioned = phrases_in_texts([phrases.texts[row] for row in sampled], texts)
    cooccurrence = (listings.T @ mentioned).tocsr()
    halves = [unit_rows(vocabulary.counts(phrases.texts)), unit_rows(cooccurrence)]
    vectors = sparse.hstack(halves, format="csr") * np.float32(0.5**0.5)

    allowed = _allowed(phrases.signs, pins, sampled, settings.clusters or _USUAL_CLUSTERS)
    unsampled_groups = pins.groups.copy()
    unsampled_groups[sampled] = NOWHERE
    problem = Observed(
        words=vocabulary.counts(texts)[:, : vocabulary.topical],
        phrases=listings[:, sampled],
        similarity=dense(vectors[sampled] @ vectors[sampled].T).clip(0, 1),
        clusters=allowed.shape[1],
        allowed=allowed,
        placed=listings @ membership(unsampled_groups, allowed.shape[1]),
    )
    return Preparation(
        phrases,
        vocabulary,
        subjects,
        pins.names,
        vectors,
        pins.groups,
        sampled,
        problem,
        corpus.mined,
        list(_warnings(corpus, learning, language)),
        language.code,
    )


def _sampled_phrases(task: Task, phrases: Phrases, pins: PinnedRows) -> Integers:
    """The most frequent phrases, and one of each pinned group."""
    groups, min_count = pins.groups, task.settings.min_count
    usable = (phrases.counts >= min_count) & ~pins.excluded
    numbers, firsts = np.unique(groups, return_index=True)
    sampled = np.union1d(np.flatnonzero(usable)[:MOST_SAMPLED], firsts[numbers != NOWHERE])
    if not len(sampled):
        raise InputError(
            f"No phrase is listed in {min_count} or more reviews of {task.corpus.name}, and "
            "the thesis's methods use only those. Lower the frequency cut "
            f"{Remedy('min_count', 1)}, or use the default method."
        )
    return sampled


def _allowed(signs: Integers, pins: PinnedRows, sampled: Integers, clusters: int) -> Flags:
    """(sampled, clusters). No cluster mixes signs, and a pinned phrase keeps to its group's."""
    signs, groups = signs[sampled], pins.groups[sampled]
    cluster_signs = [signs[groups == group][0] for group in range(len(pins.names))]
    if not pins.only:
        _add_clusters(cluster_signs, signs, clusters)
    own = groups[:, None] == np.arange(len(cluster_signs))
    of_its_side = signs[:, None] == np.array(cluster_signs)
    return np.asarray(np.where((groups != NOWHERE)[:, None], own, of_its_side))


def _add_clusters(cluster_signs: list[int], signs: Integers, clusters: int) -> None:
    """Add clusters for pros, cons and plain keyphrases, in proportion to the phrases of each."""
    kinds, sizes = np.unique(signs, return_counts=True)
    if clusters < len(kinds):
        raise InputError(f"No cluster mixes pros and cons. Choose {len(kinds)} clusters or more.")
    cluster_signs += [kind for kind in kinds if kind not in cluster_signs]
    while len(cluster_signs) < min(clusters, len(signs)):
        given = np.array([cluster_signs.count(kind) for kind in kinds])
        cluster_signs.append(kinds[np.argmax(sizes / (given + 0.5))])


def _warnings(corpus: Corpus, learning: Sequence[Review], language: Language) -> Iterator[str]:
    """What a user should know of the corpus before trusting the model."""
    if corpus.mined:
        yield from corpus.warnings[-1:]
    if language != ENGLISH:
        yield (
            f"The reviews seem to be in {language.name}. Phrases are grouped by their "
            "words alone, and negation is understood only in English, so check the evidence."
        )
    if not any(review.full_text.strip() for review in learning):
        yield "No review has a body, so the topics were learned from the phrases alone."
