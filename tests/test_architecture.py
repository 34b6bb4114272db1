"""Data flows one way: see docs/architecture.md."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
FRONT_ENDS = ("core.workspace", "core.cli")


def imports_of(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((path.name, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("core", ("streamlit", "pages", "pickle", "joblib")),
        ("core/text", ("core.reviews", "core.toc", "core.charts", *FRONT_ENDS)),
        ("core/reviews", ("core.toc", "core.charts", *FRONT_ENDS)),
        ("core/toc", ("core.reviews", "core.charts", *FRONT_ENDS)),
        ("core/charts", FRONT_ENDS),
        ("pages", ("sklearn", "scipy", "numba", "nltk")),
    ],
)
def test_layers_import_only_what_lies_below_them(folder, forbidden):
    found = list(imports_of(folder))
    assert found
    assert [(file, name) for file, name in found if name.startswith(forbidden)] == []


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "core", "--help"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "pandas", "nltk", "numba", "streamlit"}
