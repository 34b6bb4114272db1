"""Train the shipped default title model: `python -m benchmarks.rebuild_title_model DATA`."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from core import toc
from core.text.tokens import words
from core.toc import Node
from core.toc._model import _SHIPPED

_EVERY_NTH_TALK_AS_CAPTIONS = 3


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
    talks = read_talks(data / "transcripts" / "talks-train.jsonl")
    step = _EVERY_NTH_TALK_AS_CAPTIONS
    return [talk if place % step else as_captions(talk) for place, talk in enumerate(talks)]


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
