"""The `gistbench toc` commands."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.console import Console
from rich.tree import Tree

from core import InputError, LanguageModel, Progress, toc
from core.cli.options import (
    EncodingOption,
    EndpointOption,
    JsonFlag,
    LanguageModelOption,
    NoEmbeddingsFlag,
    SeedOption,
    announce,
)
from core.cli.output import (
    place_for,
    plain,
    print_frame,
    print_json,
    progress_bar,
    tell,
    warn,
)

if TYPE_CHECKING:
    from rich.text import Text

    from core.toc import Node


DocumentFiles = Annotated[
    list[Path], typer.Argument(help="A document, or a folder or several files as one book.")
]
FormatOption = Annotated[
    str | None,
    typer.Option(help="Export as markdown, outline, document, html, json, youtube, vtt or pdf."),
]
OutOption = Annotated[
    Path | None, typer.Option(help="The file to export to. Its suffix can stand for --format.")
]

_OPENING_WORDS = 8

_Fineness = Literal["coarse", "medium", "fine"]

SegmentsOption = Annotated[int | None, typer.Option(help="Sections at the top level.")]
DepthOption = Annotated[int | None, typer.Option(help="Levels of sections. 1 gives a flat list.")]
FinenessOption = Annotated[
    _Fineness | None,
    typer.Option(help="Fewer (coarse) or more (fine) sections, where the text allows."),
]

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
IterationsOption = Annotated[
    int | None,
    typer.Option(help="Training passes of the local model. For hd and fd, 50 by default."),
]


def outline(
    files: DocumentFiles,
    format: FormatOption = None,
    out: OutOption = None,
    encoding: EncodingOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a document's own structure, as it is read."""
    destination = _Destination(files, format, out, as_json)
    destination.send(toc.read(files, encoding=encoding))


