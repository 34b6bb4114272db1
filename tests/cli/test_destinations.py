"""A command loses no file: not to its own output, to Ctrl-C, or to a full disk."""

import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from core import reviews, toc

ROOT = Path(__file__).resolve().parents[2]
BOOK, REVIEWS = ROOT / "sample_data/book.md", ROOT / "sample_data/restaurants.jsonl"
CHAPTER = "# Wheels\n\nA wheel has a rim, spokes and a hub.\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "book/part").mkdir(parents=True)
    for name in ("book/a.md", "book/part/b.md", "other.json"):
        (tmp_path / name).write_text(CHAPTER)
    (tmp_path / "link.md").symlink_to(tmp_path / "book/a.md")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "toc outline book --out book/a.md",
        "toc outline book --out link.md",
        "toc segment book --out book/part/../part/b.md",
        "toc generate book/a.md --model other.json --out other.json",
        "toc train book --out book/a.md",
        "reviews fit book/a.md --clustering other.json --out other.json",
        "reviews summarize other.json book/a.md --out other.json",
    ],
)
def test_no_input_is_overwritten(command, folder, gistbench):
    done = gistbench(*command.split())
    assert (done.code, "would be lost" in done.err) == (2, True)
    assert (folder / command.split()[-1]).read_text() == CHAPTER


def test_a_file_that_is_not_read_may_be_replaced_inside_the_folder(folder, gistbench):
    (folder / "book/SUMMARY.md").write_text("old")
    assert gistbench("toc", "outline", "book", "--out", "book/SUMMARY.md").code == 0
    assert "Wheels" in (folder / "book/SUMMARY.md").read_text()


@pytest.mark.parametrize(
    ("command", "load"),
    [
        (["reviews", "fit", REVIEWS, "--method", "dtm", "--sweeps", 5000], reviews.load),
        (["toc", "train", BOOK, "--method", "fd", "--iterations", 5000], toc.load),
    ],
    ids=["fit", "train"],
)
def test_an_interrupt_keeps_the_old_model_and_the_partial_one(
    command, load, folder, gistbench, monkeypatch
):
    sent = []

    def interrupt_once(task, done, total):
        if total and total >= 5000 and done and not sent:
            sent.append(task)
            signal.raise_signal(signal.SIGINT)

    module = "toc" if command[0] == "toc" else "review_models"
    bar = contextmanager(lambda: (yield interrupt_once))
    monkeypatch.setattr(f"core.cli.{module}.progress_bar", bar)
    for name in ("good.model", "good.partial.model"):
        (folder / name).write_text("older")
    (folder / "good.model").chmod(0o600)
    done = gistbench(*command, "--out", "good.model")
    assert done.code == 130
    assert "good.model stays as it was" in done.err
    assert (folder / "good.model").read_text() == (folder / "good.partial.model").read_text()
    assert load(partial := folder / "good.partial-2.model")
    assert partial.stat().st_mode == (folder / "good.model").stat().st_mode


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files, as POSIX can")
@pytest.mark.parametrize("options", [[], ["--json"], ["--format", "markdown"]])
def test_a_full_disk_under_standard_output_is_one_message(options, tmp_path):
    program = (
        "import resource, core.cli; resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)); "
        "core.cli.main()"
    )
    command = [sys.executable, "-Buc", program, "toc", "outline", BOOK, *options]
    with (tmp_path / "out").open("w") as out:
        done = subprocess.run(command, cwd=ROOT, stdout=out, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr == "Error: The output cannot be written: File too large. Free some space.\n"
