"""Training books, each with its answers, and with priors that have not seen them.

Priors that knew a book's own titles would seem far surer in training than they are on a new book.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core.text.lang.en.stopwords import STOP_WORDS
from core.text.tokens import tokenize
from core.toc._document.analysis import is_word, normal_form
from core.toc._methods.default.candidates import conventions
from core.toc._methods.default.candidates.forms import Forms
from core.toc._methods.default.candidates.words import Words
from core.toc._methods.default.priors import Priors
from core.toc._methods.default.text.tokens import Text
from core.toc._network.model import Array
from core.toc._training_task import Book, TrainingTask

_FOLDS = 10  # short documents that stand together, such as talks, are held out together
_FEWEST_FOLDS = 3


class TrainingBook(NamedTuple):
    titles: tuple[str, ...]
    is_titled: Array
    forms: Forms
    stem_in_title: Array  # for each row of `forms.words`
    form_in_title: Array  # for each row of `forms`
    priors: Priors


def prepare(task: TrainingTask) -> tuple[Priors, list[TrainingBook]]:
    """The priors of all the books, and the books."""
    conventional = conventions.conventional_titles(task.books)
    pieces: list[tuple[Forms, tuple[str, ...]]] = []
    for done, book in enumerate(task.books):
        task.progress("Counting the words", done, len(task.books))
        forms = Forms(Words(Text(book.analysis)))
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
    conventions.update_priors(priors, text, titles, conventional)
    return TrainingBook(titles, is_titled, forms, stem_in_title, form_in_title, priors)


def _held(titles: Sequence[set[str]], sections: Array, names: Sequence[str], ids: Array) -> Array:
    rows = zip(sections.tolist(), ids.tolist(), strict=True)
    return np.array([names[item] in titles[section] for section, item in rows], dtype=bool)
