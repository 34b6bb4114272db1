import nbformat
import pytest

from notebooks.store_outputs import FOLDER, fingerprint, run

MOST_BYTES = 250_000

every_notebook = pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem
)


def cells_with_results(notebook):
    return [cell.id for cell in notebook.cells if cell.get("outputs")]


@every_notebook
def test_its_stored_results_are_small_and_of_its_present_code(path):
    notebook = nbformat.read(path, as_version=4)
    assert notebook.metadata.get("outputs_of") == fingerprint(notebook), "run: make lessons"
    assert path.stat().st_size < MOST_BYTES
    assert "<script" not in path.read_text(encoding="utf-8"), "a code host would show nothing"


@every_notebook
def test_it_runs_offline_and_gives_a_result_wherever_one_is_stored(path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(FOLDER.parent))
    notebook = nbformat.read(path, as_version=4)
    stored = cells_with_results(notebook)
    run(notebook)
    assert cells_with_results(notebook) == stored != []
