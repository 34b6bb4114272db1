"""`gistbench toc outline`"""

from pathlib import Path
from typing import Annotated

import typer

from core import toc
from core.cli.output import EncodingOption, JsonFlag
from core.cli.toc.tree_view import print_tree


def outline(
    files: Annotated[
        list[Path], typer.Argument(help="A document, or a folder or several files as one book.")
    ],
    encoding: EncodingOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a document's own structure, as it is read."""
    print_tree(toc.read(files, encoding=encoding), as_json)
