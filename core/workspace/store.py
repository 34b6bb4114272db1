"""The workspace folder: `workspace.sqlite`, and under `files/` a folder for each item."""

import json
import os
import secrets
import shutil
from collections.abc import Mapping
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path
from typing import Any

import platformdirs

from core._errors import InputError
from core._files import FilePath
from core.workspace.database import Database
from core.workspace.items import LONGEST_NAME, Item, Kind, now
from core.workspace.jobs import Jobs

_SELECT_ITEMS = "SELECT id, kind, name, parent, created, details FROM items"


def default_folder() -> Path:
    chosen = os.environ.get("GISTBENCH_WORKSPACE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("gistbench", False)


def may_delete() -> bool:
    """Whether the pages offer to delete. The host of a shared server can turn that off."""
    return os.environ.get("GISTBENCH_NO_DELETE", "") in ("", "0")


class Workspace:
    """Saves everything as it is made. Threads may share one, and processes may share a folder."""

    def __init__(self, folder: FilePath) -> None:
        self.folder = Path(folder).resolve()
        _make_folder(self.folder / "files")
        self.database = Database(self.folder / "workspace.sqlite")
        self.jobs = Jobs()

    def transaction(self) -> AbstractContextManager[None]:
        """Read, check and write as one step. Keep it short: everyone else waits."""
        return self.database.transaction()

    def add(
        self,
        kind: Kind,
        name: str,
        *,
        parent: Item | None = None,
        details: Mapping[str, Any] | None = None,
        files: Mapping[str, bytes] | None = None,
    ) -> Item:
        """The files are written before the item is listed, so a crash leaves no half of one."""
        parent_id = parent.id if parent else None
        # The letter keeps the id from reading as a number in a URL or a spreadsheet.
        item = Item(self, kind[0] + secrets.token_hex(6), kind, name, parent_id, now(), {})
        _make_folder(item.folder)
        try:
            for filename, content in (files or {}).items():
                item.write(filename, content)
            with self.transaction():
                if parent:
                    self.get(parent.id)  # says so if another tab has deleted it
                self.database.execute(
                    "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, 0)",
                    *(item.id, kind, self.free_name(kind, name, parent_id), parent_id),
                    *(item.created, json.dumps(dict(details or {}))),
                )
        except BaseException:
            shutil.rmtree(item.folder, ignore_errors=True)
            raise
        return self.get(item.id)

    def items(self, kind: Kind, parent: Item | str | None = None) -> list[Item]:
        """Newest first. With a corpus as `parent`, only its runs."""
        parent_id = parent.id if isinstance(parent, Item) else parent
        rows = self.database.execute(
            f"{_SELECT_ITEMS} WHERE kind = ?1 AND (?2 IS NULL OR parent = ?2) ORDER BY rowid DESC",
            *(kind, parent_id),
        )
        return [self._item(*row) for row in rows]

    def find(self, item_id: str | None) -> Item | None:
        rows = self.database.execute(f"{_SELECT_ITEMS} WHERE id = ?", item_id)
        return self._item(*rows[0]) if rows else None

    def get(self, item_id: str | None) -> Item:
        if (item := self.find(item_id)) is None:
            raise InputError("That was deleted, perhaps in another tab. Choose another.")
        return item

    def free_name(self, kind: Kind, name: str, parent: str | None, besides: str = "") -> str:
        """`name` on one line, with a number after it if a neighbour has it already."""
        name = " ".join(name.split())[:LONGEST_NAME]
        if not name:
            raise InputError("A name cannot be empty. Type one.")
        taken = {item.name for item in self.items(kind, parent) if item.id != besides}
        if name not in taken:
            return name
        return next(free for number in count(2) if (free := f"{name} ({number})") not in taken)

    def delete(self, item: Item) -> None:
        with self.transaction():
            doomed = [item, *self.items("run", item)]
            self.database.execute("DELETE FROM items WHERE id = ?", item.id)
        for each in doomed:
            self.jobs.abandon(each.id)
            shutil.rmtree(each.folder, ignore_errors=True)

    def _item(self, *row: Any) -> Item:
        item_id, kind, name, parent, created, details = row
        return Item(self, item_id, kind, name, parent, created, json.loads(details))


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder} cannot be made: {error.strerror}. Choose a folder that you may write to "
            "with GISTBENCH_WORKSPACE."
        ) from error
