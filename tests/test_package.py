"""The package as a whole: its two names, its lazy loading, its class names, its requirements."""

import ast
import re
import subprocess
import sys
from collections import Counter
from importlib import import_module, metadata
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


def test_no_two_classes_of_core_share_a_name():
    names = Counter(
        node.name
        for path in (ROOT / "core").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ClassDef)
    )
    repeated = {name: count for name, count in names.items() if count > 1}
    assert repeated == {"Evaluation": 2}  # `reviews.Evaluation` and `toc.Evaluation` are public


def package_names(requirements):
    return {re.match(r"[\w.-]+", line)[0].lower().replace("_", "-") for line in requirements}


def test_the_requirements_are_what_is_imported():
    modules = set()
    for path in [*ROOT.glob("core/**/*.py"), *ROOT.glob("pages/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module.partition(".")[0])
    providers = metadata.packages_distributions()
    outside = modules - sys.stdlib_module_names - {"core", "pages"}
    imported = package_names(name for module in outside for name in providers[module])
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    listed = package_names(line for line in lines if not line.startswith("#"))

    assert imported <= listed
    assert listed - imported == {"cryptography", "ml-dtypes", "pytest", "socksio"}
