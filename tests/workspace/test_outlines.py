from contextlib import suppress
from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core import InputError, samples
from core._progress import silent
from core.toc import Node, merge_with_previous, split_section
from core.workspace import Workspace
from core.workspace.documents import add_document
from core.workspace.outlines import Outline, section_starts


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


def test_a_title_is_set_aside_until_a_section_starts_there_again(item):
    Outline.of(item).pin({(1,): "My elms", (2,): "My firs"}, "titles")
    merge_second(Outline.of(item))
    assert [each.title for each in Outline.of(item).aside] == ["My elms"]
    Outline.of(item).divide(1, 1, silent)
    assert {each.title for each in Outline.of(item).aside} == {"My elms", "My firs"}
    Outline.of(item).restore()
    assert (Outline.of(item).pins, Outline.of(item).aside) == (
        {(1,): "My elms", (2,): "My firs"},
        (),
    )


def test_starts_are_the_same_once_the_headings_are_text(item):
    document = Outline.of(item).tree
    lines = (Node(text=f"{node.title}\n\n{node.text}") for node in document.children)
    divided = Node(children=tuple(lines))
    assert section_starts(divided, document) == section_starts(document, document)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from("pppmsdru"), st.integers(0, 5), st.booleans())))
def test_no_written_title_is_lost_by_any_edits_from_two_tabs(item, steps):
    item = add_document(item.workspace, Outline.of(item).tree, "trees.md")
    tab, written = Outline.of(item), set()
    for number, (action, place, is_stale) in enumerate(steps[:12]):
        tab = tab if is_stale else Outline.of(item)
        path = (place % len(tab.tree.children),)
        with suppress(InputError):
            match action:
                case "p":
                    written.add(f"Title {number}")
                    tab.pin({path: f"Title {number}"}, "title")
                case "m" | "s":
                    change = merge_with_previous if action == "m" else split_section
                    tab.reshape(partial(change, path=path), "reshaping")
                case "d":
                    tab.divide(place + 1, 1, silent)
                case "r":
                    tab.restore()
                case "u":
                    tab.undo()
    assert written <= set(Outline.of(item).written_titles())


def test_two_tabs_keep_both_their_pins_and_a_stale_title_follows_its_section(item):
    one, other = Outline.of(item), Outline.of(item)
    one.pin({(0,): "One's"}, "title")
    other.pin({(2,): "The other's"}, "title")
    with pytest.raises(InputError, match="another tab"):
        one.undo()

    stale = Outline.of(item)
    merge_second(one)
    assert Outline.of(item).pins == {(0,): "One's", (1,): "The other's"}
    stale.pin({(2,): "Firs!"}, "title")
    with pytest.raises(InputError, match="another tab"):
        stale.pin({(1,): "Elms?"}, "title")
    now = Outline.of(item)
    assert (now.pins, now.aside[0].title) == ({(0,): "One's", (1,): "Firs!"}, "Elms?")
    assert now.written_titles((1,)) == ["Firs!", "The other's"]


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


def test_each_fineness_keeps_its_own_boundaries_and_titles(item):
    lecture = add_document(item.workspace, samples.lecture(), "lecture.vtt")
    now = partial(Outline.of, lecture)
    now().divide(3, 1, silent)
    now().pin({(0,): "Medium's"}, "title")
    now().divide(6, None, silent)
    merge_second(now())
    now().pin({(0,): "Fine's", (1,): "Merged"}, "titles")
    fine = now()
    assert (fine.fineness, len(fine.tree.children)) == (6, 5)

    now().choose_fineness(3, silent)
    assert (now().is_as_first_divided, now().pins[0,]) == (True, "Medium's")
    now().choose_fineness(6, silent)
    assert (now().shape, now().pins, now().fineness) == (fine.shape, fine.pins, 6)
    now().undo()
    assert now().fineness == 3
    now().divide(6, None, silent)
    assert len(now().tree.children) == 6
