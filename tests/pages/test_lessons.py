"""The Python under each page's "How this works" runs as it is printed."""

import ast
from inspect import cleandoc

import pytest

from core._files import WORKBENCH

LESSONS = {
    script.stem: cleandoc(ast.literal_eval(call.args[1]))
    for script in sorted((WORKBENCH / "pages").rglob("*.py"))
    for call in ast.walk(ast.parse(script.read_text(encoding="utf-8")))
    if isinstance(call, ast.Call) and ast.unparse(call.func) == "how_it_works"
}


def test_each_teaching_page_has_a_lesson():
    assert {"corpus", "train", "clusters", "thresholds", "generate", "train_titles"} <= set(LESSONS)


@pytest.mark.parametrize("page", LESSONS)
def test_a_lesson_runs(page, tmp_path, monkeypatch, remember_fits):
    monkeypatch.chdir(tmp_path)
    exec(compile(LESSONS[page], f"the lesson of {page}", "exec"), {})
