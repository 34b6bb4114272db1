"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core import InputError, LanguageModel, reviews
from core.cli.output import tell, warn
from core.workspace.frontend import preload_detector

if TYPE_CHECKING:
    from core.reviews import Corpus, Review

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model that `fit` saved.")]
NewModelOption = Annotated[
    Path, typer.Option(metavar="MODEL", help="Where to save the model. It may be MODEL itself.")
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
NoEmbeddingsFlag = Annotated[
    bool,
    typer.Option(
        "--no-embeddings", help="Use no embedding model: faster, less accurate, no download."
    ),
]
EncodingOption = Annotated[
    str | None, typer.Option(help="The file's encoding, such as cp1251, if it is misread.")
]

LanguageModelOption = Annotated[
    str | None,
    typer.Option(
        "--language-model", metavar="NAME", help="Your own language model. Text is sent to it."
    ),
]
EndpointOption = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="The language model's OpenAI-compatible server, such as http://localhost:11434/v1. "
        "By default, GISTBENCH_ENDPOINT. A key goes in GISTBENCH_ENDPOINT_KEY.",
    ),
]

ClustersOption = Annotated[
    int | None,
    typer.Option(
        metavar="K",
        help="At most this many properties. By default 100, or 20 for the thesis's methods.",
    ),
]
SeedOption = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same result.")]
SweepsOption = Annotated[
    int | None,
    typer.Option(metavar="N", help="Make exactly this many passes of the sampler over the data."),
]
ChainsOption = Annotated[
    int,
    typer.Option(
        metavar="N", help="Independent runs of the sampler. Judging convergence needs two."
    ),
]
ThreadsOption = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="How many threads to use. By default, one a core."),
]
MinCountOption = Annotated[
    int, typer.Option(metavar="N", help="Sample only phrases that this many reviews list.")
]

ReviewFile = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="Reviews: CSV, TSV, a workbook, JSON (Lines) or text. Files may overlap.",
    ),
]


def announce(what: str, language_model: LanguageModel) -> None:
    tell(f"{what} will be sent to {language_model.destination}.")


def _option(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Reading the file", **details)


_COLUMN_HELP = (
    "Read the column NAME as text, pros, cons, keyphrases, title, product, rating, date, id or "
    "gold. Repeat it for other roles. The first four may have several columns. "
    "ROLE= with no name reads no column for that role."
)
_TAKE_SEVERAL = ("text", "pros", "cons", "keyphrases")

SideOption = Annotated[
    str | None,
    _option(
        metavar="pros|cons", help="Say that every text is praise (pros), or a complaint (cons)."
    ),
]
LanguageOption = Annotated[
    str | None,
    _option(metavar="CODE", help="The reviews' language, such as de. By default, detected."),
]


@dataclass(frozen=True)
class ReadingOptions:
    column: Annotated[list[str] | None, _option(metavar="ROLE=NAME", help=_COLUMN_HELP)] = None
    separator: Annotated[str | None, _option(help="What separates cells, such as ; or tab.")] = None
    sheet: Annotated[str | None, _option(help="A workbook's sheet by name, or all.")] = None
    header_row: Annotated[
        int | None, _option(help="The row that holds the column names, or 0 if no row does.")
    ] = None
    date_order: Annotated[
        str | None, _option(metavar="dmy|mdy", help="The order of day and month in 01/02/2024.")
    ] = None
    encoding: EncodingOption = None
    skip_repeats: Annotated[
        bool | None,
        _option(help="Count a repeated review only once (the default).", show_default=False),
    ] = None
    join_products: Annotated[
        bool,
        _option("--join-products", help="Join product names that differ only in case or spaces."),
    ] = False

    def read(self, file: Path | list[Path], **about: Any) -> "Corpus":
        corpus = reviews.read(file, **self.arguments(), **about)
        warn(corpus.warnings)
        return corpus

    def stream(self, file: Path | list[Path], *, skip_repeats: bool = True) -> Iterator["Review"]:
        """`skip_repeats` holds unless the user chose."""
        return reviews.stream(file, **self.arguments(skip_repeats))

    def arguments(self, skip_repeats: bool = True) -> dict[str, Any]:
        arguments: dict[str, Any] = dict(vars(self), columns={})
        if self.skip_repeats is None:
            arguments["skip_repeats"] = skip_repeats
        for choice in arguments.pop("column") or []:
            role, equals, header = choice.partition("=")
            if not equals:
                raise InputError(f"--column {choice} names no role. Write it as text={choice}.")
            role = role.strip().lower()
            earlier = arguments["columns"].get(role, []) if role in _TAKE_SEVERAL else []
            arguments["columns"][role] = [*earlier, header] if header else []
        return arguments


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show a command's `reading` parameter as one option for each field of `ReadingOptions`."""
    shared = inspect.signature(ReadingOptions).parameters
    own = inspect.signature(command, eval_str=True).parameters

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        reading = ReadingOptions(**{name: arguments.pop(name) for name in shared})
        if not arguments.get("language"):
            preload_detector()
        command(**arguments, reading=reading)

    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for parameter in (*own.values(), *shared.values())
        if parameter.name != "reading"
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
