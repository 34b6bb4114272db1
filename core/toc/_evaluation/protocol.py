"""Training on some titles, and generating the others."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from core._errors import InputError
from core._progress import Progress, resolve_progress, silent, stop_on_interrupt
from core._threads import available_cores
from core.toc._contents import Contents
from core.toc._document.analysis import title_length
from core.toc._document.tree import Node
from core.toc._evaluation.splits import Split, random_splits, trees_of
from core.toc._evaluation.tables import Evaluation, corpus_statistics
from core.toc._generation import TitleWords, check_title_words
from core.toc._methods import THESIS_METHODS
from core.toc._methods.language import language_warnings
from core.toc._model import TitleModel, find_titler
from core.toc._rouge import is_full_match, rouge_1, rouge_l, rouge_w, shared_words
from core.toc._search.lattice import title_key
from core.toc._training import (
    analyse_books,
    as_books,
    as_methods,
    check_settings,
    train_titlers,
)
from core.toc._training_task import Book, TrainingTask

Rows = list[dict[str, Any]]


def evaluate(
    books: Node | Iterable[Node],
    *,
    test: Node | Iterable[Node] | None = None,
    model: TitleModel | None = None,
    method: str | Iterable[str] | None = None,
    title_words: TitleWords = "reference",
    randomizations: int = 10,
    seed: int = 0,
    iterations: int | None = None,
    threads: int | None = None,
    embeddings: bool = True,
    progress: Progress | None = None,
    stop: threading.Event | None = None,
) -> Evaluation:
    """Score one method, or several, against the books' own headings.

    As in the thesis, each randomization trains on 80% of the chapters and tests on the rest. With
    `test`, the methods train once on all of `books`, and are tested on those other books. With
    `model`, nothing is trained, and that model is tested on `books`. The methods are the thesis's
    five, or the model's own. Setting `stop`, or an interrupt, keeps the finished randomizations.
    `embeddings` has no effect.
    """
    progress, stop = resolve_progress(progress), stop or threading.Event()
    methods = as_methods(method or (model.methods if model else THESIS_METHODS))
    check_settings(seed, iterations=iterations, randomizations=randomizations, threads=threads)
    check_title_words(title_words)
    if model is not None and test is not None:
        raise InputError(
            "A model that is given is not trained. Give the books to test it on alone."
        )
    documents = as_books(books if test is None else test)
    analysed = analyse_books(documents, progress)
    if model is not None:
        splits, protocol = [Split([], analysed)], "a model that was trained before"
    elif test is not None:
        splits = [Split(analyse_books(as_books(books), progress), analysed)]
        protocol = "trained on other books"
    else:
        splits = list(random_splits(analysed, randomizations, seed))
        protocol = "trained on 80% of the chapters and tested on the rest"
    warnings = [
        warning for book in analysed for warning in language_warnings(book.analysis, methods)
    ]

    warnings += [
        f"The model was trained on {document.title or 'this document'}, so it scores too well here."
        for document in documents
        if model is not None and model.was_trained_on(document)
    ]

    def run(split: Split, report: Progress) -> Rows:
        titled = [book for book in split.train if any(book.titles)]
        task = TrainingTask(titled, methods, seed, iterations, report, lambda _: None, stop)
        trained = model or train_titlers(task)
        rows: Rows = []
        for name in methods:
            if model is not None and rows and stop.is_set():
                break
            for number, (document, book) in enumerate(zip(documents, split.test, strict=True), 1):
                if any(book.titles):
                    contents = _generate(document, book, trained, name, title_words, task)
                    warnings.extend(contents.warnings)
                    about = {"method": name, "book": number}
                    rows += [about | row for row in _score_titles(book, contents)]
        return rows

    with stop_on_interrupt(stop):
        results = _run_all(run, splits, threads or available_cores(), progress, stop)
    if stop.is_set():
        warnings.append("The evaluation was stopped early. The tables hold what was done by then.")
    rows = [{"randomization": n, **row} for n, found in enumerate(results, 1) for row in found]
    return Evaluation(rows, corpus_statistics(analysed), protocol, warnings)


def _run_all(
    run: Callable[[Split, Progress], Rows],
    splits: Sequence[Split],
    threads: int,
    progress: Progress,
    stop: threading.Event,
) -> list[Rows]:
    """A split whose training was cut short counts only if it is the first."""
    if len(splits) == 1:
        return [run(splits[0], progress)]

    def attempt(split: Split) -> Rows:
        if split is splits[0]:
            return run(split, silent)
        rows = [] if stop.is_set() else run(split, silent)
        return [] if stop.is_set() else rows

    results, pool = [], ThreadPoolExecutor(threads)
    try:
        progress("Training and testing", 0, len(splits))
        for rows in pool.map(attempt, splits):
            results.append(rows)
            progress("Training and testing", len(results), len(splits))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return list(filter(None, results))


def _generate(
    document: Node,
    book: Book,
    model: TitleModel,
    method: str,
    title_words: TitleWords,
    task: TrainingTask,
) -> Contents:
    if method == "keyword" and title_words == "reference":
        title_words = None  # the thesis tells only the other methods the lengths
    lengths = [
        title_length(title) if title_words == "reference" or not title else title_words
        for title in book.titles
    ]
    titler = find_titler(model, method)
    proposal = titler.propose(book.analysis, method, lengths, task.progress)
    return Contents(document, method, book.analysis.sections, proposal, {})


def _score_titles(book: Book, contents: Contents) -> Iterator[dict[str, Any]]:
    generated = contents._rows()
    for tree in trees_of([book]):
        pairs = [(generated[s - 1], book.titles[s]) for s in tree.sections if book.titles[s]]
        uses = Counter(title_key(row["title"]) for row, _ in pairs)
        for row, reference in pairs:
            title = row["title"]
            yield {
                "path": row["path"],
                "section": row["section"],
                "reference": reference,
                "title": title,
                "local_title": row["local_title"],
                "rouge_1": rouge_1(title, reference),
                "rouge_l": rouge_l(title, reference),
                "rouge_w": rouge_w(title, reference),
                "full_match": is_full_match(title, reference),
                "duplicate": uses[title_key(title)] > 1,
                "changed": row["changed"],
                "shared_words": shared_words(title, reference),
            }
