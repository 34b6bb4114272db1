"""The workspace's SQLite file: its tables, its format version and its transactions."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from core._errors import InputError, check_version

_SECONDS_TO_WAIT_FOR_A_WRITER = 30
_VERSION_1 = (
    """CREATE TABLE items (
        id TEXT PRIMARY KEY,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        parent TEXT REFERENCES items ON DELETE CASCADE,
        created TEXT NOT NULL,
        details TEXT NOT NULL,
        revision INTEGER NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE records (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        item TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
        log TEXT NOT NULL,
        author TEXT NOT NULL,
        time TEXT NOT NULL,
        data TEXT NOT NULL
    )""",
    "CREATE INDEX records_of_log ON records (item, log)",
    """CREATE TABLE keyed_values (
        item TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
        name TEXT NOT NULL,
        key TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (item, name, key)
    )""",
)
_VERSION_2 = (
    "ALTER TABLE items ADD owner TEXT",
    # Version 1 had no owners, and whoever reached the server could annotate anything.
    """ALTER TABLE items ADD shared TEXT NOT NULL DEFAULT '{"*": "annotate"}'""",
    "ALTER TABLE items ADD deleted TEXT",
    """CREATE TABLE jobs (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        item TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
        name TEXT NOT NULL,
        task TEXT NOT NULL,
        arguments TEXT NOT NULL,
        person TEXT,
        server TEXT NOT NULL,
        starts INTEGER NOT NULL DEFAULT 0
    )""",
)
_VERSION_3 = (
    """CREATE TABLE sign_ins (
        token TEXT PRIMARY KEY,
        issuer TEXT NOT NULL,
        subject TEXT NOT NULL,
        address TEXT NOT NULL,
        name TEXT NOT NULL,
        ended INTEGER NOT NULL
    )""",
    "CREATE INDEX sign_ins_of_address ON sign_ins (address)",
    "CREATE INDEX sign_ins_of_name ON sign_ins (name)",
    "CREATE INDEX runs_of_corpus ON items (parent)",
    "ALTER TABLE items ADD shares_corpus INTEGER NOT NULL DEFAULT 0",
    # Version 2 copied a run's readers to its corpus, where they outlasted the run's sharing.
    """UPDATE items AS run SET shares_corpus = 1 WHERE deleted IS NULL AND EXISTS (
        SELECT 1 FROM items AS corpus WHERE corpus.id = run.parent AND corpus.owner = run.owner
        AND NOT EXISTS (
            SELECT key FROM json_each(run.shared) EXCEPT SELECT key FROM json_each(corpus.shared)
        )
    )""",
    """UPDATE items AS corpus SET shared = (
        SELECT json_group_object(key, value) FROM json_each(corpus.shared)
        WHERE value != 'read' OR key NOT IN (
            SELECT reader.key FROM items AS run, json_each(run.shared) AS reader
            WHERE run.parent = corpus.id AND run.shares_corpus
        )
    ) WHERE kind = 'corpus'""",
    # In links saved under version 2, a filter goes by its corpus's name, which may change.
    "UPDATE items SET details = json_set(details, '$.linked_as', name) WHERE kind = 'corpus'",
)
_MIGRATIONS = (_VERSION_1, _VERSION_2, _VERSION_3)

FORMAT_VERSION = len(_MIGRATIONS)


class Database:
    """One connection for all threads. SQLite's own lock keeps other processes in step."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        with self._explaining_failure():
            self._connection = sqlite3.connect(
                path, _SECONDS_TO_WAIT_FOR_A_WRITER, isolation_level=None, check_same_thread=False
            )
        weakref.finalize(self, self._connection.close)
        self.execute("PRAGMA foreign_keys = ON")
        with self.transaction():
            [(version,)] = self.execute("PRAGMA user_version")
            check_version(path, version, FORMAT_VERSION)
            for reached, statements in enumerate(_MIGRATIONS[version:], version + 1):
                for statement in (*statements, f"PRAGMA user_version = {reached}"):
                    self.execute(statement)

    def execute(self, statement: str, *parameters: object) -> list[Any]:
        with self._lock, self._explaining_failure():
            return self._connection.execute(statement, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with no other writer in between. An inner one joins the outer."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self.execute("BEGIN IMMEDIATE")
            try:
                yield
                self.execute("COMMIT")
            finally:
                self._connection.rollback()

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.OperationalError as error:
            raise InputError(
                f"{self._path} cannot be used: {error}. Check that the disk has room and that "
                "you may write to it, or choose another folder with GISTBENCH_WORKSPACE."
            ) from error
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self._path} is damaged: {error}. Restore the folder from a copy, or choose "
                "another with GISTBENCH_WORKSPACE."
            ) from error
