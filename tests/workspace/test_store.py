import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from core import InputError
from core._files import WORKBENCH
from core.workspace import Workspace, default_folder
from core.workspace.database import FORMAT_VERSION


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


def test_everything_is_there_when_the_folder_is_opened_again(workspace):
    corpus = workspace.add("corpus", "Robert'); DROP TABLE items;--", files={"source": b"text"})
    corpus.append("edits", {"move": "$12 soup"}, author="Ann")
    corpus.append("labels", [1, 2])
    corpus.set_value("thresholds", "c1", 0.4)
    corpus.update(reviews=3)

    [again] = Workspace(workspace.folder).items("corpus")

    assert (again.name, again.details) == ("Robert'); DROP TABLE items;--", {"reviews": 3})
    assert again.read("source") == b"text"
    assert [(r.author, r.data) for r in again.records("edits")] == [("Ann", {"move": "$12 soup"})]
    assert [again.value("thresholds", key) for key in ("c1", "c2")] == [0.4, None]
    assert again.records("edits", after=again.records("edits")[0].number) == []
    assert again.revision() == 3


def test_two_writers_lose_nothing(workspace):
    run = workspace.add("run", "run")
    run.set_value("counts", "shared", 0)

    def write(author):
        # A connection of its own, as a second server would have.
        mine = Workspace(workspace.folder).get(run.id)
        for step in range(20):
            mine.append("edits", step, author)
            with mine.workspace.transaction():
                mine.set_value("counts", "shared", mine.value("counts", "shared") + 1)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, ["Ann", "Bo"]))

    assert run.value("counts", "shared") == 40
    for author in ("Ann", "Bo"):
        assert [r.data for r in run.records("edits") if r.author == author] == list(range(20))


def test_a_killed_process_keeps_what_it_saved_and_nothing_half_done(workspace):
    run = workspace.add("run", "run")
    script = (
        "import os, sys\n"
        "from core.workspace import Workspace\n"
        "[run] = Workspace(sys.argv[1]).items('run')\n"
        "run.append('edits', 'saved')\n"
        "with run.workspace.transaction():\n"
        "    run.append('edits', 'half done')\n"
        "    os._exit(9)\n"
    )
    ended = subprocess.run([sys.executable, "-c", script, workspace.folder], cwd=WORKBENCH)
    assert ended.returncode == 9
    assert [record.data for record in run.records("edits")] == ["saved"]


def test_a_failed_transaction_changes_nothing(workspace):
    run = workspace.add("run", "run")

    def write_two():
        with workspace.transaction():
            run.append("edits", 1)
            run.append("edits", object())

    with pytest.raises(TypeError):
        write_two()
    assert (run.records("edits"), run.revision()) == ([], 0)


def test_names_stay_distinct_and_cannot_be_empty(workspace):
    first, second = (workspace.add("corpus", " phones\n") for _ in range(2))
    assert (first.name, second.name) == ("phones", "phones (2)")
    first.rename("phones")
    second.rename("cameras")
    assert [item.name for item in workspace.items("corpus")] == ["cameras", "phones"]
    with pytest.raises(InputError, match="cannot be empty"):
        first.rename("  ")


def test_a_newer_format_is_refused_and_left_alone(workspace):
    path = workspace.folder / "workspace.sqlite"
    connection = sqlite3.connect(path)
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    connection.close()
    before = path.read_bytes()
    with pytest.raises(InputError, match="Upgrade Gistbench"):
        Workspace(workspace.folder)
    assert path.read_bytes() == before


def test_damage_is_explained(workspace, tmp_path):
    item = workspace.add("corpus", "phones")
    with pytest.raises(InputError, match="“phones” has lost its file corpus"):
        item.require("corpus")
    (tmp_path / "workspace.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="is damaged"):
        Workspace(tmp_path)
    with pytest.raises(InputError, match="cannot be made"):
        Workspace(tmp_path / "workspace.sqlite")


def test_the_host_chooses_the_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("GISTBENCH_WORKSPACE", str(tmp_path))
    assert default_folder() == tmp_path
    monkeypatch.delenv("GISTBENCH_WORKSPACE")
    assert default_folder().name == "gistbench"
