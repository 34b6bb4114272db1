import csv
import io
import random

import pytest

from tests.pages.browser.steps import charts, download, keyed, open_view, press, upload, visit

expect = pytest.importorskip("playwright.sync_api").expect

PRICES = "low prices from $12 to $30"


def marked_up_reviews(image):
    """Every column holds what Markdown would make into maths or a picture."""
    draw, file = random.Random(0), io.StringIO()
    table = csv.writer(file)
    table.writerow(["product", "text", "pros", "cons"])
    for _ in range(60):
        pro = draw.choice([PRICES, PRICES, "friendly staff"])
        con = draw.choice(["slow service", "noisy room"])
        product = draw.choice([f"$5 or $6 {image}", "**Oak**"])
        table.writerow([product, f"We loved the {pro} {image}, but not the {con}.", pro, con])
    return file.getvalue().encode()


def test_from_an_upload_to_an_export_with_the_text_kept_as_text(new_tab, server, settle):
    tab, fetched = new_tab(), []
    tab.on("request", lambda request: fetched.append(request.url))

    def check_that_text_stays_text():
        settle(tab)
        expect(tab.locator(".katex annotation", has_text="12 to")).to_have_count(0)
        expect(tab.locator(".katex annotation", has_text="5 or")).to_have_count(0)
        expect(tab.locator("img[src*=planted]")).to_have_count(0)

    content = marked_up_reviews(f"![me]({server.url}/planted.png)")
    upload(tab, "$5 or $6.csv", content)
    expect(keyed(tab, "export")).to_be_visible()
    expect(tab.get_by_role("tab", name="Pros and cons")).to_be_visible()
    check_that_text_stays_text()
    press(tab, "Export")
    rows = list(csv.DictReader(io.StringIO(download(tab, "CSV").decode("utf-8-sig"))))
    assert any(row["product"] == "**Oak**" and "$12 to $30" in str(row) for row in rows)
    tab.keyboard.press("Escape")

    visit(tab, "Clusters")
    box = tab.locator("[class*=st-key-box_]", has_text=PRICES)
    box.get_by_role("button").click()
    expect(tab.get_by_role("dialog")).to_contain_text("![me](")
    check_that_text_stays_text()
    tab.keyboard.press("Escape")
    open_view(tab, "Similarity")
    expect(charts(tab)).to_contain_text(PRICES)

    for page, shown in [
        ("Train", PRICES),
        ("Annotate", "Your name"),
        ("Thresholds", "recision"),
        ("Workspace", "$5 or $6.csv"),
    ]:
        visit(tab, page)
        expect(tab.get_by_test_id("stMain")).to_contain_text(shown)
        check_that_text_stays_text()
    assert [url for url in fetched if "planted" in url] == []
