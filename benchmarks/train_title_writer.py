"""Fine-tune the title writer: `python -m benchmarks.train_title_writer DATA`.

It needs the extra `train`. On a processor with bfloat16 it takes 5 GB of memory and a core-hour.
Any other computes in 32 bits, at a quarter of the speed.
"""

import csv
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tokenizers import Tokenizer

from benchmarks.lora import Example, batches, train
from benchmarks.measure import data_folder
from benchmarks.rebuild_title_model import as_captions, read_books, read_talks, with_telling_titles
from core import toc
from core.text.t5 import TOKENIZER
from core.toc import Node
from core.toc._document.analysis import analyse
from core.toc._methods.writer import LOCAL_PASSAGES
from core.toc._methods.writer.local import MODEL, WRITER, prompt_tokens
from core.toc._methods.writer.prompts import Prompts

_LABELLED = Path(__file__).parent / "headings"
_SECTIONS = {"podcasts": 560, "meetings": 440, "talks": 260, "books": 220, "written": 360}
_SHORTEST_SECTION, _LONGEST_TITLE = 25, 9  # tokens, words
_MOST_REPEATS = 3  # of a title
_EVERY_NTH_AS_CAPTIONS = 8

_ADAPTED = r"decoder\.block|encoder\.block\.(1[6-9]|2\d)\."  # the encoder's last third
_RANK, _BATCH, _RATE = 8, 4, 1e-3


def is_held_out(place: int) -> bool:
    """These recordings are for choosing settings."""
    return place % 20 == 7


def recordings(data: Path, kind: str) -> list[Node]:
    """With the model-labelled titles alone, if the kind has any."""
    talks = read_talks(data / "transcripts" / f"{kind}-train.jsonl")
    path = _LABELLED / f"{kind}.tsv"
    if not path.exists():
        return list(map(with_telling_titles, talks))
    with path.open(encoding="utf-8") as file:
        rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        titles = {(int(talk), int(section) - 1): title for _, talk, section, title in rows}
    return [
        talk.with_titles({(n,): titles.get((place, n), "") for n in range(len(talk.children))})
        for place, talk in enumerate(talks)
    ]


def documents(data: Path, kind: str) -> list[Node]:
    if kind == "books":
        return list(read_books(data / "books" / "train").values())
    if kind == "written":
        files = sorted(_LABELLED.glob("written-*.md"))
        found = [talk for path in files for talk in toc.read(path).children]
    else:
        found = [talk for n, talk in enumerate(recordings(data, kind)) if not is_held_out(n)]
    return [t if n % _EVERY_NTH_AS_CAPTIONS else as_captions(t) for n, t in enumerate(found)]


def examples(found: list[Node], count: int) -> Iterator[Example]:
    """A sample of the sections whose titles are plain headings."""
    tokenizer, seen = Tokenizer.from_file(str(MODEL.folder() / TOKENIZER)), Counter[str]()
    usable = []
    for document in found:
        analysis, titles = analyse(document), [node.title for _, node in document.walk()]
        prompts = Prompts(analysis, LOCAL_PASSAGES)
        for place, (section, title) in enumerate(zip(analysis.sections, titles, strict=True)):
            is_plain = 0 < len(title.split()) <= _LONGEST_TITLE and not {":", "["} & set(title)
            if place and is_plain and section.end - section.start > _SHORTEST_SECTION:
                seen[title] += 1
                if seen[title] <= _MOST_REPEATS:
                    usable.append((analysis, prompts, titles, place))
    for analysis, prompts, titles, place in random.Random(0).sample(
        usable, min(count, len(usable))
    ):
        section = analysis.sections[place]
        digest = prompts.digest(place, [titles[child] for child in section.children])
        heading = sentence_case(titles[place], analysis.quote(section.start, section.end))
        yield prompt_tokens(tokenizer, digest), tokenizer.encode(heading).ids


def sentence_case(title: str, text: str) -> str:
    """A word keeps its capital if it mostly has one inside the text's sentences."""
    first, *others = title.split()
    for place, word in enumerate(others):
        bare = re.sub(r"\W+$|'s$", "", word)
        as_name = len(re.findall(rf"[a-z,] {re.escape(bare)}\b", text))
        if bare.istitle() and as_name <= text.count(f" {bare.lower()}"):
            others[place] = word.lower()
    return " ".join([first[0].upper() + first[1:], *others])


def main() -> None:
    data = data_folder(__doc__)
    found = [
        each for kind, count in _SECTIONS.items() for each in examples(documents(data, kind), count)
    ]
    train(WRITER, batches(found, _BATCH), adapted=_ADAPTED, rank=_RANK, rate=_RATE)


if __name__ == "__main__":
    main()
