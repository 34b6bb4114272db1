import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError, _files
from core._archive import Archive, Format

MODEL = Archive("toy model", 1, {"name": "é"}, {"weights": np.arange(5.0)})


def opened(content, kind="toy model", newest=1):
    with Format(kind, (lambda old: old,) * (newest - 1)).open(content, "toy.model") as archive:
        return archive.data, archive.arrays["weights"].tolist()


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    path = tmp_path / "kept"
    path.write_bytes(b"old")

    def fill_the_disk():
        with _files.replacing(path) as file:
            file.write(b"half")
            raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match="No space left"):
        fill_the_disk()
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(("content", "message"), [(b"", "is empty"), (b"12345", "larger than")])
def test_empty_and_oversized_files_are_refused(content, message):
    with pytest.raises(InputError, match=f"notes.txt.* {message}"):
        _files.read_source(content, "notes.txt", largest=4)


def test_an_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(_files, "LARGEST_UNPACKED", 10)
    with pytest.raises(InputError, match="unpacks to more"):
        opened(MODEL.to_bytes())


def test_another_kind_or_a_newer_version_is_refused_by_name():
    with pytest.raises(InputError, match=r"toy\.model is a toy model"):
        opened(MODEL.to_bytes(), kind="title model")
    with pytest.raises(InputError, match=r"toy\.model has format version 2"):
        opened(replace(MODEL, version=2).to_bytes())


@given(st.integers(0, len(MODEL.to_bytes()) - 1), st.integers(0, 255))
def test_a_changed_byte_is_harmless_or_refused(place, byte):
    content = bytearray(MODEL.to_bytes())
    content[place] = byte
    try:
        outcome = opened(bytes(content))
    except InputError as error:
        outcome = str(error)[:9]
    assert outcome in (({"name": "é"}, [0, 1, 2, 3, 4]), "toy.model")


def test_a_pickled_array_is_not_loaded():
    content, array = io.BytesIO(MODEL.to_bytes()), io.BytesIO()
    np.save(array, np.array([{"any": "object"}]))
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr("extra.npy", array.getvalue())
    with pytest.raises(InputError, match="damaged"):
        opened(content.getvalue())


def test_an_old_file_goes_through_each_later_migration():
    def adding(step):
        return lambda old: replace(old, data={"steps": [*old.data["steps"], step]})

    migrations = (adding("to 2"), adding("to 3"))
    for known, expected in enumerate([["to 2", "to 3"], ["to 3"], []]):
        saved = Format("toy model", migrations[:known]).pack({"steps": []})
        with Format("toy model", migrations).open(saved) as archive:
            assert (archive.version, archive.data["steps"]) == (3, expected)
