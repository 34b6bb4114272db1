"""A workspace as one user sees it, and its items: corpora, runs, documents and title models."""

import copy
import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Hashable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, Literal, NamedTuple

import platformdirs

from core._errors import InputError
from core._files import FilePath, write_file
from core.workspace.access import EVERYONE, Access, Accounts, User, access_of
from core.workspace.database import Database
from core.workspace.jobs import Job, JobList, Jobs, Task, Work

LONGEST_NAME = 120
SOURCE = "source"  # the file that a corpus or a document was read from, byte for byte
MODEL = "model"  # the model of a run or a title model, as `save` writes it

Kind = Literal["corpus", "run", "document", "title_model"]

_SELECT = """
    SELECT item.id, item.kind, item.name, item.parent, item.created, item.details, item.owner,
        item.shared, item.deleted, corpus.owner, corpus.shared, corpus.deleted
    FROM items AS item LEFT JOIN items AS corpus ON corpus.id = item.parent
"""
_READERS_OF_RUNS = """
    SELECT DISTINCT reader.key FROM items AS run, json_each(run.shared) AS reader
    WHERE run.parent = ? AND run.shares_corpus AND run.deleted IS NULL
"""


class LogEntry(NamedTuple):
    """One entry of a log. Numbers grow across the whole workspace, and are never used again."""

    number: int
    author: str
    time: str
    data: Any