def segment(
    files: DocumentFiles,
    segments: SegmentsOption = None,
    fineness: FinenessOption = None,
    depth: DepthOption = None,
    no_embeddings: NoEmbeddingsFlag = False,
    format: FormatOption = None,
    out: OutOption = None,
    encoding: EncodingOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Divide a text where its topic changes, ignoring its headings. Makes no titles."""
    destination = _Destination(files, format, out, as_json)
    text = toc.read(files, encoding=encoding, headings=False)
    destination.check(text)
    with progress_bar() as progress:
        count, offered = _choose_count(text, segments, fineness, depth, not no_embeddings, progress)
        tree = toc.segment(
            text, segments=count, depth=depth, embeddings=not no_embeddings, progress=progress
        )
    destination.send(tree, offered)


def generate(
    files: DocumentFiles,
    model: ModelOption = None,
    method: Annotated[
        str | None,
        typer.Option(help="default, hd, fd, hg, fg or keyword. By default, that of --model."),
    ] = None,
    title_words: TitleWordsOption = "auto",
    quality: Annotated[
        Literal["fast", "best"],
        typer.Option(
            help="With best, a local language model writes the titles (3 GB, downloaded once)."
        ),
    ] = "fast",
    segments: SegmentsOption = None,
    fineness: FinenessOption = None,
    depth: DepthOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    encoding: EncodingOption = None,
    no_embeddings: NoEmbeddingsFlag = False,
    language_model: LanguageModelOption = None,
    endpoint: EndpointOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Title every section from its text. A text with no sections is divided first.

    --segments, --fineness and --depth replace a document's own sections.
    """
    destination = _Destination(files, format, out, as_json)
    words = _parse_title_words(title_words)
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
            segments, _ = _choose_count(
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


def train(
    books: Books,
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    method: MethodsOption = None,
    seed: SeedOption = 0,
    iterations: IterationsOption = None,
    encoding: EncodingOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Learn to title sections from your books' own headings. Ctrl-C keeps what was learned."""
    documents = _read_books(books, encoding)
    with progress_bar() as progress:
        model = toc.train(
            documents,
            method=method or "default",
            seed=seed,
            iterations=iterations,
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


def evaluate(
    books: Books,
    test: Annotated[
        list[Path] | None,
        typer.Option(help="Train on all of BOOKS, and test on this book. Repeat it for several."),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(help="Train nothing, and test this model on BOOKS.")
    ] = None,
    shipped: Annotated[
        bool, typer.Option("--shipped", help="Train nothing, and test the shipped model on BOOKS.")
    ] = False,
    method: MethodsOption = None,
    title_words: TitleWordsOption = "reference",
    randomizations: Annotated[int, typer.Option(help="How many 80/20 splits to average.")] = 10,
    seed: SeedOption = 0,
    iterations: IterationsOption = None,
    threads: Annotated[int | None, typer.Option(help="Splits to run at once.")] = None,
    encoding: EncodingOption = None,
    as_json: JsonFlag = False,
) -> None:
    """The thesis's tables: train on 80% of the chapters, and score the titles of the rest."""
    if model and shipped:
        raise InputError("--model and --shipped each name a model. Drop one.")
    words = _parse_title_words(title_words)
    with progress_bar() as progress:
        evaluation = toc.evaluate(
            _read_books(books, encoding),
            test=_read_books(test, encoding) if test else None,
            model=toc.load(model) if model or shipped else None,
            method=method,
            title_words=words,
            randomizations=randomizations,
            seed=seed,
            iterations=iterations,
            threads=threads,
            progress=progress,
        )
    warn(evaluation.warnings)
    if not as_json:
        for title, table in evaluation.tables().items():
            if "p_value" in table:  # often far below the three decimals of the other figures
                table = table.assign(p_value=table["p_value"].map("{:.2g}".format))
            print_frame(title, table)
        return
    print_json(
        {
            "statistics": dict(evaluation.statistics.itertuples(index=False)),
            "scores": evaluation.scores.to_dict("records"),
            "sign_tests": evaluation.sign_tests.to_dict("records"),
            "warnings": evaluation.warnings,
        }
    )


class _Destination:
    """Made before the work starts, so that a slip in the options costs no wait."""

    def __init__(
        self, files: Sequence[Path], format: str | None, out: Path | None, as_json: bool
    ) -> None:
        self._source, self._out, self._as_json = files[0], out, as_json
        self._format = toc.export_format(format, out) if format or out else None
        if out is None and self._format == "pdf":
            raise InputError("A PDF cannot be printed. Name a file for it (--out).")
        if len(files) > 1 and self._format == "pdf":
            raise InputError("Bookmarks go into a copy of one PDF. Give one file at a time.")
        if out is None and as_json and self._format not in (None, "json"):
            raise InputError(
                f"--json and --format {format} cannot both be printed. Add --out, or drop one."
            )

    def check(self, document: "Node") -> None:
        """Refuse an export that needs times or pages, if the document that was read has none."""
        wanted = toc.EXPORT_FORMATS[self._format] if self._format else None
        if wanted is None or wanted.needs is None:
            return
        if all(getattr(node, wanted.needs) is None for _, node in document.walk()):
            source = "subtitles or a timed transcript" if wanted.needs == "time" else "a PDF"
            raise InputError(
                f"{self._source.name} has no {wanted.needs}s, which the {self._format} format "
                f"needs. Give {source}, or choose another format (--format)."
            )

    def send(self, root: "Node", finenesses: "Sequence[toc.Fineness]" = ()) -> None:
        warn(root.warnings)
        if self._format is not None:
            content = toc.export(root, self._format, out=self._out, source=self._source)
            if self._out is None:
                sys.stdout.write(content.decode())
                return
            tell(f"Wrote {self._out}.")
        if self._as_json:
            supported = [each._asdict() for each in finenesses]
            print_json(root.to_dict() | ({"finenesses": supported} if supported else {}))
        else:
            _print_tree(root)


def _print_tree(root: "Node") -> None:
    branches: dict[tuple[int, ...], Tree] = {}
    for path, node in root.walk():
        label = _label(node)
        branches[path] = branches[path[:-1]].add(label) if path else Tree(label)
    Console().print(branches[()])


def _label(node: "Node") -> "Text":
    words = node.full_text().split()
    title = node.title or " ".join([*words[:_OPENING_WORDS], "…"])
    details = ", ".join(filter(None, [node.place, f"{len(words):,} words"]))
    return plain(title).append(f"  {details}", style="dim")


def _choose_count(
    document: "toc.Node",
    segments: int | None,
    fineness: _Fineness | None,
    depth: int | None,
    embeddings: bool,
    progress: Progress,
) -> "tuple[int, Sequence[toc.Fineness]]":
    """The number of sections to make, and the finenesses, unless the user gave a number."""
    if segments is not None:
        if fineness is not None:
            raise InputError("--segments and --fineness both set the number of sections. Drop one.")
        return segments, ()
    offered = toc.finenesses(document, depth=depth, embeddings=embeddings, progress=progress)
    counts = {each.name: each.segments for each in offered}
    if fineness is not None and fineness not in counts:
        warn([f"No {fineness} division suits this text, so the medium one is used."])
    if len(offered) > 1:
        listed = ", ".join(f"{each.segments:,} ({each.name})" for each in offered)
        tell(f"Numbers of sections that suit this text: {listed}. Choose one with --fineness.")
    return counts.get(fineness or "medium", counts["medium"]), offered


def _read_books(paths: Iterable[Path], encoding: str | None) -> "list[toc.Node]":
    """Each is titled by its file, which is what messages should call it."""
    return [replace(toc.read(path, encoding=encoding), title=str(path)) for path in paths]


def _parse_title_words(given: str) -> "toc.TitleWords":
    if given == "reference":
        return "reference"
    try:
        return None if given == "auto" else int(given)
    except ValueError:
        raise InputError(
            f"--title-words is {given!r}. Give a number, `reference` or `auto`."
        ) from None
