"""`gistbench reviews label`."""

from pathlib import Path
from typing import Annotated

import typer

from core import InputError, LanguageModel, reviews
from core.cli.language_model import EndpointOption, NameOption, announce
from core.cli.output import JsonFlag, print_frame, print_json, progress_bar, tell, warn
from core.cli.reviews.clusters import ModelFile
from core.workspace.frontend import counted, records


def label(
    model_file: ModelFile,
    language_model: NameOption = None,
    endpoint: EndpointOption = None,
    out: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Save a copy that has the new labels.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Ask a language model of your own for better labels, and check them."""
    model = reviews.load(model_file)
    asked = LanguageModel.configured(language_model, endpoint)
    if asked is None:
        raise InputError("No language model is named. Give --language-model and --endpoint.")
    announce("Each property's commonest phrases", asked)
    with progress_bar() as progress:
        labels = reviews.propose_labels(model, asked, progress=progress)
    warn(labels.warnings)
    if out:
        labels.applied_to(model).save(out)
        tell(f"Saved {out}, with {counted(len(labels.names), 'new label')}.")
    if as_json:
        rows = records(labels.table)
        print_json({"labels": rows, "origin": labels.origin, "warnings": labels.warnings})
    else:
        print_frame(f"Labels from {labels.origin}", labels.table)
