import io

import openpyxl
import pypdf
import pytest

from core.charts._labels import CON
from core.reviews import BriefChoices
from core.workspace.corpora import load_corpus
from core.workspace.current import current
from tests.pages.browser.steps import download, keyed, open_view, press, upload

expect = pytest.importorskip("playwright.sync_api").expect

NEW_REVIEWS = b"product;text\n=Oak;The staff were friendly.\nElm;The service was painfully slow.\n"


def test_from_a_bar_to_its_evidence_and_on_to_a_new_files_report(prepared, new_tab, settle):
    tab = new_tab("products")
    page = tab.get_by_test_id("stMain")
    open_view(tab, "Pros and cons")
    con = keyed(tab, "chart_pros_and_cons").locator(f'.mark-rect path[fill="{CON}"]').first
    label = con.get_attribute("aria-label").partition("Property: ")[2].partition(";")[0]
    con.click(position={"x": 4, "y": 2})
    expect(keyed(tab, "pros_and_cons_property").locator("input")).to_have_value(f"- {label}")

    open_view(tab, "Find a product")
    keyed(tab, "matches").locator("canvas").first.wait_for()
    settle(tab)
    box = keyed(tab, "matches").bounding_box()
    tab.mouse.click(box["x"] + 16, box["y"] + 52, delay=100)
    expect(page).to_contain_text("In all the reviews:")

    open_view(tab, "New file")
    upload(tab, "new.csv", NEW_REVIEWS)
    expect(page).to_contain_text("2 reviews of 2 products")
    expect(page).to_contain_text("Top complaints")
    tab.reload()
    expect(page).to_contain_text("Showing new.csv")
    settle(tab)
    press(tab, "Export")
    book = openpyxl.load_workbook(io.BytesIO(download(tab, "Excel workbook")))
    assert [cell.value for cell in book["Products"]["A"]] == ["product", "=Oak", "Elm"]
    assert b"The service was painfully slow" in download(tab, "HTML report")
    assert b"The staff were friendly" in download(tab, "Review by review")
    tab.keyboard.press("Escape")

    press(tab, "Filter")
    tab.get_by_role("combobox", name="Product").click()
    tab.get_by_role("option", name="Elm").click()
    expect(page).to_contain_text("1 of 2 reviews")
    tab.reload()
    expect(page).to_contain_text("Filter: product is Elm")


def test_the_brief_prints_on_one_page_however_long_its_words(prepared, chromium):
    corpus = load_corpus(prepared.corpus)
    summary = current(prepared.run).model.summarize(corpus)
    long = "Guests were made to wait while Management wandered somewhere among empty rooms " * 2
    wordy = BriefChoices(
        long[:120],
        wordings=dict.fromkeys(summary.names, long[:120]),
        quotes={c: review.text[:400] for c, review in zip(summary.names, corpus, strict=False)},
    )
    with chromium.new_page() as tab:
        for choices in (None, wordy):
            tab.set_content(summary.export("html", choices=choices).decode())
            for paper in ("A4", "Letter"):
                pages = pypdf.PdfReader(io.BytesIO(tab.pdf(format=paper))).pages
                assert pages[1].extract_text().startswith("Appendix")
