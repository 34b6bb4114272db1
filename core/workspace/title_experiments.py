"""The thesis's experiment on a saved document, whose last result is kept."""

import threading
from typing import Any

from core import toc
from core._progress import Progress
from core.workspace.documents import load_document
from core.workspace.items import Item
from core.workspace.job_list import task

EXPERIMENT = "title_experiment"
TABLES = ("scores", "sign_tests", "statistics")


@task("title experiment")
def run_experiment(
    item: Item,
    progress: Progress,
    stop: threading.Event,
    *,
    title_words: "toc.TitleWords",
    splits: int,
) -> None:
    evaluation = toc.evaluate(
        load_document(item),
        title_words=title_words,
        randomizations=splits,
        progress=progress,
        stop=stop,
    )
    lengths = "the author's" if title_words else "the methods' own"
    item.values(EXPERIMENT)["latest"] = {
        "caption": f"The last run: {evaluation.protocol}, with {lengths} title lengths.",
        "warnings": evaluation.warnings,
        **{name: getattr(evaluation, name).to_dict("list") for name in TABLES},
    }


def last_experiment(item: Item) -> dict[str, Any] | None:
    """Its `caption`, its `warnings` and each of `TABLES`."""
    return item.values(EXPERIMENT).get("latest")
