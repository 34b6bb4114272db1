"""Training the default method: the priors, then each network on what the earlier ones propose.

Each book is described by the priors of the other books. Priors that knew its own titles would seem
far surer in training than they are on a new book.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from core._errors import InputError
from core.text.english import STOP_WORDS
from core.text.tokens import tokenize
from core.toc._document.analysis import is_word, normal_form
from core.toc._methods.base import Book, CurvePoint, TrainingTask
from core.toc._methods.default.conventions import conventional_titles, count_conventions
from core.toc._methods.default.counts import Priors, highest
from core.toc._methods.default.ranking import Pool
from core.toc._methods.default.text import TaggedText
from core.toc._methods.default.titler import DefaultTitler
from core.toc._methods.default.words import Forms, WordChances, Words
from core.toc._network import (
    Array,
    Columns,
    Examples,
    FeatureScaler,
    Loss,
    Network,
    as_matrix,
    fit,
    logistic_loss,
    softmax_loss,
)
from core.toc._rouge import rouge_1

_FOLDS = 10  # short documents that stand together, such as talks, are held out together
_FEWEST_FOLDS = 3

# The title model's target is this power of ROUGE-1, so that one exact title outweighs many
# candidates that share a word with it.
_POWER_OF_OVERLAP = 3


class TrainingBook(NamedTuple):
    titles: tuple[str, ...]
    is_titled: Array
    forms: Forms
    stem_in_title: Array  # for each row of `forms.words`
    form_in_title: Array  # for each row of `forms`
    priors: Priors


def prepare(task: TrainingTask) -> tuple[Priors, list[TrainingBook]]:
    """The priors of all the books, and the books."""
    conventional = conventional_titles(task.books)
    pieces: list[tuple[Forms, tuple[str, ...]]] = []
    for done, book in enumerate(task.books):
        task.progress("Counting the words", done, len(task.books))
        forms = Forms(Words(TaggedText(book.analysis)))
        count = _FEWEST_FOLDS if len(task.books) < _FEWEST_FOLDS else 1
        pieces += [(forms, titles) for titles in _in_pieces(book, count)]
    sizes = np.array([sum(map(bool, titles)) for _, titles in pieces])
    folds = ((np.cumsum(sizes) - sizes / 2) / sizes.sum() * _FOLDS).astype(int).tolist()
    by_fold = {fold: Priors() for fold in folds}
    books = [
        _training_book(forms, titles, by_fold[fold], conventional)
        for (forms, titles), fold in zip(pieces, folds, strict=True)
    ]
    others = {fold: Priors.merged(by_fold[o] for o in by_fold if o != fold) for fold in by_fold}
    held_out = [book._replace(priors=others[fold]) for book, fold in zip(books, folds, strict=True)]
    return Priors.merged(by_fold.values()), held_out


def _in_pieces(book: Book, count: int) -> Iterator[tuple[str, ...]]:
    """The titles of each stretch of the book, with all the others blank."""
    for stretch in np.array_split(np.flatnonzero(list(map(bool, book.titles))), count):
        if len(stretch):
            first, last = stretch[[0, -1]].tolist()
            yield tuple(t if first <= place <= last else "" for place, t in enumerate(book.titles))


def _training_book(
    forms: Forms, titles: tuple[str, ...], priors: Priors, conventional: Sequence[str]
) -> TrainingBook:
    """The book's answers, which are also counted in `priors`."""
    words, text = forms.words, forms.words.text
    used, tokenizer = [], text.grammar.tokenize if text.grammar else tokenize
    for title in titles:
        tokens = [normal_form(token.text) for run in title.split() for token in tokenizer(run)]
        content = [word for word in tokens if is_word(word) and word not in STOP_WORDS]
        priors.observe("first word", content, [True])
        priors.observe("last word", content[::-1], [True])
        used.append({*tokens, *title.lower().split()})  # the latter for such as "I/O"
    stems = [set(map(text.stem, own)) for own in used]
    stem_in_title = _held(stems, words.sections, text.stems, words.stems)
    form_in_title = _held(used, forms.sections, text.words, forms.word_ids)
    is_titled = np.array(list(map(bool, titles)))
    words.update_priors(priors, stem_in_title, is_titled)
    forms.update_priors(priors, form_in_title)
    count_conventions(priors, text, titles, conventional)
    return TrainingBook(titles, is_titled, forms, stem_in_title, form_in_title, priors)


