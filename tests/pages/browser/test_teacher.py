import io
import re

import pandas as pd
import pytest

from core import reviews
from core.workspace import runs
from tests.pages.browser.steps import charts, download, keyed, open_view, press, visit

expect = pytest.importorskip("playwright.sync_api").expect


def start_a_long_run(tab, name):
    """The thesis's schedule in slow motion takes hours, so it cannot end under the test."""
    keyed(tab, "preset").get_by_text("Thesis", exact=True).click()
    expect(keyed(tab, "thesis_method")).to_be_visible()
    keyed(tab, "run_name").get_by_role("textbox").fill(name)
    keyed(tab, "slow").get_by_text("Slow motion").click()
    keyed(tab, "train").get_by_role("button").click()


def watch_it_advance(tab):
    heading = tab.get_by_text(re.compile(r"^The clusters at sweep"))
    expect(heading).not_to_have_text(heading.inner_text())
    expect(charts(tab).locator(".mark-line path").first).to_be_attached()


def test_training_survives_a_slider_a_reload_a_second_tab_and_a_killed_server(
    new_tab, server, workspace
):
    tab = new_tab("train")
    press(tab, "Use the sample restaurants")
    start_a_long_run(tab, "Mine")
    watch_it_advance(tab)

    zoom = keyed(tab, "hidden_start")
    zoom.get_by_role("slider").press("ArrowRight")
    watch_it_advance(tab)
    expect(zoom).to_contain_text("5%")

    other = new_tab("train")
    open_view(other, "New run")
    start_a_long_run(other, "Theirs")
    theirs = re.compile("run=(?!" + workspace.items("run")[-1].id + ")")
    expect(other).to_have_url(theirs)
    watch_it_advance(other)
    other.close()

    visit(tab, "Corpus")
    visit(tab, "Train")
    watch_it_advance(tab)
    tab.reload()
    watch_it_advance(tab)
    theirs, mine = workspace.items("run")
    assert (mine.name, theirs.name) == ("Mine", "Theirs")
    assert f"run={mine.id}" in tab.url

    while not workspace.get(mine.id).details.get("sweep"):
        watch_it_advance(tab)
    server.kill()
    saved = workspace.get(mine.id).details["sweep"]
    server.start()
    tab.reload()
    watch_it_advance(tab)
    press(tab, "Stop and keep")
    expect(tab.get_by_text("Finished:")).to_be_visible()

    sweeps = runs.load_training(mine).traces()["sweep"]
    assert list(sweeps) == list(range(1, len(sweeps) + 1))
    assert len(sweeps) > saved


def test_a_demonstration_from_the_replay_to_the_reset(prepared, new_tab, server):
    assert f"started on 127.0.0.1:{server.port}" in server.log.read_text()
    model = runs.load_model(prepared.run)
    tab = new_tab("train")
    fit = charts(tab).first
    expect(fit).to_contain_text("log joint")
    line = fit.locator(".mark-line path").first
    at_the_end = line.get_attribute("d")
    tab.get_by_role("slider", name="Replay").press("Home")
    expect(line).not_to_have_attribute("d", at_the_end)
    press(tab, "See the clusters")
    labels = re.compile("|".join(map(re.escape, model.clusters()["label"])))
    expect(tab.locator("[class*=st-key-box_]").first).to_contain_text(labels)

    open_view(tab, "Similarity")
    expect(charts(tab).locator(".mark-rect path").first).to_be_attached()
    rows, columns = pd.read_csv(io.BytesIO(download(tab, "Data")), index_col=0).shape
    assert 6 <= rows == columns <= 24
    open_view(tab, "Map")
    expect(charts(tab).locator(".mark-symbol path").first).to_be_attached()
    tab.get_by_text("How this works").click()
    expect(tab.locator(".katex-display")).to_be_visible()
    expect(tab.locator(".katex-error")).to_have_count(0)

    visit(tab, "Workspace")
    assert reviews.load(download(tab, "Download model")).phrases().equals(model.phrases())
    press(tab, "Reset")
    press(tab, "Reset the samples")
    expect(tab.get_by_text("No reviews yet")).to_be_visible()
