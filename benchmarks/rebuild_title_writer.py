"""Rebuild the shipped title writer: `python -m benchmarks.rebuild_title_writer STEP DATA WORK`.

The step `examples` writes the prompts, for `title_adapter` to train on. The step `ranker` then
learns, on documents that the adapter has not seen, how far to trust it, and saves both.
"""

import argparse
import json
import re
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.rebuild_title_model import as_captions, read_books, read_talks
from core._progress import silent
from core.text.embeddings import find_encoder
from core.text.lang.en.stopwords import STOP_WORDS
from core.toc import Node
from core.toc._methods.default.candidates.forms import WordChances
from core.toc._methods.default.pool import Pool
from core.toc._methods.default.ranking import title_scores
from core.toc._methods.default.text.tokens import Text
from core.toc._methods.default.titler import DefaultTitler
from core.toc._methods.default.training.books import prepare
from core.toc._methods.default.training.networks import learn_joint_ranker
from core.toc._methods.default.writer.model import ADAPTER, BASE, FORMAT, Writer, adapted
from core.toc._methods.default.writer.prompts import prompt
from core.toc._model import find_titler
from core.toc._network.model import Array, Network
from core.toc._search.lattice import subject_of
from core.toc._training import analyse_books
from core.toc._training_task import TrainingTask

_HELD_OUT_BOOKS = ("rust-book", "openstax-philosophy")
_EVERY_NTH_TALK_HELD_OUT = 5
_MOST_USES_OF_A_TITLE = 30
_FEWEST_SENTENCES_TO_LOSE_ONE = 6


def cut_early(talk: Node) -> Node:
    """With every other boundary a sentence too early, as a segmenter may put it."""
    texts = [part.text for part in talk.children]
    for place in range(1, len(texts), 2):
        sentences = re.split(r"(?<=[.?!]) ", texts[place - 1])
        if len(sentences) >= _FEWEST_SENTENCES_TO_LOSE_ONE:
            texts[place - 1] = " ".join(sentences[:-1])
            texts[place] = f"{sentences[-1]} {texts[place]}"
    parts = (replace(part, text=text) for part, text in zip(talk.children, texts, strict=True))
    return replace(talk, children=tuple(parts))


def split_documents(data: Path) -> tuple[list[Node], list[Node]]:
    """Those for the adapter, and those for the ranker."""
    parts: tuple[list[Node], list[Node]] = [], []
    for name, book in read_books(data / "books" / "train").items():
        parts[name in _HELD_OUT_BOOKS].append(book)
    for place, talk in enumerate(read_talks(data / "transcripts" / "talks-train.jsonl")):
        talk = cut_early(talk) if place % 6 in (2, 4, 5) else talk
        talk = as_captions(talk) if place % 3 == 1 else talk
        parts[place % _EVERY_NTH_TALK_HELD_OUT == 0].append(talk)
    return parts


def task_of(documents: Sequence[Node]) -> TrainingTask:
    books, stop = analyse_books(list(documents), silent), threading.Event()
    return TrainingTask(books, ("default",), 0, None, None, silent, lambda _: None, stop)


def examples(quick: DefaultTitler, documents: Sequence[Node]) -> Iterator[dict[str, str]]:
    """Titles that are mostly of their sections' words, so that the writer learns to invent none."""
    uses, stock = Counter[str](), quick.priors.keys("conventional title")
    for book in prepare(task_of(documents))[1]:
        chances = WordChances.predicted(book.forms, book.priors, quick.words, quick.forms)
        pool = Pool.composed(chances, book.priors, [None] * len(book.titles))
        if not pool.drafts:
            continue
        scores = title_scores(pool, quick.titles)
        ranked = [[pool.drafts[row] for row in rows] for rows in pool.by_section(scores)]
        for section, heading in enumerate(book.titles):
            if heading and ranked[section] and "[" not in heading:
                title, text = _spelt_as_in(pool.text, heading), pool.text
                subject = subject_of(title)
                held = subject & subject_of(text.quote(text.starts[section], text.ends[section]))
                uses[title] += 1
                is_founded = title in stock or 2 * len(held) >= len(subject)
                if is_founded and uses[title] <= _MOST_USES_OF_A_TITLE:
                    yield {"prompt": prompt(pool, ranked, section), "title": title}


def _spelt_as_in(text: Text, heading: str) -> str:
    """Authors' capitals vary by house, and the writer should only have to copy."""

    def spelt(match: re.Match[str]) -> str:
        word = match[0].lower()
        if len(word) > 1 and match[0].isupper():
            return match[0]
        return word if word in STOP_WORDS else text.spell([text.word_id(word)])

    return re.sub(r"\w+(?:[-'./&]\w+)*", spelt, heading.replace("’", "'"))


def joint_pools(
    quick: DefaultTitler, adapter: Mapping[str, Array], task: TrainingTask
) -> Iterator[Pool]:
    titler = replace(quick, writer=Writer(*adapted(BASE.folder(), adapter), quick.titles))
    for book in task.books:
        lengths = [None] * len(book.titles)
        yield titler.finalists(book.analysis, lengths, find_encoder(True)[0], silent)[0]


def save(adapter: Mapping[str, Array], ranker: Network) -> None:
    data, arrays = ranker.pack("ranker")
    ADAPTER.write_bytes(FORMAT.pack({"ranker": data}, {**adapter, **arrays}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["examples", "ranker"])
    parser.add_argument("data", type=Path, help="folder with books/train and transcripts/")
    parser.add_argument("work", type=Path, help="folder for the files between the steps")
    arguments = parser.parse_args()
    quick, work = find_titler(None, "default"), arguments.work
    assert isinstance(quick, DefaultTitler)
    seen, held_out = split_documents(arguments.data)
    if arguments.step == "examples":
        work.mkdir(parents=True, exist_ok=True)
        (work / "examples.json").write_text(json.dumps(list(examples(quick, seen))))
        return
    adapter, task = dict(np.load(work / "adapter.npz")), task_of(held_out)
    quick = replace(quick, priors=prepare(task_of(seen))[0])
    with threadpool_limits(1, "blas"):
        save(adapter, learn_joint_ranker(task, list(joint_pools(quick, adapter, task))))


if __name__ == "__main__":
    main()
