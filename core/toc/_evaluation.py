"""Generated titles against the authors' own: the experiments of 4.5."""

import random
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import regex

from core._errors import InputError, Remedy, notes_as_html
from core._progress import Progress, available_cores, resolve_progress, silent, stop_on_interrupt
from core._statistics import SignTest, sign_test
from core.toc._contents import Contents
from core.toc._document.analysis import title_length
from core.toc._document.tree import Node, NodePath
from core.toc._generation import TitleWords, check_title_words
from core.toc._methods import METHODS, THESIS_METHODS
from core.toc._methods.base import Book, TrainingTask
from core.toc._model import TitleModel, find_titler, language_warnings
from core.toc._reading.heading_text import find_ordinal
from core.toc._rouge import is_full_match, rouge_1, rouge_l, rouge_w, shared_words
from core.toc._search import title_key
from core.toc._training import analyse_books, as_books, as_methods, check_settings, train_titlers

_TEST_SHARE = 0.2

REFERENCE = "reference"

# Marks inside a word stay, as in "i/o" and "worst-case", and so do those of "c++".
_MARKS = regex.compile(r"(?<!\w)[\p{P}`]+|(?!#)[\p{P}`]+(?!\w)|[–—，：、]")
_PICTURES = regex.compile(r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\ufe0f\u200d\u20e3]")
_CONTINUED = regex.compile(r"(?i) \((?:\w+ )?(?:\d{1,2}|[ivx]+)(?:(?:/| of )\d+)?\)$")

ROUGES = ["rouge_1", "rouge_l", "rouge_w"]

Rows = list[dict[str, Any]]


# Which titles are learned from, and which are tested


class Tree(NamedTuple):
    """A chapter and all below it."""

    book: int
    sections: range


class Split(NamedTuple):
    """The same books' text, each time with only the titles of one side."""

    train: Sequence[Book]
    test: Sequence[Book]


def trees_of(books: Sequence[Book]) -> list[Tree]:
    """The chapters that have titles. A lone section around a whole book is no chapter."""
    trees = []
    for number, book in enumerate(books):
        sections, top = book.analysis.sections, 0
        while len(sections[top].children) == 1 and sections[top + 1].children:
            top += 1
        starts = sections[top].children
        for start, end in zip(starts, [*starts[1:], len(sections)], strict=True):
            if any(book.titles[start:end]):
                trees.append(Tree(number, range(start, end)))
    return trees


def random_splits(books: Sequence[Book], count: int, seed: int) -> Iterator[Split]:
    trees = trees_of(books)
    if len(trees) < 2:
        raise InputError(
            "There is only one chapter with headings, which cannot be split into training and "
            f"test chapters. Give a longer book, or another book to test on {Remedy('test')}."
        )
    tested = max(1, round(_TEST_SHARE * len(trees)))
    random = np.random.default_rng(seed)
    for _ in range(count):
        shuffled = [trees[place] for place in random.permutation(len(trees))]
        yield Split(_keeping(books, shuffled[tested:]), _keeping(books, shuffled[:tested]))


def _keeping(books: Sequence[Book], trees: Sequence[Tree]) -> list[Book]:
    kept = {(tree.book, section) for tree in trees for section in tree.sections}
    return [
        book._replace(
            titles=tuple(t if (number, s) in kept else "" for s, t in enumerate(book.titles))
        )
        for number, book in enumerate(books)
    ]


# The blind ranking, and Table 4.4


class Ballot(NamedTuple):
    """One section to judge. Systems that wrote the same title share one entry, and so tie."""

    section: str
    path: NodePath
    systems: Mapping[str, Sequence[str]]  # by title, in the order in which to show them

    def ranks(self, ranks_of_titles: Sequence[int]) -> dict[str, int]:
        pairs = zip(self.systems.values(), ranks_of_titles, strict=True)
        return {system: rank for systems, rank in pairs for system in systems}


def ballots(titles: pd.DataFrame, methods: Sequence[str], judge: str) -> list[Ballot]:
    """The sections of `Evaluation.titles` on which the systems differ, in the judge's own order.

    Numbering, capitals and punctuation would give the author away, so titles are shown bare.
    """
    written: dict[tuple[str, NodePath], dict[str, str]] = {}
    for row in titles[titles["method"].isin(methods)].itertuples():
        by_system = written.setdefault((row.section, row.path), {REFERENCE: row.reference})
        by_system[row.method] = row.title
    found = []
    for (section, path), by_system in written.items():
        systems: dict[str, list[str]] = {}
        for system, title in by_system.items():
            systems.setdefault(_disguised(title), []).append(system)
        order = random.Random(f"{judge} {section}").sample(sorted(systems), len(systems))
        if len(order) > 1:
            found.append(Ballot(section, path, {title: systems[title] for title in order}))
    random.Random(judge).shuffle(found)
    return found


def _disguised(title: str) -> str:
    title = _CONTINUED.sub("", " ".join(_PICTURES.sub("", title).split())) or title
    ordinal = find_ordinal(title)  # a lone one, which no other heading counts on from
    if ordinal and ordinal.is_set_off and not regex.match(r"\w+ \p{L}\W", title):  # "Vitamin C:"
        title = ordinal.title
    return " ".join(_MARKS.sub(" ", title.lower().replace("’", "'").replace("&", " and ")).split())