def _held(titles: Sequence[set[str]], sections: Array, names: Sequence[str], ids: Array) -> Array:
    rows = zip(sections.tolist(), ids.tolist(), strict=True)
    return np.array([names[item] in titles[section] for section, item in rows], dtype=bool)


class _NetworkSettings(NamedTuple):
    part: str
    loss: Loss
    widths: tuple[int, ...]
    passes: int
    decay: float


_WORDS = _NetworkSettings("word model", logistic_loss, (64, 32), passes=8, decay=1)
_FORMS = _NetworkSettings("form model", softmax_loss, (24,), passes=6, decay=1)
_TITLES = _NetworkSettings("title model", softmax_loss, (48,), passes=4, decay=4)


class _Rows(NamedTuple):
    """One book's words, forms or candidates. Rows of the same group are rivals."""

    columns: Columns
    groups: Array
    targets: Array
    wanted: Array


def train(task: TrainingTask) -> DefaultTitler:
    with threadpool_limits(1, "blas"):  # sums split among threads round differently
        priors, books = prepare(task)
        words = _learn(task, _WORDS, [_word_rows(book) for book in books])
        forms = _learn(task, _FORMS, [_form_rows(book) for book in books])
        pools, headings = [], [book.titles for book in books]
        for done, book in enumerate(books):
            task.progress("Composing candidate titles", done, len(books))
            chances = WordChances.predicted(book.forms, book.priors, words, forms)
            lengths = [None if title else 0 for title in book.titles]
            pools.append(Pool.composed(chances, book.priors, lengths))
        titles = _learn(task, _TITLES, list(_title_rows(headings, pools)))
        return DefaultTitler(priors, words, forms, titles)


def _word_rows(book: TrainingBook) -> _Rows:
    words = book.forms.words
    wanted = book.is_titled[words.sections]
    return _Rows(words.features(book.priors), words.sections, book.stem_in_title, wanted)


def _form_rows(book: TrainingBook) -> _Rows:
    forms, targets = book.forms, book.form_in_title
    return _Rows(forms.features(book.priors), forms.stem_rows, targets, forms.contested(targets))


def _title_rows(headings: Sequence[Sequence[str]], pools: Sequence[Pool]) -> Iterator[_Rows]:
    if not any(pool.drafts for pool in pools):
        raise InputError(
            "The titled sections hold no phrases to learn from. Choose books with more text."
        )
    for titles, pool in zip(headings, pools, strict=True):
        if pool.drafts:
            references = [titles[section] for section in pool.sections.tolist()]
            overlaps = np.array(list(map(rouge_1, pool.titles(), references)))
            # The power applies within a section, or speech, whose overlaps are low, would be lost.
            best = highest(pool.sections, overlaps)
            targets = best * (overlaps / best.clip(1e-9)) ** _POWER_OF_OVERLAP
            yield _Rows(pool.columns, pool.sections, targets, np.array(list(map(bool, references))))


def _learn(task: TrainingTask, settings: _NetworkSettings, books: Sequence[_Rows]) -> Network:
    names, random = list(books[0].columns), np.random.default_rng(task.seed)
    matrix = np.concatenate([as_matrix(rows.columns, names)[rows.wanted] for rows in books])
    network = Network.untrained(FeatureScaler.fitted(names, matrix), settings.widths, random)
    if not len(matrix):
        return network
    sizes = [np.unique(rows.groups[rows.wanted], return_counts=True)[1] for rows in books]
    targets = np.concatenate([rows.targets[rows.wanted] for rows in books]).astype(np.float32)
    examples = Examples(network.scale(matrix), targets, np.concatenate(sizes))
    passes = task.iterations or settings.passes
    for done, loss in enumerate(
        fit(network, examples, settings.loss, passes, settings.decay, random), 1
    ):
        task.watch(CurvePoint(settings.part, done, "loss", loss))
        task.progress(f"Training the {settings.part}", done, passes)
        if task.stop.is_set():
            break
    return network
