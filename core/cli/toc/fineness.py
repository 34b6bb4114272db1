"""How the `toc` commands choose among, and tell of, the finenesses that a text supports."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

import typer

from core import InputError, Progress, toc
from core.cli.output import tell, warn

Name = StrEnum("Name", ["coarse", "medium", "fine"])

SegmentsOption = Annotated[int | None, typer.Option(help="Sections at the top level.")]
DepthOption = Annotated[int | None, typer.Option(help="Levels of sections. 1 gives a flat list.")]
FinenessOption = Annotated[
    Name | None, typer.Option(help="Fewer or more sections, at a number that the text supports.")
]


def choose_count(
    document: "toc.Node",
    segments: int | None,
    fineness: Name | None,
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
        warn([f"This text supports no {fineness} division, so it has the medium one."])
    if len(offered) > 1:
        listed = ", ".join(f"{each.segments:,} ({each.name})" for each in offered)
        tell(f"Numbers of sections that the text supports: {listed}. Choose one with --fineness.")
    return counts.get(fineness or "medium", counts["medium"]), offered
