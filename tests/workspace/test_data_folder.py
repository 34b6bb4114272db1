import pytest

from core import InputError
from core.workspace.access import data_folder, list_data_files, read_data_file


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("data/a.csv", "data/sub/b.md", "data/.hidden", "data/.git/c", "outside.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "data/link.txt").symlink_to(tmp_path / "outside.txt")
    (tmp_path / "data/up").symlink_to(tmp_path)
    monkeypatch.setenv("GISTBENCH_DATA", str(tmp_path / "data"))
    return data_folder()


def test_only_the_folders_own_files_are_offered(folder):
    assert list_data_files(folder) == ["a.csv", "sub/b.md"]
    assert read_data_file(folder, "sub/b.md") == b"data/sub/b.md"


def test_nothing_else_can_be_read(folder):
    outside = str(folder.parent / "outside.txt")
    for name in ("../outside.txt", outside, "link.txt", "up/outside.txt", ".hidden", "sub", "no"):
        with pytest.raises(InputError, match="not a file of the data folder"):
            read_data_file(folder, name)


def test_there_is_no_folder_unless_the_host_names_one(monkeypatch):
    monkeypatch.delenv("GISTBENCH_DATA", raising=False)
    assert data_folder() is None
