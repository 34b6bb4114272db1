"""Training the default method: the priors, then each network on what the earlier ones propose."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from core._errors import InputError
from core.toc._default.forms import Chances
from core.toc._default.learning import Examples, Loss, against_rivals, each_alone, fit
from core.toc._default.network import Network, Scale, as_matrix
from core.toc._default.pool import Pool
from core.toc._default.specimens import Specimen, prepare
from core.toc._default.tally import Columns
from core.toc._default.text import Array
from core.toc._default.titler import DefaultTitler, title_scores
from core.toc._parts import CurvePoint, Lesson
from core.toc._rouge import rouge_1

# One right title then outweighs many that are padded around one right word.
_POWER_OF_OVERLAP = 3


class _Recipe(NamedTuple):
    part: str
    loss: Loss
    widths: tuple[int, ...]
    passes: int
    decay: float


_WORDS = _Recipe("word model", each_alone, (64, 32), passes=8, decay=1)
_FORMS = _Recipe("form model", against_rivals, (24,), passes=6, decay=1)
_TITLES = _Recipe("title model", against_rivals, (48,), passes=4, decay=4)
_MEANING = _Recipe("meaning model", against_rivals, (48,), passes=4, decay=1)


class _Rows(NamedTuple):
    """One book's words, forms or candidates. Rows of the same group are rivals."""

    columns: Columns
    groups: Array
    targets: Array
    wanted: Array


def train(lesson: Lesson) -> DefaultTitler:
    with threadpool_limits(1, "blas"):  # sums split among threads round differently
        priors, books = prepare(lesson)
        words = _learn(lesson, _WORDS, [_word_rows(book) for book in books])
        forms = _learn(lesson, _FORMS, [_form_rows(book) for book in books])
        pools = []
        for done, book in enumerate(books):
            lesson.progress("Composing candidate titles", done, len(books))
            chances = Chances.predicted(book.forms, book.priors, words, forms)
            lengths = [None if title else 0 for title in book.titles]
            pools.append(Pool.composed(chances, book.priors, lengths))
        titles = _learn(lesson, _TITLES, list(_title_rows(books, pools)))
        for place, pool in enumerate(pools):
            if lesson.encoder is None or lesson.stop.is_set():
                return DefaultTitler(priors, words, forms, titles, None)
            if pool.drafts:
                finalists = pool.finalists(title_scores(pool, titles))
                pools[place] = finalists.with_meaning(lesson.encoder, lesson.progress)
        meaning = _learn(lesson, _MEANING, list(_title_rows(books, pools)))
        return DefaultTitler(priors, words, forms, titles, meaning)


def _word_rows(book: Specimen) -> _Rows:
    words = book.forms.words
    wanted = book.is_titled[words.sections]
    return _Rows(words.features(book.priors), words.sections, book.stem_in_title, wanted)


def _form_rows(book: Specimen) -> _Rows:
    forms, targets = book.forms, book.form_in_title
    return _Rows(forms.features(book.priors), forms.stem_rows, targets, forms.contested(targets))


def _title_rows(books: Sequence[Specimen], pools: Sequence[Pool]) -> Iterator[_Rows]:
    if not any(pool.drafts for pool in pools):
        raise InputError(
            "The titled sections hold no phrases to learn from. Choose books with more text."
        )
    for book, pool in zip(books, pools, strict=True):
        if pool.drafts:
            references = (book.titles[section] for section in pool.sections.tolist())
            targets = np.array(list(map(rouge_1, pool.titles(), references))) ** _POWER_OF_OVERLAP
            yield _Rows(pool.columns, pool.sections, targets, book.is_titled[pool.sections])


def _learn(lesson: Lesson, recipe: _Recipe, books: Sequence[_Rows]) -> Network:
    names, random = list(books[0].columns), np.random.default_rng(lesson.seed)
    matrix = np.concatenate([as_matrix(rows.columns, names)[rows.wanted] for rows in books])
    network = Network.untrained(Scale.fitted(names, matrix), recipe.widths, random)
    if not len(matrix):
        return network
    sizes = [np.unique(rows.groups[rows.wanted], return_counts=True)[1] for rows in books]
    targets = np.concatenate([rows.targets[rows.wanted] for rows in books]).astype(np.float32)
    examples = Examples(network.scale(matrix), targets, np.concatenate(sizes))
    passes = lesson.iterations or recipe.passes
    for done, loss in enumerate(
        fit(network, examples, recipe.loss, passes, recipe.decay, random), 1
    ):
        lesson.watch(CurvePoint(recipe.part, done, "loss", loss))
        lesson.progress(f"Training the {recipe.part}", done, passes)
        if lesson.stop.is_set():
            break
    return network
