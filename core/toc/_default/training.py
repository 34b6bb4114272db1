"""Training the default method: priors, then a network for words, for titles and for meaning."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from core._errors import InputError
from core._progress import silent
from core.text.stopwords import STOP_WORDS
from core.text.tokens import stem, tokenize
from core.toc._analysis import is_word, normal_form
from core.toc._default import conventions
from core.toc._default.learning import Examples, Loss, against_rivals, each_alone, fit
from core.toc._default.network import Network, Scale, as_matrix
from core.toc._default.pool import Pool
from core.toc._default.priors import Priors
from core.toc._default.tally import Columns
from core.toc._default.text import Array, Text
from core.toc._default.titler import DefaultTitler
from core.toc._default.words import Words
from core.toc._parts import CurvePoint, Lesson
from core.toc._rouge import rouge_1

_PASSES = 4
_HIDDEN_UNITS = (48,)
_FOLDS = 10


class _Rows(NamedTuple):
    """One book's words or candidates."""

    columns: Columns
    sections: Array
    targets: Array


def train(lesson: Lesson) -> DefaultTitler:
    with threadpool_limits(1, "blas"):  # sums split among threads round differently
        return _train(lesson)


def _train(lesson: Lesson) -> DefaultTitler:
    books, progress = lesson.books, lesson.progress
    words = []
    for done, book in enumerate(books):
        progress("Counting the words", done, len(books))
        words.append(Words(Text(book.analysis)))
    in_titles = [_in_titles(own, book.titles) for own, book in zip(words, books, strict=True)]
    priors, held_out = _priors(lesson, words, in_titles)
    word_rows = [
        _Rows(own.features(others), own.sections, targets)
        for own, others, targets in zip(words, held_out, in_titles, strict=True)
    ]
    word_network = _learn(lesson, "word model", word_rows, each_alone)

    pools = []
    for done, book in enumerate(books):
        progress("Composing candidate titles", done, len(books))
        chances = expit(word_network.score(word_rows[done].columns))
        lengths = [None if title else 0 for title in book.titles]
        pools.append(Pool.composed(words[done], chances, held_out[done], lengths))
    del word_rows
    title_network = _learn(lesson, "title model", _title_rows(lesson, pools), against_rivals)

    for done, pool in enumerate(pools):
        if lesson.encoder is None or lesson.stop.is_set():
            return DefaultTitler(priors, word_network, title_network, None)
        progress("Embedding the books", done, len(books))
        if pool.drafts:
            finalists = pool.finalists(title_network.score(pool.columns))
            pools[done] = finalists.with_meaning(lesson.encoder, silent if done else progress)
    meaning_network = _learn(lesson, "meaning model", _title_rows(lesson, pools), against_rivals)
    return DefaultTitler(priors, word_network, title_network, meaning_network)


def _words_of(title: str) -> list[str]:
    return [word for token in tokenize(title) if is_word(word := normal_form(token.text))]


def _in_titles(words: Words, titles: Sequence[str]) -> Array:
    stems = [{*map(stem, _words_of(title)), *map(stem, title.lower().split())} for title in titles]
    rows = zip(words.sections.tolist(), words.stems.tolist(), strict=True)
    return np.array([words.text.stems[own] in stems[section] for section, own in rows], dtype=bool)


def _priors(
    lesson: Lesson, words: Sequence[Words], in_titles: Sequence[Array]
) -> tuple[Priors, list[Priors]]:
    """The priors of all the books, and for each book those of the others.

    Priors that had seen a book's own titles would seem far surer than they are on a new book.
    Short documents that stand together, such as talks, are held out together.
    """
    sizes = np.array([sum(map(bool, book.titles)) for book in lesson.books])
    folds = ((np.cumsum(sizes) - sizes / 2) / sizes.sum() * _FOLDS).astype(int).tolist()
    parts = {fold: Priors() for fold in folds}
    conventional = conventions.conventional_titles(lesson.books)
    for book, own, targets, fold in zip(lesson.books, words, in_titles, folds, strict=True):
        own.teach(parts[fold], targets, np.array(list(map(bool, book.titles))))
        conventions.teach(parts[fold], own.text, book.titles, conventional)
        _teach_ends(parts[fold], book.titles)
    others = {
        fold: Priors.merged(part for other, part in parts.items() if other != fold)
        for fold in parts
    }
    return Priors.merged(parts.values()), [others[fold] for fold in folds]


def _teach_ends(priors: Priors, titles: Iterable[str]) -> None:
    for title in titles:
        content = [word for word in _words_of(title) if word not in STOP_WORDS]
        priors.observe("first word", content, [True])
        priors.observe("last word", content[::-1], [True])


def _title_rows(lesson: Lesson, pools: Sequence[Pool]) -> list[_Rows]:
    rows = []
    for book, pool in zip(lesson.books, pools, strict=True):
        references = (book.titles[section] for section in pool.sections.tolist())
        overlaps = np.array(list(map(rouge_1, pool.titles(), references)))
        # Squared, so that one right title outweighs many that are padded around a right word.
        rows.append(_Rows(pool.columns, pool.sections, overlaps**2))
    return rows


def _learn(lesson: Lesson, part: str, books: Sequence[_Rows], loss: Loss) -> Network:
    names, matrices, targets, sizes = [], [], [], []
    for book, rows in zip(lesson.books, books, strict=True):
        titled = np.array(list(map(bool, book.titles)))[rows.sections]
        if titled.any():
            names = list(rows.columns)
            matrices.append(as_matrix(rows.columns, names)[titled])
            targets.append(rows.targets[titled].astype(np.float32))
            sizes.append(np.unique(rows.sections[titled], return_counts=True)[1])
    if not names:
        raise InputError(
            "The titled sections hold no phrases to learn from. Choose books with more text."
        )
    matrix = np.concatenate(matrices)
    del matrices
    scale = Scale.fitted(names, matrix)
    examples = Examples(scale(matrix), np.concatenate(targets), np.concatenate(sizes))
    random, passes = np.random.default_rng(lesson.seed), lesson.iterations or _PASSES
    network = Network.untrained(scale, _HIDDEN_UNITS, random)
    for done, value in enumerate(fit(network, examples, loss, passes, random), 1):
        lesson.watch(CurvePoint(part, done, "loss a section", value))
        lesson.progress(f"Training the {part}", done, passes)
        if lesson.stop.is_set():
            break
    return network
