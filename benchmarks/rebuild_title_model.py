"""Train the shipped default title model: `python -m benchmarks.rebuild_title_model DATA`."""

import argparse
import json
import re
from dataclasses import replace
from pathlib import Path

from core import toc
from core.text.tokens import words
from core.toc import Node
from core.toc._model import _SHIPPED

_EVERY_NTH_TALK_AS_CAPTIONS = 3
# Adverts are marked by the segmenter's model, and the other is one show's name for its last part.
_NO_SUBJECT = re.compile(r"ad(?: \d)?|tool ?tips", re.IGNORECASE)


def read_books(folder: Path) -> dict[str, Node]:
    return {path.stem: toc.read(path) for path in sorted(folder.glob("*.json"))}


def read_talks(path: Path) -> list[Node]:
    talks = (json.loads(line)["segments"] for line in path.read_bytes().splitlines())
    return [
        Node(
            children=tuple(Node(part["title"] or "", " ".join(part["sentences"])) for part in talk)
        )
        for talk in talks
    ]


def as_captions(talk: Node) -> Node:
    """With no punctuation or capitals, as speech recognition leaves it."""
    parts = (replace(part, text=" ".join(words(part.text))) for part in talk.children)
    return replace(talk, children=tuple(parts))


def training_talks(data: Path) -> list[Node]:
    files = (
        data / "transcripts" / f"{kind}-train.jsonl" for kind in ("talks", "podcasts", "meetings")
    )
    talks = [with_telling_titles(talk) for file in files for talk in read_talks(file)]
    step = _EVERY_NTH_TALK_AS_CAPTIONS
    return [talk if place % step else as_captions(talk) for place, talk in enumerate(talks)]


def with_telling_titles(talk: Node) -> Node:
    titles = [part.title for part in talk.children]
    blank = [place for place, title in enumerate(titles) if _NO_SUBJECT.fullmatch(title)]
    if titles[0] == "Introduction" and titles[1].lower() in ("intro", "introduction"):
        blank.append(0)  # a teaser, which its authors left untitled
    return talk.with_titles({(place,): "" for place in blank})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with books/train and transcripts/")
    data = parser.parse_args().data
    model = toc.train([*read_books(data / "books" / "train").values(), *training_talks(data)])
    if model.warnings:
        parser.error(" ".join(model.warnings))
    model.save(_SHIPPED / "default.model")


if __name__ == "__main__":
    main()
