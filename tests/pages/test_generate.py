import json
import threading
from pathlib import Path

import pytest

from core import samples, toc
from core.text.hub import HubModel
from core.toc import Node
from core.toc._methods.writer import local
from core.workspace.documents import add_document
from core.workspace.outlines import Outline
from core.workspace.samples import sample_document
from tests.pages.widgets import labelled, text_of

FOODS = ("soup", "bread", "rice")


@pytest.fixture
def opened(workspace, open_page, finish_jobs):
    """Opens a sample on the page, as a new tab would."""

    def opened(sample, **query):
        item = sample_document(workspace, sample)
        return finish_jobs(open_page("generate", document=item.id, **query)), item

    return opened


def title(app):
    return app.text_input[0]


def outline(app):
    return app.radio(key="outline")


def in_view(app, name):
    app.session_state["section_view"] = name
    return app.run()


def test_the_outline_is_the_librarys_and_a_click_opens_a_section(opened):
    app, _ = opened("book")
    expected = toc.generate(samples.book())
    titles = expected.to_frame()["title"]
    assert len(outline(app).options) == len(titles) == 57
    assert all(own in row for own, row in zip(titles, outline(app).options, strict=True))

    outline(app).set_value("2.2.1").run()
    assert title(app).value == expected.tree.at((1, 1, 0)).title
    assert " ".join(samples.book().at((1, 1, 0)).text.split()[:3]) in app.text[0].value
    offered = [text for text in app.pills(key="alternative").options if "Author" not in text]
    ranked = list(expected.alternatives((1, 1, 0))["title"])
    assert offered == [text for text in ranked if text in offered] != []


def test_a_lecture_is_divided_and_shows_its_times(opened):
    app, _ = opened("lecture", section="3")
    sections = toc.generate(samples.lecture()).tree.children
    assert len(outline(app).options) == len(sections)
    assert title(app).value == sections[2].title
    assert sections[2].place in title(app).label
    assert app.button(key="undo").disabled


def test_titles_are_rewritten_picked_pinned_and_undone(opened):
    app, item = opened("lecture", section="2")
    first = title(app).value
    title(app).set_value("$12 soup,  $30 steak").run()
    assert r"\$12 soup" in outline(app).options[1]

    outline(app).set_value("3").run()
    picked = app.pills(key="alternative").options[0]
    app.pills(key="alternative").set_value(picked).run()
    outline(app).set_value("4").run()
    app.button(key="pin").click().run()
    assert Outline.of(item).pins == {
        (1,): "$12 soup, $30 steak",
        (2,): picked,
        (3,): title(app).value,
    }
    app.button(key="unpin").click().run()
    assert (3,) not in Outline.of(item).pins

    app, _ = opened("lecture", section="2")
    assert title(app).value == "$12 soup, $30 steak"
    for _ in range(4):
        app.button(key="undo").click().run()
    assert (title(app).value, app.button(key="undo").disabled) == (first, True)


def test_a_title_typed_before_a_click_on_pin_is_pinned(opened):
    app, item = opened("lecture", section="2")
    title(app).set_value("Browning")
    app.button(key="pin").click().run()
    assert Outline.of(item).pins == {(1,): "Browning"}
    app.button(key="undo").click().run()
    assert "Earlier: Browning" in app.pills(key="alternative").options


def test_the_others_are_chosen_around_a_pin(opened):
    app, _ = opened("lecture", section="3")
    taken = title(app).value
    outline(app).set_value("2").run()
    title(app).set_value(taken).run()
    assert title(outline(app).set_value("3").run()).value != taken


def test_boundaries_move_split_and_merge(opened, finish_jobs):
    app, item = opened("lecture", section="2")
    before = Outline.of(item).tree
    title(app).set_value("Browning").run()
    in_view(app, "Boundary").selectbox(key="start").set_value(2)
    finish_jobs(in_view(app, "Boundary"))
    moved = Outline.of(item).tree.children[1]
    assert moved.time > before.children[1].time
    assert (title(app).value, moved.place in title(app).label) == ("Browning", True)

    in_view(app, "Boundary").button(key="split").click()
    finish_jobs(in_view(app, "Boundary"))
    assert (len(outline(app).options), title(app).value) == (len(before.children) + 1, "Browning")

    outline(app).set_value("3")
    in_view(app, "Boundary").button(key="merge").click()
    finish_jobs(in_view(app, "Boundary"))
    assert (outline(app).value, app.button(key="merge").label[:5]) == ("2", "Merge")
    assert Outline.of(item).tree.children[1].text.split() == moved.text.split()


def test_the_sections_can_be_made_coarser_and_restored(opened, finish_jobs):
    app, _ = opened("book")
    labelled(app.number_input, "Sections at the top level").set_value(4)
    labelled(app.segmented_control, "Levels").set_value(1)
    finish_jobs(app.button(key="divide_anew").click().run())
    assert len(outline(app).options) == 4

    finish_jobs(app.button(key="restore").click().run())
    app.button(key="keep_headings").click().run()
    assert (len(outline(app).options), title(app).value) == (57, samples.book().children[0].title)