def compare_rankings(rankings: Iterable[Mapping[str, int]]) -> pd.DataFrame:
    """How often each system was ranked above each other. In a ranking, 1 is the best."""
    rankings = list(rankings)
    rows = []
    for first, second in combinations([REFERENCE, *METHODS], 2):
        both = [ranks for ranks in rankings if first in ranks and second in ranks]
        if both:
            scores = ([-ranks[system] for ranks in both] for system in (first, second))
            rows.append((first, second, *sign_test(*scores)))
    return pd.DataFrame(rows, columns=["method", "against", *SignTest._fields])


# Tables 4.2 and 4.3, and the sign tests


class Evaluation:
    """What `evaluate` returns: four DataFrames.

    `scores` is Table 4.3, with the shares of titles that occur twice in their chapter and that the
    global model changed. `sign_tests` sets the first method against each other. `statistics` is
    Table 4.2. `titles` has every title that was scored, beside its reference. `protocol` says
    what was trained and tested on.
    """

    def __init__(
        self,
        rows: Sequence[Mapping[str, Any]],
        statistics: Mapping[str, float],
        protocol: str,
        warnings: Sequence[str],
    ) -> None:
        self.titles = pd.DataFrame(rows)
        self.scores = _scores(self.titles)
        self.sign_tests = _sign_tests(self.titles)
        values = pd.Series(statistics.values(), dtype=object)  # counts stay whole numbers
        self.statistics = pd.DataFrame({"statistic": list(statistics), "value": values})
        self.warnings = tuple(dict.fromkeys(warnings))
        count = self.titles["randomization"].nunique()
        self.protocol = protocol + (f", mean of {count} randomizations" if count > 1 else "")

    def ballots(self, methods: Sequence[str], judge: str) -> list[Ballot]:
        """For the blind ranking of these methods against the author, in the judge's own order."""
        return ballots(self.titles, methods, judge)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that have rows, by caption."""
        tables = {
            "The books tested (Table 4.2)": self.statistics,
            f"Titles against the reference (Table 4.3): {self.protocol}": self.scores,
            "Sign tests over the sections": self.sign_tests,
        }
        return {title: table for title, table in tables.items() if len(table)}

    def __repr__(self) -> str:
        return "\n\n".join(
            f"{title}\n{table.to_string(index=False, float_format='{:.3g}'.format)}"
            for title, table in self.tables().items()
        )

    def _repr_html_(self) -> str:
        tables = (
            f"<p><b>{title}</b></p>{table.to_html(index=False, float_format='{:.3g}'.format)}"
            for title, table in self.tables().items()
        )
        return "".join(tables) + notes_as_html(self.warnings)


def corpus_statistics(books: Sequence[Book]) -> dict[str, float]:
    trees = trees_of(books)
    titles, duplicates, depth, branching = [], 0, 0, []
    for tree in trees:
        book = books[tree.book]
        own = [book.titles[section] for section in tree.sections if book.titles[section]]
        sections = [book.analysis.sections[section] for section in tree.sections]
        titles += own
        duplicates += sum(uses for uses in Counter(map(title_key, own)).values() if uses > 1)
        depth = max(depth, *(len(each.path) - len(sections[0].path) + 1 for each in sections))
        branching += [len(section.children) for section in sections if section.children]
    return {
        "titles": len(titles),
        "trees": len(trees),
        "tree depth": depth,
        "words": sum(int(book.analysis.is_word.sum()) for book in books),
        "mean title length": fmean(map(title_length, titles)),
        "mean branching": fmean(branching or [0]),
        "duplicate titles": duplicates,
        "share of duplicates": duplicates / len(titles),
    }


def _scores(titles: pd.DataFrame) -> pd.DataFrame:
    measures = [*ROUGES, "full_match", "duplicate", "changed"]
    each = titles.groupby(["method", "randomization"], sort=False)[measures].mean()
    means = each.groupby("method", sort=False).mean()
    return means.rename(columns={"duplicate": "duplicates"}).reset_index()


def _sign_tests(titles: pd.DataFrame) -> pd.DataFrame:
    """A section that several randomizations tested counts once, with its mean score."""
    first, *others = titles["method"].unique()
    means = titles.groupby(["method", "book", "section"])[ROUGES].mean().round(9)
    rows = [
        (first, other, measure, *sign_test(means.loc[first, measure], means.loc[other, measure]))
        for other in others
        for measure in ROUGES
    ]
    return pd.DataFrame(rows, columns=["method", "against", "measure", *SignTest._fields])


# Training on some titles, and generating the others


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
    progress: Progress | None = None,
    stop: threading.Event | None = None,
) -> Evaluation:
    """Score one method, or several, against the books' own headings.

    As in the thesis, each randomization trains on 80% of the chapters and tests on the rest. With
    `test`, the methods train once on all of `books`, and are tested on those other books. With
    `model`, nothing is trained, and that model is tested on `books`. The methods are the thesis's
    five, or the model's own. Setting `stop`, or an interrupt, keeps the finished randomizations.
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
