"""Adding an export to a run. That makes a new corpus and a new run, and the old ones stay whole."""

from dataclasses import replace
from typing import Any

import pandas as pd

from core import reviews
from core._errors import InputError
from core.reviews import Corpus, Summary
from core.reviews._updating import (
    EXPORT,
    check_updatable,
    describe_update,
    export_changes,
    from_export,
)
from core.workspace.access import Access, may_delete
from core.workspace.corpora import GOLD_CLUSTERS, add_corpus, load_corpus
from core.workspace.items import Item
from core.workspace.runs import load_model, start_update

__all__ = ["check_updatable"]

_LAYOUT = ("encoding", "separator", "sheet", "header_row")


def read_export(corpus: Item, content: bytes, name: str, **options: Any) -> Corpus:
    """The corpus and then the file's new reviews. With no `options`, those of last time hold."""

    def read(chosen: dict[str, Any]) -> Corpus:
        return reviews.read([load_corpus(corpus), content], name=name, **chosen)

    if options:
        return read(options)
    # The corpus knows its columns, and lets one that was renamed be found anew.
    usual = {
        key: value for key, value in corpus.details.get("read", {}).items() if key != "columns"
    }
    try:
        return read(usual)
    except InputError:
        return read({key: value for key, value in usual.items() if key not in _LAYOUT})


def add_export(run: Item, joined: Corpus, **details: Any) -> Item:
    """The new run, which is updated in the background. `joined` is as from `read_export`."""
    check_updatable(load_model(run))
    workspace, item = run.workspace, run.workspace.get(run.parent)
    old = load_corpus(item)
    added = joined._with(joined.reviews[len(old) :])
    if not len(added):
        raise InputError(f"Every review of {joined.name} is here already, so nothing was added.")
    exports = item.details.get("exports") or [f"1: {item.details.get('filename', item.name)}"]
    exports = [*exports, f"{len(exports) + 1}: {joined.name}"]
    earlier = old.reviews if "exports" in item.details else from_export(old, exports[0])
    first_name = item.details.get("first_name", item.name)
    whole = replace(
        joined,
        reviews=(*earlier, *from_export(added, exports[-1])),
        name=f"{first_name} + {joined.name}",
    )
    details = {"read": item.details.get("read", {}), **details}
    corpus = add_corpus(workspace, whole, exports=exports, first_name=first_name, **details)
    if gold := item.read(GOLD_CLUSTERS):
        corpus.write(GOLD_CLUSTERS, gold)
    warnings = [warning for warning in joined.warnings if warning not in old.warnings]
    updated = start_update(corpus, run, len(added), warnings)
    if item.is_own and run.is_own:
        corpus.share(item.shared)
        updated.share(run.shared)
    return updated


def describe(run: Item, model: "reviews.Model") -> str:
    return describe_update(run.details["update"]["added"], 0, len(model.new_findings))


def since_last_export(corpus: Item, summary: Summary) -> tuple[str, pd.DataFrame]:
    """The name of the export before the latest, and the shares that differ from it."""
    earlier, latest = corpus.details["exports"][-2:]
    return earlier.partition(": ")[2], export_changes(summary, earlier, latest)


def in_last_export(corpus: Item, review: "reviews.Review") -> bool:
    return bool(review.fields.get(EXPORT) == corpus.details["exports"][-1])


def before_update(run: Item) -> Item | None:
    """The run that this one updates, unless it is gone."""
    return run.workspace.find(run.details["source"]) if "update" in run.details else None


def undo_update(run: Item) -> Item:
    """The run before it. The joined corpus goes to the bin, if this user may put it there."""
    earlier, corpus = run.workspace.get(run.details["source"]), run.workspace.find(run.parent)
    if corpus and corpus.access == Access.MANAGE and may_delete():
        corpus.delete()
    return earlier
