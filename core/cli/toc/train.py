"""`gistbench toc train`"""

from pathlib import Path
from typing import Annotated

import typer

from core import toc
from core.cli.destinations import place_for
from core.cli.output import (
    EncodingOption,
    JsonFlag,
    NoEmbeddingsFlag,
    print_frame,
    print_json,
    progress_bar,
    tell,
    warn,
)
from core.cli.toc.title_options import (
    Books,
    IterationsOption,
    MethodsOption,
    SeedOption,
    read_books,
)


def train(
    books: Books,
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    method: MethodsOption = None,
    seed: SeedOption = 0,
    iterations: IterationsOption = None,
    encoding: EncodingOption = None,
    no_embeddings: NoEmbeddingsFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Learn to title sections from your books' own headings. Ctrl-C keeps what was learned."""
    documents = read_books(books, encoding)
    with progress_bar() as progress:
        model = toc.train(
            documents,
            method=method or "default",
            seed=seed,
            iterations=iterations,
            embeddings=not no_embeddings,
            progress=progress,
        )
    model.save(out := place_for(out))
    warn(model.warnings)
    tell(f"Wrote {out}, which holds {', '.join(model.methods)}.")
    curve = model.learning_curve()
    if as_json:
        points = curve.to_dict("records")
        print_json({"methods": model.methods, "curve": points, "warnings": model.warnings})
    elif len(curve):
        print_frame("Where training ended", curve.drop_duplicates(["part", "measure"], keep="last"))
