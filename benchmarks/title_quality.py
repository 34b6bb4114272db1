"""The shipped title methods and YAKE, on books and talks that none of them has seen."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from benchmarks.measure import data_folder, report
from benchmarks.rebuild_title_model import as_captions, read_books, read_talks
from benchmarks.titles import yake_titles
from core import toc
from core.toc import Node
from core.toc._methods import METHODS
from core.toc._rouge import is_full_match, rouge_1, rouge_words

Method = Callable[[Node], Node]

FEWEST_WORDS = 20  # a shorter section is titled, and not scored


def gistbench(document: Node, **options: Any) -> Node:
    return toc.generate(document, **options).tree


def best(document: Node) -> Node:
    contents = toc.generate(document, quality="best")
    if missing := [warning for warning in contents.warnings if "title writer" in warning]:
        raise SystemExit(missing[0])
    return contents.tree


def first_words(document: Node) -> Node:
    """The trivial baseline."""
    starts = {path: node.full_text().split()[:3] for path, node in document.walk() if path}
    return document.with_titles({path: " ".join(start) for path, start in starts.items()})


def yake(document: Node) -> Node:
    paths = [path for path, _ in document.walk() if path]
    return document.with_titles(dict(zip(paths, yake_titles(document), strict=True)))


def repeats(tree: Node) -> int:
    """How many titles are the same as their parent's or an earlier sibling's."""
    families = ([node, *node.children] for _, node in tree.walk())
    return sum(len(each) - len({tuple(rouge_words(n.title)) for n in each}) for each in families)


def quality(documents: Sequence[Node], method: Method) -> dict[str, float]:
    pairs, repeated, sections = [], 0, 0
    for document in documents:
        titled = method(document.with_titles({path: "" for path, _ in document.walk()}))
        repeated += repeats(titled)
        for path, node in document.walk():
            sections += bool(path)
            if path and node.title and len(node.full_text().split()) >= FEWEST_WORDS:
                pairs.append((titled.at(path).title, node.title))
    return {
        "ROUGE-1": fmean(rouge_1(*pair) for pair in pairs),
        "Exact": fmean(is_full_match(*pair) for pair in pairs),
        "Repeats": repeated / sections,
        "Words": fmean(len(rouge_words(title)) for title, _ in pairs),
    }


def main() -> None:
    data = data_folder(__doc__)
    logging.disable(logging.WARNING)
    methods: dict[str, Method] = {
        "Best quality": best,
        "Default": gistbench,
        **{METHODS[name]: partial(gistbench, method=name) for name in METHODS if name != "default"},
        "YAKE": yake,
        "First three words": first_words,
    }
    books, rows = read_books(data / "books" / "test"), []
    for name, method in methods.items():
        scores = {title: quality([book], method) for title, book in books.items()}
        row: dict[str, object] = {"Method": name}
        row |= {title: figures["ROUGE-1"] for title, figures in scores.items()}
        for measure in ("ROUGE-1", "Exact", "Words"):
            row[f"Mean {measure}"] = fmean(figures[measure] for figures in scores.values())
        rows.append(row | {"Most repeats": max(each["Repeats"] for each in scores.values())})
    report("Titles of unseen books, with no lengths given: ROUGE-1 on each, then all", rows)

    talks = read_talks(data / "transcripts" / "talks-test.jsonl")
    rows = [
        {"Method": name, "Text": text, **quality(documents, methods[name])}
        for text, documents in {
            "as transcribed": talks,
            "unpunctuated": [*map(as_captions, talks)],
        }.items()
        for name in ("Best quality", "Default", "YAKE")
    ]
    report(f"Titles of {len(talks)} unseen talks", rows)

    rows = []
    for kind in ("podcasts", "meetings"):
        recordings = read_talks(data / "transcripts" / f"{kind}-test.jsonl")
        for name in ("Best quality", "Default", "YAKE"):
            rouges = [quality([each], methods[name])["ROUGE-1"] for each in recordings]
            rows.append({"Recordings": kind, "Method": name, "ROUGE-1": fmean(rouges)})
    report("Titles of unseen podcasts and meetings: the mean over the recordings", rows)


if __name__ == "__main__":
    main()
