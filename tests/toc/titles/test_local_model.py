"""The compiled beam against 4.3 and 4.4 written out slowly, with no trie and no increments."""

from collections import Counter
from math import log

import numpy as np
import pytest

from core.toc import Node
from core.toc._document.analysis import analyse
from core.toc._methods.thesis.local_model import (
    LOCAL_FEATURES,
    Discriminative,
    centred,
    selection_features,
)
from core.toc._methods.thesis.text import (
    BOUNDARY,
    IS_NOMINAL,
    IS_NOUN,
    WordText,
    count_tag_trigrams,
    tag_model,
)
from core.toc._methods.thesis.word_beam import BEAM_WIDTH, LOG_UNIT, WordSearch, learn_title

SECTIONS = [
    "a hash table stores keys. the hash table uses a good hash function",
    "open addressing stores keys in the hash table. linear probing is open addressing",
    "a binary tree stores keys in order. the binary tree has a root",
]
SECTION = 2


def ngrams_of(texts):
    sentences = [sentence.split() for text in texts for sentence in text.split(". ")]
    return Counter(
        tuple(words[start : start + size])
        for words in sentences
        for size in range(1, 5)
        for start in range(len(words) - size + 1)
    )


EVERYWHERE, HERE = ngrams_of(SECTIONS), ngrams_of([SECTIONS[SECTION - 1]])


@pytest.fixture(scope="module")
def grower():
    text = WordText(analyse(Node(children=tuple(Node(text=section) for section in SECTIONS))))
    titles = ["hash table", "linear probing", "keys in order"]
    counts = count_tag_trigrams(text.tags[text.encode(title)].tolist() for title in titles)
    return WordSearch(text, tag_model(counts))


def witten_bell(ngram):
    if len(ngram) == 1:
        counts = [count for seen, count in EVERYWHERE.items() if len(seen) == 1]
        return (EVERYWHERE[ngram] + 1) / (sum(counts) + len(counts) + 1)
    after = [count for seen, count in EVERYWHERE.items() if seen[:-1] == ngram[:-1]]
    shorter = witten_bell(ngram[1:])
    if not after:
        return shorter
    return (EVERYWHERE[ngram] + len(after) * shorter) / (sum(after) + len(after))


def phi(grower, title, length):
    text, (bigrams, trigrams) = grower.text, grower.context_model.tag_model
    ids = [text.ids[word] for word in title]
    tags = [BOUNDARY, BOUNDARY, *text.tags[ids], *[BOUNDARY] * (len(title) == length)]
    phrases = [()]
    for word, tag in zip(title, text.tags[ids], strict=True):
        phrases = [*phrases[:-1], (*phrases[-1], word)] if IS_NOMINAL[tag] else [*phrases, ()]
    nouns = [p for p in phrases if p and HERE[p] and IS_NOUN[text.tags[text.ids[p[-1]]]]]
    ends = range(2, len(title) + 1)
    features = np.zeros(len(LOCAL_FEATURES))
    features[:7] = [
        LOG_UNIT * sum(log(witten_bell(title[end - 2 : end])) for end in ends),
        LOG_UNIT * sum(log(witten_bell(title[max(0, end - 3) : end])) for end in ends) / length,
        LOG_UNIT * bigrams[tags[1:-1], tags[2:]].sum(),
        LOG_UNIT * trigrams[tags[:-2], tags[1:-1], tags[2:]].sum() / length,
        sum(title[end - 2 : end] in HERE for end in ends),
        sum(HERE[phrase] / EVERYWHERE[phrase] for phrase in nouns),
        len(title) - len(set(title)),
    ]
    slots = np.searchsorted(text.segments[SECTION].words, ids)
    np.add.at(features, selection_features(text)[SECTION][slots].ravel(), 1)
    return features


def prune_grow(grower, beam, weights, length):
    grown = [(*title, *word) for title in beam for word in HERE if len(word) == 1]
    return sorted(grown, key=lambda title: -phi(grower, title, length) @ weights)[:BEAM_WIDTH]


def random_weights(seed):
    return np.random.default_rng(seed).normal(size=len(LOCAL_FEATURES))


@pytest.mark.parametrize("seed", range(3))
def test_the_beam_keeps_the_best_titles_and_explains_their_scores(grower, seed):
    weights, slow = random_weights(seed), [()]
    scores = Discriminative(dict(zip(LOCAL_FEATURES, weights, strict=True))).scorer(grower.text)
    beams = grower.beams(SECTION, scores(SECTION), 4)
    assert len(beams) == 4
    for beam in beams:
        slow = prune_grow(grower, slow, weights, 4)
        assert beam.scores == pytest.approx([phi(grower, title, 4) @ weights for title in slow])
        for title in grower.candidates(SECTION, scores(SECTION), beam):
            assert sum(why.contribution for why in title.explain()) == pytest.approx(title.score)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("title", ["linear probing", "open addressing in hash table"])
def test_training_follows_figure_4_2(grower, title, seed):
    words, expected, beam = tuple(title.split()), random_weights(seed), [()]
    for j in range(1, len(words) + 1):
        beam = prune_grow(grower, beam, expected, len(words))
        if words[:j] not in (beam[:1] if j == len(words) else beam):
            rivals = np.mean([phi(grower, rival, len(words)) for rival in beam], axis=0)
            expected += phi(grower, words[:j], len(words)) - rivals
            beam = [words[:j]]
    weights = random_weights(seed)
    assert teach(grower, title, weights) > 0
    assert weights == pytest.approx(expected)


def teach(grower, title, weights):
    text = grower.text
    features = selection_features(text)[SECTION]
    return learn_title(
        grower.context_model, text.segments[SECTION], features, text.encode(title), weights
    )


def test_a_word_that_the_section_lacks_brings_no_update(grower):
    weights = random_weights(0)
    assert teach(grower, "binary zebra", weights) == 0
    assert (weights == random_weights(0)).all()


def test_selection_features_say_where_a_word_stands(grower):
    text = grower.text

    def features(word):
        slot = np.searchsorted(text.segments[SECTION].words, text.ids[word])
        return {LOCAL_FEATURES[feature] for feature in selection_features(text)[SECTION][slot]}

    assert {"TF*IDF rank 1", "first at word 1–3", "in neither sibling beside it"} < features("open")
    assert {"tag NN (noun)", "noun & in the previous sibling", "first at word 4–8"} < features(
        "table"
    )
    assert {"tag NNS (plural noun)", "in both siblings beside it"} < features("keys")
    assert "function word & in the next sibling" in features("in")


def test_centring_moves_every_words_score_alike(grower):
    words, weights = selection_features(grower.text)[SECTION], random_weights(0)
    before, after = (each[words].sum(axis=1) for each in (weights, centred(weights, words)))
    assert after == pytest.approx(before - before.mean())


def test_tag_probabilities_add_up(grower):
    for table in grower.context_model.tag_model:
        assert np.exp(table).sum(axis=-1) == pytest.approx(1)
