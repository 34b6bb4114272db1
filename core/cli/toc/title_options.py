"""The options that the title commands share."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from core import InputError, toc

Books = Annotated[
    list[Path], typer.Argument(help="Documents with headings. A folder is read as one book.")
]
ModelOption = Annotated[Path | None, typer.Option(help="A model from `gistbench toc train`.")]
MethodsOption = Annotated[
    list[str] | None,
    typer.Option(help="default, hd, fd, hg, fg or keyword. Repeat it for several."),
]
TitleWordsOption = Annotated[
    str,
    typer.Option(
        help="Words in each title: a number, `reference` for as many as in the present heading, "
        "or `auto` to let the method choose."
    ),
]
SeedOption = Annotated[int, typer.Option(help="The same seed gives the same result.")]
IterationsOption = Annotated[
    int | None, typer.Option(help="Passes of the local learner. hd and fd make 50.")
]


def read_books(paths: Iterable[Path], encoding: str | None) -> "list[toc.Node]":
    """Each is titled by its file, which is what messages should call it."""
    return [replace(toc.read(path, encoding=encoding), title=str(path)) for path in paths]


def parse_title_words(given: str) -> "toc.TitleWords":
    if given == "reference":
        return "reference"
    try:
        return None if given == "auto" else int(given)
    except ValueError:
        raise InputError(
            f"--title-words is {given!r}. Give a number, `reference` or `auto`."
        ) from None
