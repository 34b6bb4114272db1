from functools import partial

import pytest

from core import InputError, samples
from core._progress import silent
from core.toc import Node
from core.toc._segmentation.editing import merge_with_previous
from core.workspace import Workspace
from core.workspace.documents import add_document
from core.workspace.outlines import Outline


@pytest.fixture
def item(tmp_path):
    sections = (
        Node(name, f"{name} grow here. They are green.") for name in ("Oaks", "Elms", "Firs")
    )
    return add_document(Workspace(tmp_path), Node("Trees", children=tuple(sections)), "trees.md")


def merge_second(outline):
    outline.reshape(partial(merge_with_previous, path=(1,)), "merging")


def test_pins_and_headings_follow_their_sections_and_survive_a_restart(item):
    Outline.of(item).pin({(1,): "Gone", (2,): " My\n firs "}, "titles")
    merge_second(Outline.of(item))

    again = Outline.of(Workspace(item.workspace.folder).get(item.id))
    assert [section.title for section in again.tree.children] == ["Oaks", "Firs"]
    assert (again.pins, again.last_edit) == ({(1,): "My firs"}, "merging")

    again.undo()
    assert Outline.of(item).pins == {(1,): "Gone", (2,): "My firs"}
    assert len(Outline.of(item).tree.children) == 3


def test_restoring_keeps_a_pin_whose_section_starts_where_it_did(item):
    merge_second(Outline.of(item))
    Outline.of(item).pin({(1,): "My firs"}, "title")
    Outline.of(item).restore()
    assert (Outline.of(item).shape, Outline.of(item).pins) == (None, {(2,): "My firs"})


def test_two_tabs_keep_both_their_pins_and_a_stale_edit_is_refused(item):
    one, other = Outline.of(item), Outline.of(item)
    one.pin({(0,): "One's"}, "title")
    other.pin({(2,): "The other's"}, "title")
    with pytest.raises(InputError, match="another tab"):
        merge_second(one)

    stale = Outline.of(item)
    merge_second(stale)
    with pytest.raises(InputError, match="another tab"):
        stale.pin({(1,): "Elms?"}, "title")
    assert Outline.of(item).pins == {(0,): "One's", (1,): "The other's"}


def test_the_first_sections_of_a_lecture_are_kept_and_are_no_edit(item):
    lecture = add_document(item.workspace, samples.lecture(), "lecture.vtt")
    Outline.of(lecture).divide(5, 1, silent)
    first = Outline.of(lecture)
    assert (len(first.tree.children), first.last_edit) == (5, None)

    first.pin({(0,): "Welcome"}, "title")
    Outline.of(lecture).divide(2, 1, silent)
    assert (len(Outline.of(lecture).tree.children), Outline.of(lecture).pins) == (
        2,
        {(0,): "Welcome"},
    )
