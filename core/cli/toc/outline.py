"""`gistbench toc outline`"""

from core import toc
from core.cli.output import EncodingOption, JsonFlag
from core.cli.toc.exporting import Destination, DocumentFiles, FormatOption, OutOption


def outline(
    files: DocumentFiles,
    format: FormatOption = None,
    out: OutOption = None,
    encoding: EncodingOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a document's own structure, as it is read."""
    destination = Destination(files, format, out, as_json)
    destination.send(toc.read(files, encoding=encoding))
