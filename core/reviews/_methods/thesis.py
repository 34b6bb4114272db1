"""The thesis's similarity: the mean of a lexical and a co-occurrence cosine (section 3.2.2)."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from core._errors import InputError
from core.reviews._data.arrays import NOWHERE, Integers, Sparse, count_rows, unit_rows
from core.reviews._methods.settings import Settings
from core.reviews._methods.word_topics.clauses import text_of
from core.reviews._methods.word_topics.plan import MOST_SAMPLED, Material, Plan, Space, pin_rows
from core.text.tokens import words

USUAL_CLUSTERS = 20


def plan_as_thesis(material: Material, settings: Settings) -> Plan:
    """Each phrase is its own form, and those below the frequency cut stay unplaced."""
    phrases, vocabulary, pins = material.phrases, material.vocabulary, material.pins
    sampled = _above_the_cut(material, settings.min_count)
    texts = list(map(text_of, material.reviews))
    mentioned = phrases_in_texts([phrases.texts[row] for row in sampled], texts)
    cooccurrence = (material.listings.T @ mentioned).tocsr()
    halves = [unit_rows(vocabulary.counts(phrases.texts)), unit_rows(cooccurrence)]
    vectors = sparse.hstack(halves, format="csr") * np.float32(0.5**0.5)
    space = Space(np.arange(len(phrases)), vectors, phrases.signs)

    signs, groups = phrases.signs[sampled], pins.groups[sampled]
    cluster_signs = [signs[groups == group][0] for group in range(len(pins.names))]
    if not pins.only:
        _share_out(cluster_signs, signs, settings.clusters or USUAL_CLUSTERS)
    allowed = pin_rows(signs[:, None] == np.array(cluster_signs), groups)
    return Plan(space, pins.groups, sampled, space.between(sampled, sampled).clip(0, 1), allowed)


def _above_the_cut(material: Material, min_count: int) -> Integers:
    """The most frequent phrases, and one of each pinned group."""
    groups = material.pins.groups
    usable = (material.phrases.counts >= min_count) & ~material.pins.excluded
    numbers, firsts = np.unique(groups, return_index=True)
    sampled = np.union1d(np.flatnonzero(usable)[:MOST_SAMPLED], firsts[numbers != NOWHERE])
    if not len(sampled):
        raise InputError(
            f"No phrase is listed in {min_count} or more reviews of {material.name}, and the "
            "thesis's methods use only those. Lower the frequency cut (--min-count 1), or use "
            "the default method."
        )
    return sampled


def _share_out(cluster_signs: list[int], signs: Integers, clusters: int) -> None:
    """Add clusters for pros, cons and plain keyphrases, in proportion to the phrases of each."""
    kinds, sizes = np.unique(signs, return_counts=True)
    if clusters < len(kinds):
        raise InputError(f"No cluster mixes pros and cons. Choose {len(kinds)} clusters or more.")
    cluster_signs += [kind for kind in kinds if kind not in cluster_signs]
    while len(cluster_signs) < min(clusters, len(signs)):
        given = np.array([cluster_signs.count(kind) for kind in kinds])
        cluster_signs.append(kinds[np.argmax(sizes / (given + 0.5))])


def phrases_in_texts(phrases: Sequence[str], texts: Sequence[str]) -> Sparse:
    """(texts, phrases): how often each phrase occurs in each text, word for word."""
    columns: dict[tuple[str, ...], list[int]] = defaultdict(list)
    lengths: dict[str, set[int]] = defaultdict(set)
    for column, phrase in enumerate(phrases):
        if wording := tuple(words(phrase)):
            columns[wording].append(column)
            lengths[wording[0]].add(len(wording))

    def found_in(text: tuple[str, ...]) -> list[int]:
        return [
            column
            for start, word in enumerate(text)
            for length in lengths.get(word, ())
            if start + length <= len(text)
            for column in columns.get(text[start : start + length], ())
        ]

    return count_rows([found_in(tuple(words(text))) for text in texts], len(phrases))
