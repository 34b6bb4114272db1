"""What all the users of a workspace share: its folder, its table of items and its jobs."""

import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import platformdirs

from core._errors import InputError
from core._files import FilePath
from core.workspace.access import Access, User, access_of
from core.workspace.accounts import Accounts
from core.workspace.database import Database
from core.workspace.job_list import JobList
from core.workspace.jobs import Jobs

Kind = Literal["corpus", "run", "document", "title_model"]

_SELECT = """
    SELECT item.id, item.kind, item.name, item.parent, item.created, item.details, item.owner,
        item.shared, item.deleted, corpus.id, corpus.owner, corpus.shared, corpus.deleted
    FROM items AS item LEFT JOIN items AS corpus ON corpus.id = item.parent
"""
_READERS_OF_RUNS = """
    SELECT DISTINCT reader.key FROM items AS run, json_each(run.shared) AS reader
    WHERE run.parent = ? AND run.shares_corpus AND run.deleted IS NULL
"""


def default_folder() -> Path:
    chosen = os.environ.get("GISTBENCH_WORKSPACE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("gistbench", False)


class Row(NamedTuple):
    """An item as it is listed, with what one user may do with it."""

    id: str
    kind: Kind
    name: str
    parent: str | None
    created: str
    details: Mapping[str, Any]
    owner: str | None
    shared: Mapping[str, Access]
    deleted: str | None
    access: Access


class Store:
    def __init__(self, folder: FilePath) -> None:
        self.folder = Path(folder).resolve()
        make_folder(self.folder / "files")
        self.database = Database(self.folder / "workspace.sqlite")
        self.accounts = Accounts(self.database)
        self.jobs = Jobs()
        self.job_list = JobList(self.database, self.jobs, self.folder / "servers")

    def rows(self, user: User | None, condition: str, *parameters: object) -> list[Row]:
        """Newest first, and only what `user` may read. A run is out of reach if its corpus is."""
        self.accounts.check(user)
        rows = []
        query = f"{_SELECT} WHERE {condition} ORDER BY item.rowid DESC"
        for columns in self.database.execute(query, *parameters):
            *head, details, owner, shared, deleted = columns[:-4]
            corpus, corpus_owner, corpus_shared, in_bin = columns[-4:]
            if in_bin or (corpus and not self._access(user, corpus, corpus_owner, corpus_shared)):
                continue
            if access := self._access(user, head[0], owner, shared):
                levels = _levels(shared)
                rows.append(Row._make((*head, json.loads(details), owner, levels, deleted, access)))
        return rows

    def readers_through_runs(self, corpus: str) -> list[str]:
        """A run cannot be opened without its reviews, so they may be read while it is shared."""
        return [person for (person,) in self.database.execute(_READERS_OF_RUNS, corpus)]

    def _access(self, user: User | None, item: str, owner: str | None, shared: str) -> Access:
        return access_of(user, owner, _levels(shared)) or access_of(
            user, owner, dict.fromkeys(self.readers_through_runs(item), Access.READ)
        )

    def has_owners(self) -> bool:
        return bool(self.database.execute("SELECT 1 FROM items WHERE owner IS NOT NULL LIMIT 1"))

    def owners_with_runs(self, item: str) -> dict[str, str | None]:
        """The owner of the item and of each of its runs, by id, whoever may see them."""
        return dict(
            self.database.execute("SELECT id, owner FROM items WHERE ?1 IN (id, parent)", item)
        )

    def erase(self, item: str) -> None:
        with self.database.transaction():
            erased = self.owners_with_runs(item)
            self.database.execute("DELETE FROM items WHERE id = ?", item)
        for each in erased:
            shutil.rmtree(self.folder_of(each), ignore_errors=True)

    def folder_of(self, item: str) -> Path:
        return self.folder / "files" / item


def dump_levels(shared: Mapping[str, Access]) -> str:
    return json.dumps({person: level.name.lower() for person, level in shared.items() if level})


def _levels(stored: str) -> dict[str, Access]:
    return {person: Access[level.upper()] for person, level in json.loads(stored).items()}


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder} cannot be made: {error.strerror}. Choose a folder that you may write to "
            "with GISTBENCH_WORKSPACE."
        ) from error
