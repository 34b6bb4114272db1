"""Training title methods on books that have headings."""

import threading
from collections.abc import Callable, Iterable

from core._errors import InputError
from core._progress import Progress, resolve_progress, stop_on_interrupt
from core.toc._document.analysis import analyse
from core.toc._document.tree import Node
from core.toc._methods import family, family_of
from core.toc._methods.base import Book, CurvePoint, TrainingTask
from core.toc._model import TitleModel, language_warnings
from core.toc._references import heading_hashes, reference_titles
from core.toc._rouge import rouge_words

_FEW_TITLES = 100


def train(
    books: Node | Iterable[Node],
    *,
    method: str | Iterable[str] = "default",
    seed: int = 0,
    iterations: int | None = None,
    progress: Progress | None = None,
    watch: Callable[[CurvePoint], None] | None = None,
    stop: threading.Event | None = None,
) -> TitleModel:
    """Learn one method, or several, from the books' own headings.

    `iterations` replaces the local learner's own number of passes. `watch` is called with each
    point of the learning curve: its `part`, `iteration`, `measure` and `value`. Setting `stop`, or
    an interrupt, ends the training early with a model that works.
    """
    progress, stop = resolve_progress(progress), stop or threading.Event()
    methods = as_methods(method)
    check_settings(seed, iterations=iterations)
    analysed = analyse_books(as_books(books), progress)
    warnings = _training_warnings(analysed, methods)
    curve: list[CurvePoint] = []

    def record(point: CurvePoint) -> None:
        curve.append(point)
        if watch is not None:
            watch(point)

    with stop_on_interrupt(stop):
        model = train_titlers(
            TrainingTask(analysed, methods, seed, iterations, progress, record, stop)
        )
    if stop.is_set():
        warnings.append("Training was stopped early. The model holds what it had learned by then.")
    headings = heading_hashes(title for book in analysed for title in book.titles)
    return TitleModel(model._titlers, curve, warnings, headings)


def train_titlers(task: TrainingTask) -> TitleModel:
    titlers = {}
    for name in dict.fromkeys(map(family_of, task.methods)):
        own = tuple(method for method in task.methods if family_of(method) == name)
        titlers[name] = family(name).train(task._replace(methods=own))
    return TitleModel(titlers)


def as_books(books: Node | Iterable[Node]) -> list[Node]:
    listed = [books] if isinstance(books, Node) else list(books)
    if not listed:
        raise InputError("No book was given. Give at least one that has headings.")
    if not all(isinstance(book, Node) for book in listed):
        raise TypeError("A book is a Node. Open a file with `toc.read` first.")
    return listed


def as_methods(methods: str | Iterable[str]) -> tuple[str, ...]:
    names = (methods,) if isinstance(methods, str) else tuple(dict.fromkeys(methods))
    for name in names or ("",):
        family_of(name)
    return names


def check_settings(seed: int, **counts: int | None) -> None:
    if seed < 0:
        raise InputError(f"The seed is {seed}. Choose 0 or more.")
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InputError(f"The number of {name} is {count}. Choose 1 or more.")


def analyse_books(books: list[Node], progress: Progress) -> list[Book]:
    """Analyse each book. Only a heading with words in it and words below it is kept as a title."""
    analysed = []
    for done, book in enumerate(books):
        progress("Reading the books", done, len(books))
        analysis = analyse(book)
        titles = tuple(
            title
            if part.path and rouge_words(title) and analysis.is_word[part.start : part.end].any()
            else ""
            for title, part in zip(reference_titles(book), analysis.sections, strict=True)
        )
        if not any(titles):
            raise InputError(
                f"{book.title or f'Book {done + 1}'} has no headings with text below them. "
                "Choose a document with titled sections."
            )
        analysed.append(Book(analysis, titles))
    return analysed


def _training_warnings(books: list[Book], methods: tuple[str, ...]) -> list[str]:
    warnings = [each for book in books for each in language_warnings(book.analysis, methods)][:1]
    titles = sum(bool(title) for book in books for title in book.titles)
    if titles < _FEW_TITLES:
        warnings.append(
            f"There are few titles to learn from ({titles}), so the shipped model may do better."
        )
    return warnings
