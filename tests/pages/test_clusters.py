import pytest

from core import reviews
from core.workspace.corpora import add_corpus, load_corpus
from core.workspace.runs import load_model, start_run, training_job
from core.workspace.samples import sample_corpus
from pages.common import plain
from tests.pages.widgets import text_of


@pytest.fixture
def model(prepared):
    return load_model(prepared.run)


def boxes(app):
    """The ids of the clusters that are shown, in order."""
    keys = (button.key for button in app.button if button.key != "open_unplaced")
    return [key.removeprefix("open_") for key in keys if key.startswith("open_")]


def by_mentions(app):
    return app.selectbox(key="cluster_order").select("Most mentioned").run()


def test_one_click_leads_from_nothing_to_clusters(open_page, finish_jobs, workspace, small_sample):
    app = finish_jobs(open_page("clusters").button(key="sample_reviews").click().run())
    [run] = workspace.items("run")
    assert boxes(by_mentions(app)) == list(load_model(run).clusters()["id"][:12])


def test_a_box_has_polarity_counts_confidence_phrases_and_top_words(open_page, model):
    cluster = next(model.clusters().itertuples())
    phrase = next(model.phrases().query("cluster == @cluster.id").itertuples())
    box = text_of(by_mentions(open_page("clusters")).container(key=f"box_{cluster.id}"))
    assert f"{'pro' if cluster.polarity == '+' else 'con'}] **{plain(cluster.label)}**" in box
    assert f"{cluster.mentions} mentions · confidence {cluster.confidence:.2f}" in box
    assert f"{phrase.count}×] {plain(phrase.text)}" in box
    assert cluster.top_words in box


def test_search_polarity_and_order_choose_the_boxes(open_page, model):
    clusters, phrases = model.clusters(), model.phrases().dropna(subset="cluster")
    app = open_page("clusters")
    app.text_input(key="cluster_search").set_value("PRICE").run()
    priced = phrases[phrases["text"].str.contains("price", case=False)]
    assert set(boxes(app)) == set(priced["cluster"])
    assert app.text_input(key="cluster_search").set_value("(.*").run().info
    assert boxes(app) == []

    app.text_input(key="cluster_search").set_value("")
    app.segmented_control(key="cluster_polarity").set_value("-")
    app.selectbox(key="cluster_order").select("Least confident").run()
    cons = clusters[clusters["polarity"] == "-"].sort_values("confidence", kind="stable")
    assert boxes(app) == list(cons["id"][:12])


def test_a_phrase_opens_the_reviews_that_list_it(open_page, prepared, model):
    phrase = next(model.phrases().query("cluster == '1'").itertuples())
    app = by_mentions(open_page("clusters")).button(key="open_1").click().run()
    assert f"Reviews with “{plain(phrase.text)}”: {phrase.count}" in text_of(app)
    listing = [
        review.text
        for review in load_corpus(prepared.corpus)
        if phrase.text.lower() in [listed.text.lower() for listed in review.keyphrases]
    ]
    assert [text.value for text in app.text] == listing[:5]


@pytest.mark.parametrize("method", ["clauses", "dtm"])
def test_every_view_shows_a_model_of_one_phrase(open_page, workspace, method):
    content = b"text,keyphrases\n" + b"".join(b"Soup number %d.,soup\n" % n for n in range(5))
    corpus = add_corpus(workspace, reviews.read(content, name="soup.csv"))
    run = start_run(corpus, reviews.Settings.preset("quick", method=method, clusters=20))
    training_job(run).wait()
    assert "Finished: **1 cluster**" in text_of(open_page("train"))
    app = open_page("clusters")
    assert "5×] soup" in text_of(app.container(key="box_1"))
    for view in ("Similarity", "Map"):
        app.session_state["clusters_view"] = view
        assert len(app.run().get("vega_lite_chart")) == 1


def test_any_methods_themes_kinds_correlations_traces_and_moves_are_shown(
    open_page, workspace, toy_method
):
    run = start_run(sample_corpus(workspace), reviews.Settings(method="toy"))
    training_job(run).wait()
    clusters = load_model(run).clusters().set_index("id")
    app = open_page("clusters")
    shown = clusters.loc[boxes(app)]
    assert (
        (shown["aspect"] != shown["aspect"].shift()).sum() == shown["aspect"].nunique() < len(shown)
    )
    assert shown["kind"].iloc[-1] == "general"
    assert "**meal**" in text_of(app)
    for cluster, row in shown.iterrows():
        box = text_of(app.container(key=f"box_{cluster}"))
        assert ("[request]" in box) == (row["kind"] == "request")
    app.session_state["clusters_view"] = "Correlations"
    assert "0.50]" in text_of(app.run())

    app = open_page("train")
    assert len(app.get("vega_lite_chart")) == 2
    assert "I draft · II refine" in text_of(app)
    assert "**about the food**" in text_of(app.container(key="forming"))
    assert "cost + price → **price**" in text_of(app.container(key="moves"))
    next(s for s in app.slider if s.label.startswith("Replay")).set_value(3).run()
    assert "1 split and 0 merges" in text_of(app)
