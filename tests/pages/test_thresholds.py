import pytest

from core.workspace.current import current
from tests.pages.widgets import figures, labelled, text_of


@pytest.fixture
def page(prepared, open_page, finish_jobs):
    return lambda **query: finish_jobs(open_page("thresholds", **query))


@pytest.fixture
def annotations(prepared):
    return current(prepared.run).annotations


def view(app, name):
    app.session_state["view"] = name
    assert not app.run().exception
    return app


def shown(row):
    return {
        "Precision": f"{row.precision:.2f}",
        "Recall": f"{row.recall:.2f}",
        "F1": f"{row.f1:.2f}",
    }


def test_the_slider_shows_its_flips_and_changes_nothing_until_it_is_saved(page, annotations):
    annotations.annotator("Bob").set_thresholds({"1": 0.01})
    app, tuning, own = page(annotator="Ann"), annotations.tune(), annotations.model().thresholds
    assert figures(app) == shown(tuning.figures().loc["1"])
    assert "No review has changed yet" in text_of(app)

    # However the scores crowd, some step leaves only the surest review, or those that tie with it.
    scores, steps = tuning.reviews("1")["score"], app.select_slider[0].options
    left = {(scores >= float(step)).sum() for step in steps}
    assert (scores == scores.max()).sum() in left
    higher = next(
        step
        for step in steps
        if len(tuning.flips("1", own["1"], float(step))) > 1 and float(step) > own["1"]
    )
    app.select_slider[0].set_value(higher).run()
    flips = tuning.flips("1", own["1"], float(higher))
    assert f"{len(flips)} reviews lose the property" in text_of(app)
    quotes = [line.value for line in app.container(key="flips").markdown]
    assert len(quotes) == min(len(flips), 6)
    assert all(
        evidence in quote for evidence, quote in zip(flips["evidence"], quotes, strict=False)
    )
    assert figures(app) == shown(tuning.figures({"1": float(higher)}).loc["1"])
    assert annotations.model().thresholds == own

    reloaded = page(**app.query_params)
    assert reloaded.select_slider[0].value == higher
    labelled(reloaded.button, "Save 1 change").click().run()
    assert annotations.model().thresholds == own | {"1": float(higher)}
    assert annotations.history()["annotator"].tolist() == ["Ann", "Bob"]


def test_test_figures_follow_only_what_is_saved(page, annotations):
    app, tuning, own = page(annotator="Ann"), annotations.tune(), annotations.model().thresholds
    best = tuning.best()
    app.button(key="tune_f1").click().run()
    assert f"Tuned {len(best)} of {len(own)} properties" in text_of(app)
    assert (
        shown(tuning.figures(best).loc["all"]).items()
        < figures(view(app, "All properties")).items()
    )

    before, after = (shown(tuning.figures(t, test=True).loc["all"]) for t in (own, best))
    assert before != after
    assert before.items() < figures(view(app, "Test figures")).items()
    app.button(key="save").click()
    assert after.items() < figures(view(app, "Test figures")).items()
    assert annotations.model().thresholds == own | best

    view(app, "All properties").button(key="reset").click().run()
    app.button(key="save").click().run()
    assert annotations.model().thresholds == own


def test_tuning_for_a_precision(page, annotations):
    app = page(annotator="Ann")
    app.slider(key="precision").set_value(95)
    app.button(key="tune_precision").click().run()
    app.button(key="save").click().run()
    best = annotations.tune().best(precision=0.95)
    assert best
    assert best.items() <= annotations.model().thresholds.items()


def test_the_lists_are_said_to_be_incomplete(page, annotations):
    app = page()
    assert "gold label “" in annotations.tune().figures()["reference"].str.cat()
    app.toggle(key="use_gold").set_value(False)
    app.slider(key="listed_share").set_value(50).run()
    assert "authors' lists, which are incomplete. Each listed review counts as 2 true" in text_of(
        app
    )
    lists = annotations.tune().with_reference(gold=False, listed_share=0.5)
    assert figures(app) == shown(lists.figures().loc["1"])


def test_annotators_labels_outrank_the_files_gold(page, annotations):
    ann = annotations.annotator("Ann")
    for review in ann.reviews_to_label()[:72]:
        ann.label(review, {"1": True})
    development = annotations.tune().figures().at["1", "reviews"]
    text = text_of(page())
    assert "According to the annotators' labels" in text
    assert f"{development} of {development} development reviews have it" in text


def test_thresholds_are_saved_only_under_a_name(page):
    app = page().button(key="tune_f1").click().run()
    assert "needs a name" in app.button(key="save").click().run().error[0].value
    app.text_input(key="annotator").set_value("Ann")  # straight before the click
    assert "Saved, and in use" in text_of(app.button(key="save").click().run())