@dataclass(frozen=True, eq=False)
class Item:
    """The fields are as they were when it was looked up. The methods are live, and check access.

    It acts for the user who looked it up, yet equals the same item as any other user sees it. So a
    cache may share what was read from an item, but must not hand the item itself to another user.
    """

    workspace: "Workspace" = field(repr=False)
    id: str
    kind: Kind
    name: str
    parent: str | None
    created: str
    details: Mapping[str, Any] = field(repr=False)
    owner: str | None
    shared: Mapping[str, Access]
    deleted: str | None
    access: Access

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Item):
            return NotImplemented
        return other.id == self.id and other.workspace.database is self.workspace.database

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def is_own(self) -> bool:
        """What was made with no sign-in has no owner, and counts as the teachers' own."""
        user = self.workspace.user
        return user is None or self.owner == user.address or (user.teacher and not self.owner)

    def check(self, needed: Access) -> "Item":
        """The item as it is now, if the user has that access to it."""
        item = self.workspace.get(self.id)
        if item.access < needed:
            raise InputError(
                f"“{item.name}” is shared with you to {item.access.name.lower()}, which does not "
                f"allow this. Ask {item.owner or 'a teacher'}."
            )
        return item

    def rename(self, name: str) -> None:
        with self.workspace.transaction():
            self._set(name=self.workspace.free_name(self, name))

    def update(self, **details: Any) -> None:
        """Set these details and leave the others."""
        with self.workspace.transaction():
            self._set(details=json.dumps({**self.workspace.get(self.id).details, **details}))

    def share(self, levels: Mapping[str, Access]) -> None:
        """Say who else may read or annotate it, by address or as `EVERYONE`."""
        if any(level > Access.ANNOTATE for level in levels.values()):
            raise ValueError("an item is shared to read or to annotate")
        with self.workspace.transaction():
            corpus = self.workspace.find(self.parent)
            shares_corpus = corpus is not None and corpus.access == Access.MANAGE
            self._set(shared=_dump_levels(levels), shares_corpus=shares_corpus)

    def delete(self) -> None:
        """Move it to the bin, and a corpus with its runs."""
        with self.workspace.transaction():
            self._set(deleted=_now())
            for each in self.workspace.owners_with_runs(self.id):
                self.workspace.jobs.abandon(each)

    def append(self, log: str, data: Any, author: str = "") -> LogEntry:
        """With sign-in the author is the user, whatever is given."""
        author, time, stored = self.workspace.address or author, _now(), json.dumps(data)
        with self._revising():
            [(number,)] = self._execute(
                "INSERT INTO records (item, log, author, time, data) VALUES (?, ?, ?, ?, ?) "
                "RETURNING number",
                *(log, author, time, stored),
            )
        return LogEntry(number, author, time, json.loads(stored))

    def records(self, log: str, *, after: int = 0) -> list[LogEntry]:
        """Oldest first. `after` is the number of the last record that the caller has read."""
        rows = self._execute(
            "SELECT number, author, time, data FROM records WHERE item = ? AND log = ? "
            "AND number > ? ORDER BY number",
            *(log, after),
        )
        return [LogEntry(number, who, time, json.loads(data)) for number, who, time, data in rows]

    def value(self, name: str, key: str) -> Any:
        """What `set_value` saved last, or None."""
        rows = self._execute(
            "SELECT value FROM keyed_values WHERE item = ? AND name = ? AND key = ?", name, key
        )
        return json.loads(rows[0][0]) if rows else None

    def set_value(self, name: str, key: str, value: Any) -> None:
        with self._revising():
            self._execute(
                "INSERT OR REPLACE INTO keyed_values VALUES (?, ?, ?, ?)",
                *(name, key, json.dumps(value)),
            )

    def revision(self) -> int:
        """How often its records and values have changed."""
        return int(self._execute("SELECT revision FROM items WHERE id = ?")[0][0])

    @property
    def folder(self) -> Path:
        return self.workspace.folder / "files" / self.id

    def personal(self, name: str) -> str:
        """A name for a file or job, which keeps a reader's results apart from the owner's."""
        return name if self.is_own else name + self._personal_suffix

    def write(self, filename: str, content: bytes) -> None:
        """An annotator may add a file, but not change one."""
        if filename.endswith(self._personal_suffix):
            self.check(Access.READ)
        elif self.check(Access.ANNOTATE).access < Access.MANAGE:
            is_changed = self.read(filename) not in (None, content)
            self.check(Access.MANAGE if is_changed else Access.ANNOTATE)
        write_file(_path(self.folder, filename), content)

    def read(self, filename: str) -> bytes | None:
        self.check(Access.READ)
        try:
            return _path(self.folder, filename).read_bytes()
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
        """Start work that a page needs now and can ask for again, unless it is running already."""
        self.check(Access.READ)
        return self.workspace.jobs.start(self.id, name, work)

    def submit(self, name: str, task: Task, /, **arguments: Any) -> Job:
        """Queue long work, unless it is running already. It starts again with the server."""
        with self.workspace.transaction():
            self.check(Access.READ)
            if (job := self.job(name)) and job.running:
                return job
            job_list, user = self.workspace.job_list, self.workspace.user
            listed = job_list.add(self.id, name, task, arguments, self.workspace.address)
            # Without the token, so that signing out does not end the work.
            lasting = self.workspace.seen_by(user._replace(token=None) if user else None)
            return job_list.start(listed, lasting.get(self.id))

    def job(self, name: Hashable) -> Job | None:
        return self.workspace.jobs.find(self.id, name)

    @property
    def _personal_suffix(self) -> str:
        return "-of-" + hashlib.sha256(str(self.workspace.address).encode()).hexdigest()[:16]

    def _set(self, **columns: object) -> None:
        self.check(Access.MANAGE)
        for column, value in columns.items():
            self._execute(f"UPDATE items SET {column} = ?2 WHERE id = ?1", value)

    def _execute(self, statement: str, *parameters: object) -> list[Any]:
        """Run a statement whose first parameter is the item's id."""
        self.check(Access.READ)
        return self.workspace.database.execute(statement, self.id, *parameters)

    @contextmanager
    def _revising(self) -> Iterator[None]:
        with self.workspace.transaction():
            self.check(Access.ANNOTATE)
            self._execute("UPDATE items SET revision = revision + 1 WHERE id = ?")
            yield


