import pytest

from core import samples, toc
from core.workspace.documents import load_title_model
from core.workspace.samples import sample_document
from tests.pages.widgets import labelled, text_of


def view(app, name):
    app.session_state["explain_view"] = name
    app.run()
    assert not app.exception, app.exception[0].stack_trace
    return app


@pytest.fixture
def app(workspace, open_page):
    sample_document(workspace, "book")
    return open_page("train_titles")


def test_training_saves_a_model_and_chooses_it(app, workspace, finish_jobs):
    assert "How the shipped model learned" in text_of(app)
    finish_jobs(app.button(key="train_titles").click().run())
    [item] = workspace.items("title_model")
    assert load_title_model(item).to_bytes() == toc.train(samples.book(), method="hd").to_bytes()
    assert app.selectbox(key=f"pick_title_model_{item.id}").value == item.id
    assert "How HD on Sample book learned" in text_of(app)
    assert len(app.get("vega_lite_chart")) == 3


def test_a_reload_keeps_the_chosen_books(app, workspace, open_page):
    [book] = app.multiselect(key="training_books").value
    sample_document(workspace, "lecture")
    assert open_page("train_titles", **app.query_params).multiselect[0].value == [book]


def test_a_book_with_no_headings_is_named(workspace, open_page, finish_jobs):
    sample_document(workspace, "lecture")
    app = finish_jobs(open_page("train_titles").button(key="train_titles").click().run())
    assert "Sample lecture has no headings" in app.error[0].value
    assert workspace.items("title_model") == []


def test_the_beam_is_the_librarys_step_by_step(app, workspace):
    name, path = "Step through the beam", (1, 0)
    view(app, name)
    for job in workspace.jobs.running():
        job.wait()
    labelled(view(app, name).selectbox, "Section").set_value(path)
    contents = toc.generate(samples.book(), method="hd", title_words="reference")
    kept = contents.beam(path).drop_duplicates(["step", "rank"])
    for step, titles in kept.groupby("step"):
        labelled(view(app, name).segmented_control, "After word").set_value(str(step))
        shown = view(app, name).radio[0].options
        assert shown == [f"{row.title} :gray[({row.score:.1f})]" for row in titles.itertuples()]
    labelled(app.segmented_control, "After word").set_value("Global model")
    finalists = view(app, name).radio[0]
    assert (len(finalists.options), finalists.value) == (5, contents.tree.at(path).title)


def test_weights_can_be_searched(app):
    assert len(view(app, "Weights").get("vega_lite_chart")) == 2
    app.text_input(key="feature").set_value("TF*IDF")
    count = toc.load().weights("hd")["feature"].str.contains("TF*IDF", regex=False).sum()
    assert f"the highest and lowest of {count})" in text_of(view(app, "Weights"))
    app.text_input(key="feature").set_value("(zebra")
    assert "No feature" in view(app, "Weights").info[0].value
