"""The options that name the user's own language model."""

from typing import Annotated

import typer

from core import LanguageModel
from core.cli.output import tell

NameOption = Annotated[
    str | None,
    typer.Option(
        "--language-model", metavar="NAME", help="A model of your own. Text is sent to it."
    ),
]
EndpointOption = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="Its OpenAI-compatible server, such as http://localhost:11434/v1; else "
        "GISTBENCH_ENDPOINT. A key goes in GISTBENCH_ENDPOINT_KEY.",
    ),
]


def announce(what: str, language_model: LanguageModel) -> None:
    tell(f"{what} will be sent to {language_model.destination}.")
