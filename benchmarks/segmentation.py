"""Quality and cost of topic segmentation, beside equal parts and NLTK's TextTiling."""

import argparse
import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import lxml.html
import numpy as np
from nltk.metrics.segmentation import pk
from nltk.tokenize import TextTilingTokenizer

from benchmarks.measure import measure, report
from benchmarks.rebuild_segmentation_model import read_transcripts
from core import toc
from core.text.english import STOP_WORDS
from core.text.languages import languages_of
from core.text.tokens import sentence_spans, words

Transcript = list[list[str]]
Method = Callable[[str, int | None], list[str]]

COLLECTIONS = (
    "physics-lectures",
    "talks-test",
    "podcasts-test",
    "meetings-test",
    "wiki-50",
    "recordings",
)
HANDBOOK_LANGUAGES = "en-US de-DE es-ES fr-FR nl-NL pt-BR it-IT ru-RU zh-CN ja-JP".split()  # noqa: SIM905
HANDBOOK_CHAPTERS = ("the-debian-project", "case-study", "workstation", "short-remedial-course")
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


def quality(transcripts: Sequence[Transcript], method: Method) -> dict[str, float]:
    rows = []
    for transcript in transcripts:
        text = "\n\n".join(sentence for part in transcript for sentence in part)
        given, chosen = method(text, len(transcript)), method(text, None)
        rows.append(
            [pk_of(transcript, given), pk_of(transcript, chosen), len(chosen) / len(transcript)]
        )
    names = ("Pk, count given", "Pk, count chosen", "Found / real")
    return dict(zip(names, np.mean(rows, axis=0).tolist(), strict=True))


def report_quality(name: str, transcripts: Sequence[Transcript], *, variants: bool) -> None:
    methods: dict[str, Method] = {"Gistbench": gistbench}
    if variants:
        methods["Gistbench, no embeddings"] = partial(gistbench, embeddings=False)
        methods["Gistbench, punctuation and lines removed"] = unpunctuated
    methods["Equal parts, or no boundary"] = equal_parts
    rows = [{"Method": label} | quality(transcripts, method) for label, method in methods.items()]
    report(f"Segmenting {name}, {len(transcripts)} texts", rows)


def handbook_chapters(folder: Path) -> list[Transcript]:
    """The sentences of each section of some chapters, if most of the chapter is translated."""
    chapters = []
    for name in HANDBOOK_CHAPTERS:
        file = f"{name}.html"
        parts: Transcript = []
        while not parts or file.startswith("sect."):
            page = lxml.html.parse(folder / file)
            file = page.xpath("string(//link[@rel='next']/@href)")
            for section in page.xpath("//div[@class='section' or @class='chapter']"):
                own = section.xpath("div[@class='para']")
                text = "\n\n".join(" ".join(each.text_content().split()) for each in own)
                parts.append([text[start:end] for start, end in sentence_spans(text)])
        languages = [each.code for each in languages_of([s for part in parts for s in part])]
        if languages.count(folder.name[:2]) > 0.7 * len(languages):
            chapters.append(list(filter(None, parts)))
    return chapters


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with books/ and transcripts/")
    parser.add_argument("--only", choices=["cost", "quality", "variants"])
    parser.add_argument(
        "--handbook", type=Path, help="debian-handbook's html folder: score it alone"
    )
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    if options.handbook:
        for language in HANDBOOK_LANGUAGES:
            if chapters := handbook_chapters(options.handbook / language):
                report_quality(language, chapters, variants=options.only != "quality")
        return
    if options.only in (None, "cost"):
        report_cost(options.data / "books" / "test" / "openstax-psychology.json")
    for name in COLLECTIONS if options.only != "cost" else ():
        transcripts = read_transcripts(options.data / "transcripts" / f"{name}.jsonl")
        report_quality(name, transcripts, variants=options.only != "quality")


if __name__ == "__main__":
    main()
