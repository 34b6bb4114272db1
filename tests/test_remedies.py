import ast
import inspect
import re
from pathlib import Path

import pytest
import typer

from core import reviews, toc
from core._errors import FLAGS, Remedy, remedies_in, reword
from core.cli import app
from pages.common.messages import CONTROLS, with_controls

ROOT = Path(__file__).resolve().parents[1]


def strings_in(paths):
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


@pytest.mark.parametrize(
    ("remedy", "python", "flag", "page"),
    [
        (Remedy("encoding"), "encoding=...", "--encoding", "“Encoding” under “File layout”"),
        (Remedy("sheet", "all"), "sheet='all'", "--sheet all", "“Sheet” under “File layout”: all"),
        (Remedy("columns", key="text"), "columns={'text': ...}", "--column text=NAME", "“Columns”"),
    ],
)
def test_each_front_end_has_its_own_words(remedy, python, flag, page):
    message = f"Mend it {remedy}, please."
    assert message == f"Mend it ({python}), please."
    assert remedies_in(message) == (remedy,)
    assert reword(message, Remedy.as_flag) == f"Mend it ({flag}), please."
    assert with_controls(message) == f"Mend it ({page}), please."
    assert reword(message) == "Mend it, please."


def test_warnings_saved_with_flags_are_read_as_remedies():
    saved = "Hold λ (--coupling 0.9). Say (--date-order dmy or mdy), or (--column pros=NAME)."
    expected = (Remedy("coupling", 0.9), Remedy("date_order"), Remedy("columns", key="pros"))
    assert remedies_in(saved) == expected


def test_other_brackets_are_left_alone():
    message = "a.csv (size=3) has (--verbose), (sheet=1.2.3) and (sheet=two words)."
    assert reword(message) == message


def test_a_remedy_that_could_not_be_read_back_is_refused():
    with pytest.raises(ValueError, match="FLAGS"):
        Remedy("colour")


def test_every_flag_exists():
    groups = typer.main.get_command(app).commands.values()
    commands = [command for group in groups for command in group.commands.values()]
    flags = {flag for command in commands for option in command.params for flag in option.opts}
    assert set(FLAGS.values()) <= flags


def test_every_argument_exists():
    public = [getattr(package, name) for package in (reviews, toc) for name in package.__all__]
    functions = [*filter(inspect.isfunction, public), reviews.Settings]
    assert set(FLAGS) <= {name for each in functions for name in inspect.signature(each).parameters}


def test_every_control_exists():
    assert CONTROLS.keys() == FLAGS.keys()
    pages = [path for path in (ROOT / "pages").rglob("*.py") if path.name != "messages.py"]
    named = {label for control in CONTROLS.values() if control for label in control if label}
    assert named - set(strings_in(pages)) == set()


def test_the_library_names_no_flag():
    paths = set((ROOT / "core").rglob("*.py")) - set((ROOT / "core/cli").rglob("*.py"))
    paths = {path for path in paths if re.search("--[a-z]", path.read_text(encoding="utf-8"))}
    texts = strings_in(paths - {ROOT / "core/_errors.py"})
    assert [text for text in texts if re.search(r"(?<![^ (])--[a-z]{3}", text)] == []
