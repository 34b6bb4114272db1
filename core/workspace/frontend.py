"""What pages and commands need besides the public API: wording, files and stopping."""

from core._files import replacing
from core._locations import WORKBENCH
from core._progress import stop_on_interrupt, stoppable
from core._remedies import reword
from core._tables import records, to_csv
from core.text.escaping import escape_markdown
from core.text.plurals import counted
from core.text.tokens import word_tokens

__all__ = [
    "WORKBENCH",
    "counted",
    "escape_markdown",
    "records",
    "replacing",
    "reword",
    "stop_on_interrupt",
    "stoppable",
    "to_csv",
    "word_tokens",
]
