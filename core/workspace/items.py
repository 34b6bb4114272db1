"""A workspace and its items: corpora, runs, documents and title models."""

import json
import secrets
import shutil
from collections.abc import Hashable, Iterator, Mapping, MutableMapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, Literal, NamedTuple

from core._errors import InputError
from core._files import FilePath, write_file
from core.workspace.jobs import Job, Work
from core.workspace.store import Store, make_folder

Kind = Literal["corpus", "run", "document", "title_model"]

LONGEST_NAME = 120
SOURCE = "source"  # the file that a corpus or a document was read from, byte for byte
MODEL = "model"  # the model of a run or a title model, as `save` writes it

_SELECT_ITEMS = "SELECT id, kind, name, parent, created, details FROM items"


class Record(NamedTuple):
    """One entry of a log. Numbers grow across the whole workspace, and are never used again."""

    number: int
    author: str
    time: str
    data: Any


@dataclass(frozen=True)
class Item:
    """`name` and `details` are as they were when the item was looked up. The methods are live."""

    workspace: "Workspace" = field(repr=False)
    id: str
    kind: Kind = field(compare=False)
    name: str = field(compare=False)
    parent: str | None = field(compare=False)
    created: str = field(compare=False)
    details: Mapping[str, Any] = field(compare=False, repr=False)

    def rename(self, name: str) -> None:
        with self.workspace.transaction():
            free = self.workspace.free_name(self.kind, name, self.parent, besides=self.id)
            self._execute("UPDATE items SET name = ?2 WHERE id = ?1", free)

    def update(self, **details: Any) -> None:
        """Set these details and leave the others."""
        with self.workspace.transaction():
            merged = {**self.workspace.get(self.id).details, **details}
            self._execute("UPDATE items SET details = ?2 WHERE id = ?1", json.dumps(merged))

    def delete(self) -> None:
        """Delete it with its files and records, and a corpus with its runs."""
        self.workspace.delete(self)

    def append(self, log: str, data: Any, author: str = "") -> Record:
        time, stored = now(), json.dumps(data)
        with self._revising():
            [(number,)] = self._execute(
                "INSERT INTO records (item, log, author, time, data) VALUES (?, ?, ?, ?, ?) "
                "RETURNING number",
                *(log, author, time, stored),
            )
        return Record(number, author, time, json.loads(stored))

    def records(self, log: str, *, after: int = 0) -> list[Record]:
        """Oldest first. `after` is the number of the last record that the caller has read."""
        rows = self._execute(
            "SELECT number, author, time, data FROM records WHERE item = ? AND log = ? "
            "AND number > ? ORDER BY number",
            *(log, after),
        )
        return [Record(number, who, time, json.loads(data)) for number, who, time, data in rows]

    def values(self, name: str) -> MutableMapping[str, Any]:
        """A dictionary that saves each key on its own, so that two writers keep both their keys."""
        return _KeyedValues(self, name)

    def revision(self) -> int:
        """How often its records and values have changed."""
        rows = self._execute("SELECT revision FROM items WHERE id = ?")
        return int(rows[0][0]) if rows else 0

    @property
    def folder(self) -> Path:
        return self.workspace.folder / "files" / self.id

    def write(self, filename: str, content: bytes) -> None:
        write_file(self._path(filename), content)

    def read(self, filename: str) -> bytes | None:
        try:
            return self._path(filename).read_bytes()
        except FileNotFoundError:
            return None

    def require(self, filename: str) -> bytes:
        """A file that the item cannot do without."""
        if (content := self.read(filename)) is None:
            raise InputError(
                f"“{self.name}” has lost its file {filename}. Restore the workspace from a copy, "
                f"or delete “{self.name}” on the Workspace page."
            )
        return content

    def start(self, name: Hashable, work: Work) -> Job:
        """Start the named job, unless it is running already."""
        return self.workspace.jobs.start(self.id, name, work)

    def job(self, name: Hashable) -> Job | None:
        return self.workspace.jobs.find(self.id, name)

    def _path(self, filename: str) -> Path:
        if Path(filename).name != filename:
            raise ValueError(f"{filename!r} is not a plain file name")
        return self.folder / filename

    def _execute(self, statement: str, *parameters: object) -> list[Any]:
        """Run a statement whose first parameter is this item's id."""
        return self.workspace.database.execute(statement, self.id, *parameters)

    @contextmanager
    def _revising(self) -> Iterator[None]:
        with self.workspace.transaction():
            self.workspace.get(self.id)  # says so if another tab has deleted it
            self._execute("UPDATE items SET revision = revision + 1 WHERE id = ?")
            yield


class Workspace:
    """Saves everything as it is made. Threads may share one, and processes may share a folder."""

    def __init__(self, folder: FilePath) -> None:
        store = Store(folder)
        self.folder, self.database, self.jobs = store.folder, store.database, store.jobs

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
        make_folder(item.folder)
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
            deleted = [item, *self.items("run", item)]
            self.database.execute("DELETE FROM items WHERE id = ?", item.id)
        for each in deleted:
            self.jobs.abandon(each.id)
            shutil.rmtree(each.folder, ignore_errors=True)

    def _item(self, *row: Any) -> Item:
        item_id, kind, name, parent, created, details = row
        return Item(self, item_id, kind, name, parent, created, json.loads(details))


class _KeyedValues(MutableMapping[str, Any]):
    def __init__(self, item: Item, name: str) -> None:
        self._item = item
        self._name = name

    def __getitem__(self, key: str) -> Any:
        rows = self._item._execute(
            "SELECT value FROM keyed_values WHERE item = ? AND name = ? AND key = ?",
            *(self._name, key),
        )
        if not rows:
            raise KeyError(key)
        return json.loads(rows[0][0])

    def __setitem__(self, key: str, value: Any) -> None:
        with self._item._revising():
            self._item._execute(
                "INSERT INTO keyed_values VALUES (?, ?, ?, ?) "
                "ON CONFLICT (item, name, key) DO UPDATE SET value = excluded.value",
                *(self._name, key, json.dumps(value)),
            )

    def __delitem__(self, key: str) -> None:
        with self._item._revising():
            if not self._item._execute(
                "DELETE FROM keyed_values WHERE item = ? AND name = ? AND key = ? RETURNING key",
                *(self._name, key),
            ):
                raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        rows = self._item._execute(
            "SELECT key FROM keyed_values WHERE item = ? AND name = ? ORDER BY rowid", self._name
        )
        return (key for (key,) in rows)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
