"""The bin, where deleted items wait, whole, until someone restores or erases them."""

from core._errors import InputError
from core.workspace.access import Access
from core.workspace.items import Item, Workspace


def in_bin(workspace: Workspace) -> list[Item]:
    """What the user may restore, the last deleted first. A corpus stands for its runs."""
    rows = workspace.store.rows(workspace.user, "item.deleted IS NOT NULL")
    items = [Item(workspace, *row) for row in rows if row.access == Access.MANAGE]
    return sorted(items, key=lambda item: str(item.deleted), reverse=True)


def binned(workspace: Workspace, item_id: str) -> Item | None:
    """What the user must restore to open that item: itself, or its corpus."""
    store = workspace.store
    return next((i for i in in_bin(workspace) if item_id in store.owners_with_runs(i.id)), None)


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
    user = item.workspace.user
    if user and not user.teacher and holds_others_runs(item):
        raise InputError(f"Other people have runs on “{item.name}”, so ask a teacher to erase it.")
    item.workspace.store.erase(item.id)


def holds_others_runs(item: Item) -> bool:
    return len(set(item.workspace.store.owners_with_runs(item.id).values())) > 1


def _check_in_bin(item: Item) -> None:
    if item not in in_bin(item.workspace):
        raise InputError(f"“{item.name}” is no longer in the bin.")
