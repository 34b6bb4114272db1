"""What pages and commands need besides the public API: wording, files and stopping."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from core._errors import remedies_in, reword
from core._files import WORKBENCH, check_writable
from core._progress import interrupted, stop_on_interrupt, stoppable
from core._tables import in_natural_order, records, to_csv
from core.text.formatting import counted, escape_markdown, percent, shortened
from core.text.masking import masked

__all__ = [
    "WORKBENCH",
    "check_writable",
    "counted",
    "documents_in",
    "escape_markdown",
    "in_natural_order",
    "interrupted",
    "masked",
    "percent",
    "preload_detector",
    "records",
    "remedies_in",
    "reword",
    "shortened",
    "stop_on_interrupt",
    "stoppable",
    "to_csv",
]


def documents_in(folder: Path) -> Iterator[Path]:
    """The files that `toc.read` takes from a folder."""
    from core.toc._reading import folders

    return folders.documents_in(folder)


def preload_detector() -> None:
    """Of languages, on a thread, as unpacking it leaves the interpreter free for the imports."""
    from core.text.languages import detector

    def load() -> None:
        with suppress(OSError):  # whoever needs it will try again, and report that
            detector()

    threading.Thread(target=load, daemon=True).start()
