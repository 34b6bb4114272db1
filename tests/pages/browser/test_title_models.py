"""A teacher trains a title model, explains it, and has the class rank its titles."""

import pytest

from tests.pages.browser.steps import keyed, open_view, press, visit

expect = pytest.importorskip("playwright.sync_api").expect


def test_train_explain_compare_and_rank(new_tab, settle):
    tab = new_tab("train_titles")
    press(tab, "Sample book")
    keyed(tab, "train_titles").get_by_role("button").click()
    tab.wait_for_url("**training=*")
    tab.reload()
    expect(tab.get_by_text("How HD on Sample book learned")).to_be_visible()

    open_view(tab, "Step through the beam")
    expect(tab.get_by_test_id("stRadio").get_by_role("radio")).to_have_count(20)
    tab.get_by_text("Global model", exact=True).click()
    expect(tab.get_by_text("chosen", exact=True)).to_be_visible()

    visit(tab, "Compare")
    expect(tab.locator("table.contents tbody tr")).to_have_count(57)
    open_view(tab, "Blind ranking")
    tab.get_by_label("Your name").fill("Ada")
    tab.keyboard.press("Enter")
    for ranked in range(2):
        expect(tab.get_by_text(f"You have ranked {ranked}.")).to_be_visible()
        settle(tab)
        for best in tab.get_by_text("Best", exact=True).all():
            best.click()
            settle(tab)
        press(tab, "Save and go on")
    expect(tab.get_by_text("You have ranked 2.")).to_be_visible()

    tab.reload()
    open_view(tab, "Blind ranking")
    expect(tab.get_by_text("You have ranked 2.")).to_be_visible()
