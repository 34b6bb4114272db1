"""Quality and cost of topic segmentation, beside equal parts and NLTK's TextTiling."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from nltk.metrics.segmentation import pk
from nltk.tokenize import TextTilingTokenizer

from benchmarks.measure import data_folder, measure, report
from benchmarks.rebuild_segmentation_model import read_transcripts
from core import toc
from core.text.lang.en.stopwords import STOP_WORDS
from core.text.tokens import words

Transcript = list[list[str]]
Method = Callable[[str, int | None], list[str]]

COLLECTIONS = ("physics-lectures", "talks-test", "wiki-50")
USUAL_WORDS = 10_000  # an hour of speech


def gistbench(text: str, count: int | None, embeddings: bool = True) -> list[str]:
    tree = toc.segment(text, segments=count, depth=1, embeddings=embeddings)
    return [section.text for section in tree.children]


def unpunctuated(text: str, count: int | None) -> list[str]:
    """As automatic captions have it: one run of words, with no sentence to cut at."""
    return gistbench(" ".join(words(text)), count)


def text_tiling(text: str, count: int | None) -> list[str]:
    return list(TextTilingTokenizer(stopwords=STOP_WORDS).tokenize(text))


def equal_parts(text: str, count: int | None) -> list[str]:
    return [" ".join(part) for part in np.array_split(words(text), count or 1)]


def pk_of(transcript: Transcript, found: Sequence[str]) -> float:
    """Pk over sentences, with a window of half the mean segment."""
    ends = np.cumsum([len(words(sentence)) for part in transcript for sentence in part])
    real = set(np.cumsum([len(part) for part in transcript]) - 1)
    cuts = np.cumsum([len(words(section)) for section in found])[:-1]
    guessed = {np.abs(ends - cut).argmin() for cut in cuts}
    marks = ("".join("01"[i in gaps] for i in range(len(ends) - 1)) for gaps in (real, guessed))
    return float(pk(*marks, k=max(round(len(ends) / len(transcript) / 2), 1)))


def quality(transcripts: list[Transcript], method: Method, given: bool) -> dict[str, float]:
    errors, ratios = [], []
    for transcript in transcripts:
        text = "\n\n".join(sentence for part in transcript for sentence in part)
        found = method(text, len(transcript) if given else None)
        errors.append(pk_of(transcript, found))
        ratios.append(len(found) / len(transcript))
    if given:
        return {"Pk, count given": float(np.mean(errors))}
    return {"Pk, count chosen": float(np.mean(errors)), "Found / real": float(np.mean(ratios))}


def report_quality(path: Path) -> None:
    transcripts = read_transcripts(path)
    methods: dict[str, Method] = {
        "Gistbench": gistbench,
        "Gistbench, no embeddings": partial(gistbench, embeddings=False),
        "Gistbench, punctuation and lines removed": unpunctuated,
        "Equal parts, or no boundary": equal_parts,
    }
    rows = [
        {"Method": name} | quality(transcripts, method, True) | quality(transcripts, method, False)
        for name, method in methods.items()
    ]
    report(f"Segmenting {path.stem}, {len(transcripts)} texts", rows)


def count_sections(name: str, text: str) -> int:
    logging.disable(logging.WARNING)
    if name == "TextTiling":
        return len(text_tiling(text, None))
    return sum(1 for _ in toc.segment(text, embeddings=name == "Gistbench").walk()) - 1


def report_cost(book: Path) -> None:
    paragraphs = toc.read(book).full_text().split("\n\n")
    lengths = np.cumsum([len(paragraph.split()) for paragraph in paragraphs])
    rows = []
    for name in ("Gistbench", "Gistbench, no embeddings", "TextTiling"):
        # TextTiling is quadratic, and takes many minutes on the longer text.
        for size in (USUAL_WORDS, 10 * USUAL_WORDS)[: 1 if name == "TextTiling" else 2]:
            text = "\n\n".join(paragraphs[: np.searchsorted(lengths, size)])
            seconds, megabytes, sections = measure(count_sections, name, text)
            cost = {"Sections": sections, "Seconds": seconds, "MB": megabytes}
            rows.append({"Method": name, "Words": f"{size:,}"} | cost)
    report(f"The cost of segmenting {book.stem}", rows)


def main() -> None:
    data = data_folder(__doc__)
    logging.disable(logging.WARNING)
    report_cost(data / "books" / "test" / "openstax-psychology.json")
    for name in COLLECTIONS:
        report_quality(data / "transcripts" / f"{name}.jsonl")


if __name__ == "__main__":
    main()
