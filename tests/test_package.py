"""`gistbench` is `core` under the project's name, and neither loads more than it must."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import core

ROOT = Path(__file__).resolve().parents[1]


@pytest.mark.parametrize("name", ["charts", "reviews", "samples", "toc"])
def test_each_public_module_is_the_same_under_both_names(name):
    module = import_module(f"core.{name}")
    assert import_module(f"gistbench.{name}") is module
    assert getattr(import_module("gistbench"), name) is module


def test_the_top_level_names_are_the_same():
    package = import_module("gistbench")
    assert all(getattr(package, name) is getattr(core, name) for name in core.__all__)


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "gistbench", "--help"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "pandas", "nltk", "numba", "streamlit"}
