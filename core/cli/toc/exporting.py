"""Where the `toc` commands send a tree: to the terminal, or to a file in an export format."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core import InputError, toc
from core.cli.output import print_json, tell, warn
from core.cli.toc.tree_view import print_tree

if TYPE_CHECKING:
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


class Destination:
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
            raise InputError(f"--json and --format {format} both print. Add --out, or drop one.")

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
            print_tree(root)
