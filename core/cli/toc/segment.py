"""`gistbench toc segment`"""

from core import toc
from core.cli.output import EncodingOption, JsonFlag, NoEmbeddingsFlag, progress_bar
from core.cli.toc.exporting import Destination, DocumentFiles, FormatOption, OutOption
from core.cli.toc.fineness import DepthOption, FinenessOption, SegmentsOption, choose_count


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
    """Divide a text where its topic changes, taking every line as text. Makes no titles."""
    destination = Destination(files, format, out, as_json)
    text = toc.read(files, encoding=encoding, headings=False)
    destination.check(text)
    with progress_bar() as progress:
        count, offered = choose_count(text, segments, fineness, depth, not no_embeddings, progress)
        tree = toc.segment(
            text, segments=count, depth=depth, embeddings=not no_embeddings, progress=progress
        )
    destination.send(tree, offered)
