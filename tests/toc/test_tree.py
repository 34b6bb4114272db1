from pathlib import Path

import pytest

from core import InputError
from core.toc import Node
from core.toc._document.node_json import dump_node, load_node
from core.toc._document.tree import Anchor, excerpt, flattened

INNER = Node("Gauges", "one two", page=2, _anchors=(Anchor(0, 2), Anchor(4, 3)))
BOOK = Node("Book", "Opening.", (Node("Rain", "", (INNER,), page=1),), warnings=("Mind.",))


def test_titles_change_in_a_copy():
    renamed = BOOK.with_titles({(0, 0): "Dials"})
    assert [node.title for _, node in renamed.walk()] == ["Book", "Rain", "Dials"]
    assert BOOK.at((0, 0)).title == "Gauges"
    assert renamed.full_text() == "Opening.\n\none two"


def test_pages_survive_flattening_and_cutting():
    flat = flattened(BOOK, titles=True)
    assert flat.text == "Opening.\n\nRain\n\nGauges\n\none two"
    parts = [
        excerpt(flat, flat.text.index(word), len(flat.text)) for word in ("Rain", "one", "two")
    ]
    assert [part.page for part in parts] == [1, 2, 3]
    assert excerpt(parts[1], 4, 7) == parts[2]


def test_a_notebook_shows_titles_as_text():
    assert "&lt;b&gt;" in Node(children=(Node("<b>"),))._repr_html_()


def test_the_stored_form_loses_nothing():
    again = load_node(dump_node(BOOK), "a")
    assert (again, again.warnings, again.at((0, 0))._anchors) == (BOOK, ("Mind.",), INNER._anchors)


def test_version_1_opens_and_a_newer_one_is_refused():
    stored = Path(__file__).with_name("node-version-1.json").read_text(encoding="utf-8")
    lecture = load_node(stored, "a")
    assert lecture.title == "Science in the Kitchen"
    assert excerpt(lecture, lecture.text.index("So, um"), len(lecture.text)).time == 4.29
    with pytest.raises(InputError, match=r"version 4, .* Upgrade Gistbench"):
        load_node(stored.replace('"format_version": 1', '"format_version": 4'), "a")
