import io
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from core._files import replacing, write_file
from core._tables import in_natural_order, to_xlsx

ROOT = Path(__file__).resolve().parents[1]
posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX files and limits")


def run(program):
    return subprocess.run(
        [sys.executable, "-Bc", program], cwd=ROOT, capture_output=True, text=True
    )


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode_even_as_a_draft(mode, tmp_path):
    path = tmp_path / "model"
    path.write_bytes(b"old")
    path.chmod(mode)
    with replacing(path) as file:
        assert os.fstat(file.fileno()).st_mode & 0o777 == mode
        file.write(b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", mode)


def test_the_next_write_removes_a_killed_writers_draft_and_spares_a_living_ones(tmp_path):
    run(
        "import os; from core._files import replacing\n"
        f"with replacing({str(tmp_path / 'killed')!r}) as f: f.write(b'x'); f.flush(); os._exit(9)"
    )
    assert len(list(tmp_path.iterdir())) == 1
    with replacing(tmp_path / "slow") as file:
        file.write(b"begun")
        file.flush()
        write_file(tmp_path / "quick", b"done")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["quick", "slow"]


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, b"through")
        assert reader.read() == b"through"
    assert pipe.is_fifo()


def test_text_that_a_cell_cannot_hold_leaves_a_mark():
    frame = pd.DataFrame({"text": ["a\uffffb\x00", "a\x0bb", "\ud800", "x" * 40_000]}, dtype=object)
    sheet = openpyxl.load_workbook(io.BytesIO(to_xlsx({"Notes": frame}))).active
    *short, long = (cell.value for cell in sheet["A"][1:])
    assert short == ["a\ufffdb\ufffd", "a b", "\ufffd"]
    assert (len(long), long[-2:]) == (32_767, "x…")


@posix
@pytest.mark.parametrize("rows", [3, 5000])
def test_a_workbook_on_a_full_disk_is_one_message(rows):
    done = run(
        "import resource, pandas; from core import InputError; from core._tables import to_xlsx\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
        f"try: to_xlsx(dict.fromkeys('AB', pandas.DataFrame({{'n': range({rows})}})))\n"
        "except InputError as error: print(error)"
    )
    assert (done.stderr, "Free some space" in done.stdout) == ("", True)


def test_names_are_ordered_by_their_numbers_values_and_in_any_case():
    names = ["", "2", "4.9", "4.10", "4.10b", "10", "apple", "Éclair", "Fig 2", "fig 10", "x²"]
    assert in_natural_order(reversed(names)) == names
