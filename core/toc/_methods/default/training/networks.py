"""Training the default method: the priors, then each network on what the earlier ones propose."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from core._errors import InputError
from core.toc._methods.default.candidates.forms import WordChances
from core.toc._methods.default.pool import Pool
from core.toc._methods.default.text.tally import highest
from core.toc._methods.default.titler import DefaultTitler
from core.toc._methods.default.training.books import TrainingBook, prepare
from core.toc._network.fitting import Examples, Loss, fit, logistic_loss, softmax_loss
from core.toc._network.model import Array, Columns, Network, Scale, as_matrix
from core.toc._rouge import rouge_1
from core.toc._training_task import CurvePoint, TrainingTask

# One right title then outweighs many that are padded around one right word.
_POWER_OF_OVERLAP = 3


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
            # A section weighs as its best overlap. With the power, speech would count for little.
            best = highest(pool.sections, overlaps)
            targets = best * (overlaps / best.clip(1e-9)) ** _POWER_OF_OVERLAP
            yield _Rows(pool.columns, pool.sections, targets, np.array(list(map(bool, references))))


def _learn(task: TrainingTask, settings: _NetworkSettings, books: Sequence[_Rows]) -> Network:
    names, random = list(books[0].columns), np.random.default_rng(task.seed)
    matrix = np.concatenate([as_matrix(rows.columns, names)[rows.wanted] for rows in books])
    network = Network.untrained(Scale.fitted(names, matrix), settings.widths, random)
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
