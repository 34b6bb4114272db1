import io
import re

import pandas as pd
import pytest

from core import reviews
from core.workspace.current import current
from tests.pages.browser.steps import download, keyed, open_view, press, visit

expect = pytest.importorskip("playwright.sync_api").expect


def sign_in(tab, name, settle):
    keyed(tab, "annotator").get_by_role("textbox").fill(name)
    tab.get_by_role("heading", level=1).click()
    expect(tab.get_by_role("button", name="Undo")).to_be_visible()
    settle(tab)


def choose(tab, label, option):
    tab.get_by_role("combobox", name=label).click()
    tab.keyboard.type(option)
    tab.get_by_role("option").filter(has_text=option).first.click()


def summary_of(tab):
    """The reviews with each property of each product, as the Products page exports them."""
    visit(tab, "Products")
    expect(keyed(tab, "export")).to_be_visible()
    press(tab, "Export")
    table = pd.read_csv(io.BytesIO(download(tab, "CSV")), dtype={"cluster": str})
    tab.keyboard.press("Escape")
    return table.groupby("cluster")["reviews"].sum()


def test_edits_survive_a_reload_and_reach_predictions_and_exports(prepared, new_tab, settle):
    annotations = current(prepared.run).annotations
    state = current(prepared.run).state.clustering
    tab = new_tab("annotate")
    sign_in(tab, "Ann", settle)
    for done, key in enumerate("yn", 2):
        expect(tab.get_by_role("button", name="Yes")).to_be_enabled()
        tab.keyboard.press(key)
        expect(tab.get_by_text(f"Question {done} of 20.")).to_be_visible()
        settle(tab)
    assert [answer.yes for answer in annotations.model().answers] == [True, False]
    for left in 2, 1:
        tab.keyboard.press("z")
        expect(tab.get_by_text(f"Question {left} of 20.")).to_be_visible()
        settle(tab)

    open_view(tab, "Check phrases")
    settle(tab)
    for done, key in enumerate("ad1a", 1):
        expect(tab.get_by_role("button", name="Approve")).to_be_enabled()
        tab.keyboard.press(key)
        expect(tab.get_by_text(f"You have checked {done}.")).to_be_visible()
        settle(tab)
    verbs = annotations.history().query("not undone")["summary"].str.split().str[0]
    assert verbs.tolist() == ["Approved", "Moved", "Discarded", "Approved"]

    before = summary_of(tab)
    gone, kept = state.open_to("+")[:2]
    text = "; ".join(state.members(gone)["text"][:3])
    assert gone in set(annotations.model().predict(text)["cluster"])
    visit(tab, "Annotate")
    open_view(tab, "Edit clusters")
    choose(tab, "Cluster", f"{state.titles[gone]} (")
    expect(keyed(tab, f"merge_{gone}")).to_be_visible()
    choose(tab, "Merge it into", state.titles[kept])
    keyed(tab, f"rename_{kept}").get_by_role("textbox").fill("$2 for $1")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("to “$2 for $1”")).to_be_visible()

    open_view(tab, "Check phrases")
    tab.get_by_role("combobox", name="Another cluster").fill("A new one")
    tab.get_by_role("option").filter(has_text="A new one").click()
    expect(tab.get_by_text("off as “A new one”")).to_be_visible()

    tab.reload()
    expect(tab.get_by_text("You have checked 5.")).to_be_visible()
    open_view(tab, "Export and refit")
    gold = reviews.read_clusters(download(tab, "Clustering"), name="gold.tsv")
    assert {
        gold[reviews.Keyphrase(state.members(c)["text"].iloc[0], "+")] for c in (gone, kept)
    } == {"$2 for $1+"}
    after = summary_of(tab)
    assert gone not in after
    assert after[kept] > max(before[gone], before[kept])
    open_view(tab, "Try a review")
    tab.get_by_label("Paste a review").fill(text)
    press(tab, "Find its properties")
    expect(tab.get_by_test_id("stHtml").filter(has_text=text)).to_be_visible()
    # Until the script ends, the page still shows the example review's result, which has it too.
    settle(tab)
    [score] = annotations.model().predict(text).query("cluster == @kept")["score"]
    expect(tab.get_by_text("$2 for $1 · score")).to_contain_text(f"score {score:.2f}")


def test_two_annotators_label_disagree_settle_and_tune(prepared, new_tab, settle):
    annotations = current(prepared.run).annotations
    ann, bob = new_tab("annotate"), new_tab("annotate")
    keyed(bob, "blind").get_by_text("Work blind").click()
    for tab, name in (ann, "Ann"), (bob, "Bob"):
        sign_in(tab, name, settle)
        tab.get_by_text("Whole reviews").click()
        expect(tab.get_by_role("button", name="Save and go on")).to_be_enabled()
        settle(tab)
    for tab, keys in (ann, "12"), (bob, "1"):
        keyed(tab, "ticks").get_by_role("checkbox").last.focus()  # as a click on it would
        for key in keys:
            tab.keyboard.press(key)
        expect(keyed(tab, "ticks").locator("input:checked")).to_have_count(len(keys))
        tab.keyboard.press("n")
        expect(tab.get_by_text("You have labelled 1.")).to_be_visible()

    open_view(ann, "Agreement")
    expect(ann.get_by_text("Disagreements to settle: 1")).to_be_visible()
    press(ann, "No (Bob)")
    expect(ann.get_by_text("Disagreements to settle: 0")).to_be_visible()
    assert [len(r.gold) for r in annotations.gold_corpus() if r.gold is not None] == [1]

    annotations.annotator("Ann").set_thresholds({"1": 0.01})
    visit(bob, "Thresholds")
    for _ in range(3):
        keyed(bob, "threshold_1").get_by_role("slider").press("ArrowRight")
        settle(bob)
    expect(bob.get_by_text(re.compile("loses? the property"))).to_be_visible()
    bob.reload()
    press(bob, "Save 1 change")
    expect(bob.get_by_text("Saved, and in use on every page")).to_be_visible()
    assert annotations.model().thresholds["1"] > 0.01
    visit(ann, "Products")
    expect(ann.get_by_text("Includes 1 saved threshold.")).to_be_visible()
