import csv
import io

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from core import reviews
from core._tables import to_csv
from core.text.formatting import escape_formula, escape_markdown


@given(st.text("ab1 .*_`#>-+=[]()!<&;$~|\\:", min_size=1).map(str.strip).filter(bool))
@example("![photo](http://example.com/a.png) $12 soup, $30 steak")
def test_escaped_markdown_shows_as_typed(text):
    opening, inline, _ = MarkdownIt().enable("strikethrough").parse(escape_markdown(text))
    assert opening.type == "paragraph_open"
    assert [(token.type, token.content) for token in inline.children] == [("text", text)]


@pytest.mark.parametrize("cell", ["=1+1", " @SUM(A1)", "+cmd", "-2+3", "＝1+1", "＠SUM(A1)"])
def test_a_formula_is_quoted(cell):
    assert escape_formula(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["+", "-", "2+2=4", ""])
def test_other_cells_are_left_alone(cell):
    assert escape_formula(cell) == cell


@given(st.text('a ;,\t\n"=＝@', max_size=8).map("{}1+1".format), st.sampled_from(",;\t"))
@example("nice;=1+1;really", ";")
def test_no_separator_makes_a_formula_of_an_export(text, separator):
    export = to_csv(pd.DataFrame({"id": ["a"], "text": [text]})).decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(export), delimiter=separator) for cell in row]
    assert not any(cell.lstrip().startswith(("=", "＝", "@")) for cell in cells)


def test_our_own_export_is_read_back_as_typed():
    texts = ["nice;=1+1;really", "＝ fine", "Faults:\n- slow\n- loud"]
    assert [r.text for r in reviews.read(to_csv(pd.DataFrame({"text": texts})))] == texts
