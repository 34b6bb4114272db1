"""`gistbench` alone opens the workbench."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

import core
from core.cli.language_model import EndpointOption, NameOption
from core.cli.output import warn
from core.workspace.access import exposure_warning
from core.workspace.frontend import WORKBENCH


def open_workbench(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Port to serve on.")] = None,
    workspace: Annotated[
        Path | None, typer.Option(file_okay=False, help="Folder that keeps your work.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Folder whose files the pages may open."),
    ] = None,
    language_model: NameOption = None,
    endpoint: EndpointOption = None,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Summarize reviews into properties, and long texts into tables of contents.

    With no command, open the workbench in a browser.
    """
    if version:
        print(core.__version__)
        raise typer.Exit
    if context.invoked_subcommand:
        return
    for variable, folder in (("GISTBENCH_WORKSPACE", workspace), ("GISTBENCH_DATA", data)):
        if folder is not None:
            os.environ[variable] = str(folder.resolve())

    # Only this setting overrides the address in the workbench's own configuration.
    if warning := exposure_warning(os.environ.get("STREAMLIT_SERVER_ADDRESS", "127.0.0.1")):
        warn([warning])
    if asked := core.LanguageModel.configured(language_model, endpoint):
        os.environ.update(GISTBENCH_LANGUAGE_MODEL=asked.name, GISTBENCH_ENDPOINT=asked.endpoint)

    options = [] if port is None else [f"--server.port={port}"]
    # -P keeps the user's current folder, which may hold its own `core`, off the import path.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(WORKBENCH / "app.py"), *options]
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that a signal reaches the server itself
    sys.exit(subprocess.call(command))
