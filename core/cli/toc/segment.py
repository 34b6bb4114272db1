"""`gistbench toc segment`"""

from typing import Annotated

import typer

from core import toc
from core.cli.output import EncodingOption, JsonFlag, NoEmbeddingsFlag, progress_bar
from core.cli.toc.exporting import Destination, DocumentFiles, FormatOption, OutOption

SegmentsOption = Annotated[int | None, typer.Option(help="Sections at the top level.")]
DepthOption = Annotated[int | None, typer.Option(help="Levels of sections. 1 gives a flat list.")]


def segment(
    files: DocumentFiles,
    segments: SegmentsOption = None,
    depth: DepthOption = None,
    no_embeddings: NoEmbeddingsFlag = False,
    format: FormatOption = None,
    out: OutOption = None,
    encoding: EncodingOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Divide a text where its topic changes, taking every line as text. Makes no titles."""
    destination = Destination(files, format, out, as_json)
    text = toc.read(files, encoding=encoding, headings=False)
    destination.check(text)
    with progress_bar() as progress:
        tree = toc.segment(
            text, segments=segments, depth=depth, embeddings=not no_embeddings, progress=progress
        )
    destination.send(tree)
