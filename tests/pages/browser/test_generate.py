"""Someone makes chapters for a lecture, corrects them, and loses nothing to a restart."""

import re
import threading

import pytest

from core._files import WORKBENCH
from tests.pages.browser.steps import download, keyed, open_view, press, upload

expect = pytest.importorskip("playwright.sync_api").expect


def test_subtitles_to_youtube_chapters(new_tab, server, settle):
    tab = new_tab("generate")
    upload(tab, "cooking.vtt", (WORKBENCH / "sample_data" / "lecture.vtt").read_bytes())
    rows = keyed(tab, "outline").get_by_role("radiogroup").locator("label")
    title = keyed(tab, "title").get_by_role("textbox")
    rows.first.wait_for()

    press(tab, "Sections")
    tab.get_by_label("Sections at the top level").fill("4")
    press(tab, "Divide the text anew")
    expect(rows).to_have_count(4)
    tab.keyboard.press("Escape")

    rows.nth(1).click()
    tab.get_by_text("Title of section 2").wait_for()
    title.fill("$12 soup, $30 steak")
    keyed(tab, "pin").get_by_role("button").first.click(delay=400)  # the field is left meanwhile
    settle(tab)
    expect(rows.nth(1)).to_contain_text("$12 soup, $30 steak")

    rows.nth(2).click()
    tab.get_by_text("Title of section 3").wait_for()
    settle(tab)
    alternative = keyed(tab, "alternative").locator("button[data-variant=pills]").first
    picked = alternative.inner_text()
    alternative.click()
    expect(title).to_have_value(picked)

    open_view(tab, "Boundary")
    press(tab, "Split in two")
    expect(rows).to_have_count(5)
    settle(tab)
    expect(tab.get_by_role("tab", name="Boundary")).to_have_attribute("aria-selected", "true")

    server.kill()
    server.start()
    tab.reload()
    expect(title).to_have_value(picked)
    press(tab, "Export")
    tab.get_by_text("YouTube chapters").click()
    settle(tab)
    lines = download(tab, re.compile("^Download")).decode().splitlines()
    assert [line.split(" ", 1)[1] for line in lines[1:3]] == ["$12 soup, $30 steak", picked]
    assert (len(lines), lines[0].split()[0].lstrip("0")) == (5, ":00")


def test_titles_arrive_one_by_one_and_spare_what_is_being_typed(configured_endpoint, new_tab):
    turns = threading.Semaphore(0)

    def answer(digest):
        turns.acquire(timeout=120)
        return f"Homemade {digest.partition('Opening: The ')[2].split()[0]}"

    configured_endpoint.answer = answer
    tab = new_tab("generate")
    parts = (f"## Part\n\nThe {food} is hot.\n\n" for food in ("soup", "bread", "rice"))
    upload(tab, "meal.md", "".join(parts).encode())
    rows = keyed(tab, "outline").get_by_role("radiogroup").locator("label")
    title = keyed(tab, "title").get_by_role("textbox")
    press(tab, "Your model")
    press(tab, "Ask for titles")
    tab.get_by_text("Asking for titles").wait_for()
    tab.keyboard.press("Escape")

    title.fill("My own")
    turns.release()
    expect(rows.first).to_contain_text("Homemade soup")
    turns.release()
    expect(rows.nth(1)).to_contain_text("Homemade bread")
    assert title.input_value() == "My own"
    title.press("Enter")
    expect(rows.first).to_contain_text("My own")
    turns.release()
    expect(rows.nth(2)).to_contain_text("Homemade rice")
