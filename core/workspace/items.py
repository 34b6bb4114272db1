"""A saved corpus, run, document or title model, with its files, records and jobs."""

import json
from collections.abc import Hashable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from core._errors import InputError
from core._files import write_file
from core.workspace.jobs import Job, Work

if TYPE_CHECKING:
    from core.workspace.store import Workspace

Kind = Literal["corpus", "run", "document", "title_model"]

LONGEST_NAME = 120
SOURCE = "source"  # the file that a corpus or a document was read from, byte for byte
MODEL = "model"  # the model of a run or a title model, as `save` writes it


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
