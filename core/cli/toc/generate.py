"""`gistbench toc generate`"""

from dataclasses import replace
from typing import Annotated, Literal

import typer

from core import LanguageModel, toc
from core.cli.language_model import EndpointOption, NameOption, announce
from core.cli.output import EncodingOption, JsonFlag, NoEmbeddingsFlag, progress_bar, tell
from core.cli.toc.exporting import Destination, DocumentFiles, FormatOption, OutOption
from core.cli.toc.fineness import DepthOption, FinenessOption, SegmentsOption, choose_count
from core.cli.toc.title_options import ModelOption, TitleWordsOption, parse_title_words


def generate(
    files: DocumentFiles,
    model: ModelOption = None,
    method: Annotated[
        str | None, typer.Option(help="default, hd, fd, hg, fg or keyword; else the model's own.")
    ] = None,
    title_words: TitleWordsOption = "auto",
    quality: Annotated[
        Literal["fast", "best"],
        typer.Option(
            help="best has a local language model write the titles: 3.4 GB, downloaded once."
        ),
    ] = "fast",
    segments: SegmentsOption = None,
    fineness: FinenessOption = None,
    depth: DepthOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    encoding: EncodingOption = None,
    no_embeddings: NoEmbeddingsFlag = False,
    language_model: NameOption = None,
    endpoint: EndpointOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Title every section from its text. A text with no sections is cut into some first.

    With --segments, --fineness or --depth, any text is cut anew.
    """
    destination = Destination(files, format, out, as_json)
    words = parse_title_words(title_words)
    trained = toc.load(model) if model else None
    document = toc.read(files, encoding=encoding)
    destination.check(document)
    asked = (
        LanguageModel.configured(language_model, endpoint) if language_model or endpoint else None
    )
    if asked:
        announce("The text of each section", asked)
    with progress_bar() as progress:
        named = replace(document, title=str(files[0]))  # what messages call it
        if fineness or depth is not None or not document.children:
            segments, _ = choose_count(
                named, segments, fineness, depth, not no_embeddings, progress
            )
        contents = toc.generate(
            named,
            model=trained,
            method=method,
            title_words=words,
            segments=segments,
            depth=depth,
            embeddings=not no_embeddings,
            quality=quality,
            language_model=asked,
            progress=progress,
        )
    if asked:
        written = ", ".join(contents.to_frame().query("origin != ''")["section"])
        tell(f"Sections titled by {asked.name}: {written or 'none'}.")
    destination.send(replace(contents.tree, title=document.title))
