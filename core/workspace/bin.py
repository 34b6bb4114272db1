"""The bin, where deleted items wait, whole, until someone restores or erases them."""

import shutil

from core._errors import InputError
from core.workspace.access import Access
from core.workspace.items import Item, Workspace


def in_bin(workspace: Workspace) -> list[Item]:
    """What the user may restore, the last deleted first. A corpus stands for its runs."""
    deleted = workspace.select("item.deleted IS NOT NULL")
    items = [item for item in deleted if item.access == Access.MANAGE]
    return sorted(items, key=lambda item: str(item.deleted), reverse=True)


def binned(workspace: Workspace, item_id: str) -> Item | None:
    """What the user must restore to open that item: itself, or its corpus."""
    return next((i for i in in_bin(workspace) if item_id in workspace.owners_with_runs(i.id)), None)


def restore(item: Item) -> Item:
    workspace = item.workspace
    with workspace.transaction():
        _check_in_bin(item)
        workspace.database.execute(
            "UPDATE items SET deleted = NULL, name = ? WHERE id = ?",
            *(workspace.free_name(item, item.name), item.id),
        )
    return workspace.get(item.id)


def erase(item: Item) -> None:
    """Remove it from the bin for good, with its files and records."""
    _check_in_bin(item)
    workspace, user = item.workspace, item.workspace.user
    if user and not user.teacher and holds_others_runs(item):
        raise InputError(f"Other people have runs on “{item.name}”, so ask a teacher to erase it.")
    with workspace.transaction():
        erased = workspace.owners_with_runs(item.id)
        workspace.database.execute("DELETE FROM items WHERE id = ?", item.id)
    for each in erased:
        shutil.rmtree(item.folder.with_name(each), ignore_errors=True)


def holds_others_runs(item: Item) -> bool:
    return len(set(item.workspace.owners_with_runs(item.id).values())) > 1


def _check_in_bin(item: Item) -> None:
    if item not in in_bin(item.workspace):
        raise InputError(f"“{item.name}” is no longer in the bin.")