class Workspace:
    """Saves everything as it is made. Threads may share one, and processes may share a folder."""

    def __init__(self, folder: FilePath) -> None:
        self.folder = Path(folder).resolve()
        _make_folder(self.folder / "files")
        self.database = Database(self.folder / "workspace.sqlite")
        self.accounts = Accounts(self.database)
        self.jobs = Jobs()
        self.job_list = JobList(self.database, self.jobs, self.folder / "servers")
        self.user: User | None = None

    def seen_by(self, user: User | None) -> "Workspace":
        """The same workspace, holding only what `user` may read. With no user it holds all."""
        view = copy.copy(self)
        view.user = user
        return view

    @property
    def address(self) -> str | None:
        return self.user.address if self.user else None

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
        item = Item(
            self,
            kind[0] + secrets.token_hex(6),  # the letter keeps it from reading as a number
            *(kind, name, parent.id if parent else None, _now(), details or {}, self.address),
            shared={} if self.user else {EVERYONE: Access.ANNOTATE},
            deleted=None,
            access=Access.MANAGE,
        )
        _make_folder(item.folder)
        try:
            for filename, content in (files or {}).items():
                write_file(_path(item.folder, filename), content)
            with self.transaction():
                if parent:
                    self.get(parent.id)  # says so if another tab has deleted it
                self.database.execute(
                    "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?, NULL, 0)",
                    *(item.id, kind, self.free_name(item, name), item.parent, item.created),
                    *(json.dumps(dict(item.details)), item.owner, _dump_levels(item.shared)),
                )
        except BaseException:
            shutil.rmtree(item.folder, ignore_errors=True)
            raise
        return self.get(item.id)

    def items(self, kind: Kind, parent: Item | str | None = None) -> list[Item]:
        """The user's own first, and newest first. With a corpus as `parent`, only its runs."""
        found = self.select(
            "item.kind = ?1 AND (?2 IS NULL OR item.parent = ?2) AND item.deleted IS NULL",
            *(kind, parent.id if isinstance(parent, Item) else parent),
        )
        return sorted(found, key=lambda item: not item.is_own)

    def find(self, item_id: str | None) -> Item | None:
        return next(iter(self.select("item.id = ? AND item.deleted IS NULL", item_id)), None)

    def get(self, item_id: str | None) -> Item:
        if (item := self.find(item_id)) is None:
            cause = "or is not shared with you" if self.user else "perhaps in another tab"
            raise InputError(f"That was deleted, {cause}. Choose another.")
        return item

    def free_name(self, item: Item, name: str) -> str:
        """`name` on one line, with a number after it if the owner has used it already."""
        name = " ".join(name.split())[:LONGEST_NAME]
        if not name:
            raise InputError("A name cannot be empty. Type one.")
        others = self.items(item.kind, item.parent)
        taken = {other.name for other in others if other != item and other.owner == item.owner}
        if name not in taken:
            return name
        return next(free for number in count(2) if (free := f"{name} ({number})") not in taken)

    def has_owners(self) -> bool:
        return bool(self.database.execute("SELECT 1 FROM items WHERE owner IS NOT NULL LIMIT 1"))

    def owners_with_runs(self, item: str) -> dict[str, str | None]:
        """The owner of the item and of each of its runs, by id, whoever may see them."""
        return dict(
            self.database.execute("SELECT id, owner FROM items WHERE ?1 IN (id, parent)", item)
        )

    def readers_through_runs(self, corpus: str) -> list[str]:
        """A run cannot be opened without its reviews, so they may be read while it is shared."""
        return [person for (person,) in self.database.execute(_READERS_OF_RUNS, corpus)]

    def select(self, condition: str, *parameters: object) -> list[Item]:
        """Newest first, and only what the user may read. A run is out of reach if its corpus is."""
        self.accounts.check(self.user)
        items = []
        query = f"{_SELECT} WHERE {condition} ORDER BY item.rowid DESC"
        for row in self.database.execute(query, *parameters):
            item, kind, name, parent, created, details, owner, shared, deleted = row[:-3]
            corpus_owner, corpus_shared, corpus_deleted = row[-3:]
            if corpus_deleted or (parent and not self._access(parent, corpus_owner, corpus_shared)):
                continue
            if access := self._access(item, owner, shared):
                about = (item, kind, name, parent, created, json.loads(details))
                items.append(Item(self, *about, owner, _levels(shared), deleted, access))
        return items

    def _access(self, item: str, owner: str | None, shared: str) -> Access:
        return access_of(self.user, owner, _levels(shared)) or access_of(
            self.user, owner, dict.fromkeys(self.readers_through_runs(item), Access.READ)
        )


def default_folder() -> Path:
    chosen = os.environ.get("GISTBENCH_WORKSPACE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("gistbench", False)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _path(folder: Path, filename: str) -> Path:
    if Path(filename).name != filename:
        raise ValueError(f"{filename!r} is not a plain file name")
    return folder / filename


def _dump_levels(shared: Mapping[str, Access]) -> str:
    return json.dumps({person: level.name.lower() for person, level in shared.items() if level})


def _levels(stored: str) -> dict[str, Access]:
    return {person: Access[level.upper()] for person, level in json.loads(stored).items()}


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder} cannot be made: {error.strerror}. Choose a folder that you may write to "
            "with GISTBENCH_WORKSPACE."
        ) from error