def test_a_click_gives_another_fineness_and_a_title_set_aside_returns(opened, finish_jobs):
    app, item = opened("lecture")
    coarse, medium, *_ = (each.segments for each in toc.finenesses(samples.lecture()))
    assert app.segmented_control(key="fineness").value == medium
    titles = {(place,): f"Mine {place}" for place in range(medium)}
    Outline.of(item).pin(titles, "titles")
    finish_jobs(app.segmented_control(key="fineness").set_value(coarse).run())
    assert len(Outline.of(item).tree.children) == coarse
    assert len(app.selectbox(key="set_aside").options) >= medium - coarse
    finish_jobs(app.segmented_control(key="fineness").set_value(medium).run())
    assert Outline.of(item).pins == titles

    in_view(app, "Boundary").button(key="split").click().run()
    edited = Outline.of(item).tree
    assert finish_jobs(app).segmented_control(key="fineness").value == medium
    for count in (coarse, medium):
        finish_jobs(app.segmented_control(key="fineness").set_value(count).run())
    assert Outline.of(item).tree == edited


def test_an_edit_that_cannot_be_made_is_explained(workspace, open_page, finish_jobs):
    add_document(workspace, Node(children=(Node("Soup", "The soup is hot."),)), "menu.md")
    app = in_view(finish_jobs(open_page("generate")), "Boundary")
    app.button(key="split").click().run()
    assert "several sentences" in app.error[0].value
    assert len(outline(app).options) == 1


def test_a_long_outline_unfolds_only_the_open_chapter(workspace, open_page, finish_jobs):
    chapter = Node(children=(Node(text="Rivers carry silt."),) * 9)
    add_document(workspace, Node(children=(chapter,) * 10), "rivers.json")
    app = finish_jobs(open_page("generate", section="4.2"))
    numbers = [row.split()[0].removeprefix(":gray[").rstrip("]") for row in outline(app).options]
    assert numbers == [*"1234", *(f"4.{n}" for n in range(1, 10)), *"56789", "10"]


def test_the_reasons_are_drawn_and_a_written_title_has_none(opened):
    app, _ = opened("lecture", section="2")
    [chart] = in_view(app, "Why this title").get("vega_lite_chart")
    assert json.loads(chart.proto.spec)["encoding"]["x"]["field"] == "contribution"
    title(app).set_value("My own words")
    assert "written by hand" in text_of(in_view(app, "Why this title"))


@pytest.mark.parametrize(("sample", "has_chapters"), [("lecture", True), ("book", False)])
def test_only_the_formats_that_apply_are_offered(opened, sample, has_chapters):
    app, _ = opened(sample)
    app.session_state["export"] = True
    assert ("YouTube chapters" in app.run().radio(key="export_format").options) == has_chapters


def test_written_titles_replace_the_quick_ones_as_they_come(
    writer, workspace, open_page, finish_jobs
):
    waiting, release = threading.Event(), threading.Event()

    def answer(digest):
        if len(writer.digests) == 2:
            waiting.set()
            release.wait(60)
        return [f"Homemade {digest.partition('Opening: The ')[2].split()[0]}"]

    def written():
        return ["Homemade" in option for option in outline(app).options]

    writer.answer = answer
    foods = [Node(text=f"The {food} is hot. We serve {food} daily.") for food in FOODS]
    item = add_document(workspace, Node(children=tuple(foods)), "meal")
    app = finish_jobs(open_page("generate", document=item.id, quality="Quick"))
    app.button_group(key="quality").set_value("Best").run()
    assert waiting.wait(60)
    app.run()
    assert (written(), len(app.get("progress"))) == ([True, False, False], 1)

    title(app).set_value("Mine").run()
    labelled(app.button, "Stop").click().run()
    release.set()
    finish_jobs(app)
    assert written() == [False, True, False]
    finish_jobs(app.button(key="go_on_writing").click().run())
    assert (title(app).value, written()) == ("Mine", [False, True, True])

    workspace.jobs.abandon(item.id)  # as a restart does
    app = finish_jobs(open_page("generate", document=item.id))
    assert (written(), len(writer.digests)) == ([False, True, True], 3)
    app.button_group(key="quality").set_value("Quick").run()
    assert not any(written())


def test_a_replaced_title_that_the_browser_still_sends_is_not_pinned(
    writer, workspace, open_page, finish_jobs
):
    release = threading.Event()
    writer.answer = lambda digest: ["Homemade soup"] * release.wait(60)
    soup = Node(children=(Node(text="The soup is hot. We serve soup daily."),))
    item = add_document(workspace, soup, "meal")
    app = finish_jobs(open_page("generate", document=item.id, quality="Quick"))
    quick = title(app.button_group(key="quality").set_value("Best").run()).value
    (writing,) = workspace.jobs.running()
    release.set()
    assert writing.wait(60)
    assert title(app.run()).value == "Homemade soup"
    assert title(title(app).set_value(quick).run()).value == "Homemade soup"
    assert title(title(app).set_value(quick).run()).value == quick  # typed, this time


def test_the_download_is_asked_about_once_and_starts_only_on_a_yes(
    writer, opened, finish_jobs, monkeypatch
):
    monkeypatch.setenv("GISTBENCH_TITLE_WRITER", "")
    downloaded = []
    monkeypatch.setattr(HubModel, "cached", lambda self: bool(downloaded))
    monkeypatch.setattr(local, "_prepared", lambda progress: downloaded.append(1) or Path())
    app, _ = opened("book")
    assert "3.1 GB" in text_of(app)
    app.button(key="decline_writer").click().run()
    app, _ = opened("book")
    assert "3.1 GB" not in text_of(app)
    finish_jobs(app.button_group(key="quality").set_value("Best").run())
    assert not downloaded
    finish_jobs(app.button(key="download_writer").click().run())
    assert "3.1 GB" not in text_of(finish_jobs(app))
    assert writer.digests
