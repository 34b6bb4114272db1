import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from core.text.escaping import escape_formula, escape_markdown


@given(st.text("ab1 .*_`#>-+=[]()!<&;$~|\\:", min_size=1).map(str.strip).filter(bool))
@example("![photo](http://example.com/a.png) $12 soup, $30 steak")
def test_escaped_markdown_shows_as_typed(text):
    opening, inline, _ = MarkdownIt().enable("strikethrough").parse(escape_markdown(text))
    assert opening.type == "paragraph_open"
    assert [(token.type, token.content) for token in inline.children] == [("text", text)]


@pytest.mark.parametrize("cell", ["=1+1", " @SUM(A1)", "+cmd", "-2+3"])
def test_a_formula_is_quoted(cell):
    assert escape_formula(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["+", "-", "2+2=4", ""])
def test_other_cells_are_left_alone(cell):
    assert escape_formula(cell) == cell
