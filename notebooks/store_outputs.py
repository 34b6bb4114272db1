"""Run the notebooks and store their results, in the forms that a code host can show."""

import base64
import hashlib
import io
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from PIL import Image

FOLDER = Path(__file__).resolve().parent

# A code host runs no JavaScript, so charts are stored as pictures.
_AS_PICTURES = "import altair; altair.renderers.enable('png')"
_COLOURS = 64


def run(notebook: Any, *startup: str) -> None:
    options = [f"--IPKernelApp.exec_lines={line}" for line in startup]
    client = NotebookClient(
        notebook,
        startup_timeout=180,
        record_timing=False,
        coalesce_streams=True,
        extra_arguments=options,
    )
    with tempfile.TemporaryDirectory() as elsewhere:
        client.execute(cwd=elsewhere)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = list(filter(_is_result, cell.outputs))


def fingerprint(notebook: Any) -> str:
    """Of the code, so that a test can tell when the stored results are of other code."""
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    return hashlib.sha256(repr(code).encode()).hexdigest()[:16]


def store_outputs(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    run(notebook, _AS_PICTURES)
    for cell in notebook.cells:
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if "image/png" in data:
                data["image/png"] = _with_fewer_colours(data["image/png"])
            if len(data) > 1:
                data.pop("text/plain", None)
    notebook.metadata.update(language_info={"name": "python"}, outputs_of=fingerprint(notebook))
    nbformat.write(notebook, path)


def _is_result(output: Any) -> bool:
    """Progress bars and logs depend on the computer."""
    is_bar = output.get("data", {}).get("text/html", "").startswith("<progress")
    return not is_bar and output.get("name") != "stderr"


def _with_fewer_colours(encoded: str) -> str:
    picture, smaller = Image.open(io.BytesIO(base64.b64decode(encoded))), io.BytesIO()
    picture.convert("RGB").quantize(_COLOURS, Image.Quantize.MAXCOVERAGE).save(
        smaller, "PNG", optimize=True
    )
    return base64.b64encode(smaller.getvalue()).decode()


if __name__ == "__main__":
    for chosen in [Path(name) for name in sys.argv[1:]] or sorted(FOLDER.glob("*.ipynb")):
        store_outputs(chosen)
