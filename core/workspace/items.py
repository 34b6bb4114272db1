"""A workspace as one user sees it, and its items: corpora, runs, documents and title models."""

import copy
import hashlib
import json
import secrets
import shutil
from collections.abc import Hashable, Mapping, MutableMapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from core._errors import InputError
from core._files import FilePath, write_file
from core.workspace.access import EVERYONE, Access, User
from core.workspace.job_list import Task
from core.workspace.jobs import Job, Work
from core.workspace.records import KeyedValues, Record, Records, now
from core.workspace.store import Kind, Store, dump_levels, make_folder

LONGEST_NAME = 120
SOURCE = "source"  # the file that a corpus or a document was read from, byte for byte
MODEL = "model"  # the model of a run or a title model, as `save` writes it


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
        return other.id == self.id and other.workspace.store is self.workspace.store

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
            self._set(shared=dump_levels(levels), shares_corpus=shares_corpus)

    def delete(self) -> None:
        """Move it to the bin, and a corpus with its runs."""
        store = self.workspace.store
        with self.workspace.transaction():
            self._set(deleted=now())
            for each in store.owners_with_runs(self.id):
                store.jobs.abandon(each)

    def append(self, log: str, data: Any, author: str = "") -> Record:
        """With sign-in the author is the user, whatever is given."""
        return self._records.append(log, data, self.workspace.address or author)

    def records(self, log: str, *, after: int = 0) -> list[Record]:
        """Oldest first. `after` is the number of the last record that the caller has read."""
        return self._records.read(log, after)

    def values(self, name: str) -> MutableMapping[str, Any]:
        """A dictionary that saves each key on its own, so that two writers keep both their keys."""
        return KeyedValues(self._records, name)

    def revision(self) -> int:
        """How often its records and values have changed."""
        return int(self._records.execute("SELECT revision FROM items WHERE id = ?")[0][0])

    @property
    def folder(self) -> Path:
        return self.workspace.store.folder_of(self.id)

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
        store = self.workspace.store
        with self.workspace.transaction():
            self.check(Access.READ)
            if (job := self.job(name)) and job.running:
                return job
            listed = store.job_list.add(self.id, name, task, arguments, self.workspace.address)
            user = self.workspace.user  # whose signing out must not end the work
            lasting = self.workspace.seen_by(user._replace(token=None) if user else None)
            return store.job_list.start(listed, lasting.get(self.id))

    def job(self, name: Hashable) -> Job | None:
        return self.workspace.jobs.find(self.id, name)

    @property
    def _records(self) -> Records:
        return Records(self.workspace.database, self.id, self.check)

    @property
    def _personal_suffix(self) -> str:
        return "-of-" + hashlib.sha256(str(self.workspace.address).encode()).hexdigest()[:16]

    def _set(self, **columns: object) -> None:
        self.check(Access.MANAGE)
        for column, value in columns.items():
            self._records.execute(f"UPDATE items SET {column} = ?2 WHERE id = ?1", value)


class Workspace:
    """Saves everything as it is made. Threads may share one, and processes may share a folder."""

    def __init__(self, folder: FilePath) -> None:
        self.store = store = Store(folder)
        self.folder, self.database, self.jobs = store.folder, store.database, store.jobs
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
            *(kind, name, parent.id if parent else None, now(), details or {}, self.address),
            shared={} if self.user else {EVERYONE: Access.ANNOTATE},
            deleted=None,
            access=Access.MANAGE,
        )
        make_folder(item.folder)
        try:
            for filename, content in (files or {}).items():
                write_file(_path(item.folder, filename), content)
            with self.transaction():
                if parent:
                    self.get(parent.id)  # says so if another tab has deleted it
                self.database.execute(
                    "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?, NULL, 0)",
                    *(item.id, kind, self.free_name(item, name), item.parent, item.created),
                    *(json.dumps(dict(item.details)), item.owner, dump_levels(item.shared)),
                )
        except BaseException:
            shutil.rmtree(item.folder, ignore_errors=True)
            raise
        return self.get(item.id)

    def items(self, kind: Kind, parent: Item | str | None = None) -> list[Item]:
        """The user's own first, and newest first. With a corpus as `parent`, only its runs."""
        found = self._select(
            "item.kind = ?1 AND (?2 IS NULL OR item.parent = ?2) AND item.deleted IS NULL",
            *(kind, parent.id if isinstance(parent, Item) else parent),
        )
        return sorted(found, key=lambda item: not item.is_own)

    def find(self, item_id: str | None) -> Item | None:
        return next(iter(self._select("item.id = ? AND item.deleted IS NULL", item_id)), None)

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

    def _select(self, condition: str, *parameters: object) -> list[Item]:
        return [Item(self, *row) for row in self.store.rows(self.user, condition, *parameters)]


def _path(folder: Path, filename: str) -> Path:
    if Path(filename).name != filename:
        raise ValueError(f"{filename!r} is not a plain file name")
    return folder / filename
