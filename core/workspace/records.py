"""What people add to an item: logs that only grow, and values under keys."""

import json
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple

from core.workspace.access import Access
from core.workspace.database import Database


class Record(NamedTuple):
    """One entry of a log. Numbers grow across the whole workspace, and are never used again."""

    number: int
    author: str
    time: str
    data: Any


class Records:
    """Those of one item. `check` raises unless the user has the access that it is given."""

    def __init__(self, database: Database, item: str, check: Callable[[Access], object]) -> None:
        self._database = database
        self._item = item
        self._check = check

    def append(self, log: str, data: Any, author: str) -> Record:
        time, stored = now(), json.dumps(data)
        with self.revising():
            [(number,)] = self.execute(
                "INSERT INTO records (item, log, author, time, data) VALUES (?, ?, ?, ?, ?) "
                "RETURNING number",
                *(log, author, time, stored),
            )
        return Record(number, author, time, json.loads(stored))

    def read(self, log: str, after: int) -> list[Record]:
        rows = self.execute(
            "SELECT number, author, time, data FROM records WHERE item = ? AND log = ? "
            "AND number > ? ORDER BY number",
            *(log, after),
        )
        return [Record(number, who, time, json.loads(data)) for number, who, time, data in rows]

    def execute(self, statement: str, *parameters: object) -> list[Any]:
        """Run a statement whose first parameter is the item's id."""
        self._check(Access.READ)
        return self._database.execute(statement, self._item, *parameters)

    @contextmanager
    def revising(self) -> Iterator[None]:
        with self._database.transaction():
            self._check(Access.ANNOTATE)
            self.execute("UPDATE items SET revision = revision + 1 WHERE id = ?")
            yield


class KeyedValues(MutableMapping[str, Any]):
    def __init__(self, records: Records, name: str) -> None:
        self._records = records
        self._name = name

    def __getitem__(self, key: str) -> Any:
        rows = self._records.execute(
            "SELECT value FROM keyed_values WHERE item = ? AND name = ? AND key = ?",
            *(self._name, key),
        )
        if not rows:
            raise KeyError(key)
        return json.loads(rows[0][0])

    def __setitem__(self, key: str, value: Any) -> None:
        with self._records.revising():
            self._records.execute(
                "INSERT INTO keyed_values VALUES (?, ?, ?, ?) "
                "ON CONFLICT (item, name, key) DO UPDATE SET value = excluded.value",
                *(self._name, key, json.dumps(value)),
            )

    def __delitem__(self, key: str) -> None:
        with self._records.revising():
            if not self._records.execute(
                "DELETE FROM keyed_values WHERE item = ? AND name = ? AND key = ? RETURNING key",
                *(self._name, key),
            ):
                raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        rows = self._records.execute(
            "SELECT key FROM keyed_values WHERE item = ? AND name = ? ORDER BY rowid", self._name
        )
        return (key for (key,) in rows)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
