"""The options that say how to read a file of reviews, shared by the commands that take one."""

import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core import InputError, reviews
from core.cli.output import EncodingOption, warn

if TYPE_CHECKING:
    from core.reviews import Corpus, Review

ReviewFile = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="Reviews: CSV, TSV, a workbook, JSON (Lines) or text. Files may overlap.",
    ),
]


def _option(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Reading the file", **details)


_COLUMN_HELP = (
    "The column for a role: text, pros, cons, keyphrases, title, product, rating, date, id or "
    "gold. Repeat it for other roles, or for more columns of the first four. "
    "ROLE= leaves a role empty."
)
_TAKE_SEVERAL = ("text", "pros", "cons", "keyphrases")

SideOption = Annotated[
    str | None, _option(metavar="pros|cons", help="Every text is praise, or a complaint.")
]
LanguageOption = Annotated[
    str | None, _option(metavar="CODE", help="Such as de. Otherwise it is found from the text.")
]


@dataclass(frozen=True)
class Reading:
    column: Annotated[list[str] | None, _option(metavar="ROLE=NAME", help=_COLUMN_HELP)] = None
    separator: Annotated[str | None, _option(help="What separates cells, such as ; or tab.")] = None
    sheet: Annotated[str | None, _option(help="A workbook's sheet by name, or all.")] = None
    header_row: Annotated[
        int | None, _option(help="The row that names the columns, or 0 if there is none.")
    ] = None
    date_order: Annotated[
        str | None, _option(metavar="dmy|mdy", help="How to read 01/02/2024.")
    ] = None
    encoding: EncodingOption = None
    skip_repeats: Annotated[
        bool | None,
        _option(help="Count a review that comes again once, as is usual.", show_default=False),
    ] = None
    join_products: Annotated[
        bool, _option("--join-products", help="Join names that differ only in case or spaces.")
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
    """Show a command's `reading` parameter on the command line as the fields of `Reading`."""
    shared = inspect.signature(Reading).parameters
    own = inspect.signature(command, eval_str=True).parameters

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        reading = Reading(**{name: arguments.pop(name) for name in shared})
        command(**arguments, reading=reading)

    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for parameter in (*own.values(), *shared.values())
        if parameter.name != "reading"
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
