import re

import pytest

from core import reviews
from core._files import SAMPLE_DATA
from core.workspace import updates
from core.workspace.corpora import add_corpus, load_corpus
from core.workspace.current import current
from core.workspace.frontend import percent, remedies_in
from core.workspace.runs import add_model, load_model, start_run
from pages.common import plain
from tests.pages.widgets import labelled, text_of


@pytest.fixture
def app(prepared, open_page, finish_jobs):
    return finish_jobs(open_page("products"))


@pytest.fixture
def model(prepared):
    return current(prepared.run).model


@pytest.fixture
def summary(prepared, model):
    return model.summarize(load_corpus(prepared.corpus))


def show(app, view):
    app.session_state["products_view"] = app.query_params["products_view"] = view
    app.run()
    assert not app.exception, app.exception[0].stack_trace
    return app


def html_of(app):
    return "".join(element.proto.body for element in app.get("html"))


def share_of(row):
    return f"**{plain(percent(row.share))}** of the reviews ({row.reviews})"


def test_it_opens_on_the_findings_each_a_click_from_its_quotes(app, summary):
    assert "480 reviews of 10 products" in text_of(app)
    findings = summary.findings().query("section != 'growing'")
    keys = [f"listed_{row.section}_{row.cluster}" for row in findings.itertuples()]
    assert {button.key for button in app.button} >= set(keys)
    app.button(key=keys[-1]).click().run()
    assert f">{findings['evidence'].iloc[-1]}</mark>" in html_of(app)
    assert f"**{summary.drivers()['stars'][0]:+.2f} stars**" in text_of(show(app, "Rating"))


def test_what_changed_leads_with_quotes_from_that_time(app, summary):
    change = summary.changes().iloc[0]
    first = next(button for button in app.button if button.key.startswith("listed_"))
    assert plain(change.description) in first.label
    dates = re.findall(r"\d{4}-\d\d-\d\d", html_of(first.click().run()))
    assert dates
    assert min(dates) >= change.since
    assert plain(change.description) in text_of(show(app, "Trends"))


def test_the_brief_follows_the_users_choices_which_are_saved_and_undone(app, prepared, summary):
    def widget(kind, name):
        return next(each for each in getattr(app, kind) if each.key.startswith(f"brief_{name}"))

    def choose(kind, name, value):
        widget(kind, name).set_value(value)
        return show(app, "Brief").code[0].value

    show(app, "Brief")
    first, second = summary.brief().findings[:2]
    assert choose("text_input", "title", "June").startswith("# June")
    assert "**Guests wait**" in choose("text_input", "wording", "Guests wait")
    quote = summary.evidence().query("cluster == @first.cluster")["evidence"].iloc[2]
    assert quote in choose("radio", "quote", quote)
    choose("selectbox", "finding", second.cluster)
    assert second.quote.text not in choose("toggle", "left_out", True)
    app.button(key="brief_undo").click()
    assert second.quote.text in show(app, "Brief").code[0].value
    assert not widget("toggle", "left_out").value
    assert current(prepared.run).annotations.brief_choices() == reviews.BriefChoices(
        "June", (), {first.cluster: "Guests wait"}, {first.cluster: quote}
    )


def test_pros_and_cons_follow_the_product_and_the_property(app, summary):
    show(app, "Pros and cons")
    assert share_of(summary.properties().iloc[0]) in text_of(app)
    third = summary.properties("Amber Fork").iloc[2]
    app.selectbox(key="product").set_value("Amber Fork").run()
    app.selectbox(key="pros_and_cons_property").set_value(third.cluster).run()
    assert share_of(third) in text_of(app)
    assert f">{third.evidence}</mark>" in html_of(app)
    assert "Paper Crane Cafe" not in html_of(app)


def test_a_filter_changes_the_counts(app, prepared):
    app.select_slider[0].set_range(1.0, 2.0).run()
    unhappy = load_corpus(prepared.corpus).filter(ratings=(1, 2))
    assert f"{len(unhappy)} of 480 reviews, dated" in text_of(app)
    assert "Filter: rating from 1 to 2" in text_of(app).replace("\\", "")


def test_the_lists_can_be_left_out_and_a_saved_threshold_applies(
    app, prepared, summary, finish_jobs
):
    top = summary.properties().iloc[0]
    show(app, "Pros and cons").toggle(key="count_lists").set_value(False).run()
    predicted = current(prepared.run).model.predict(load_corpus(prepared.corpus))
    app.selectbox(key="pros_and_cons_property").set_value(top.cluster).run()
    assert f"({(predicted['cluster'] == top.cluster).sum()})" in text_of(app)
    scores = predicted.loc[predicted["cluster"] == top.cluster, "score"]
    higher = float(scores[scores > scores.min()].quantile(0.5, interpolation="lower"))
    current(prepared.run).annotations.annotator("Ann").set_thresholds({top.cluster: higher})
    finish_jobs(app).selectbox(key="pros_and_cons_property").set_value(top.cluster)
    assert f"of the reviews ({(scores >= higher).sum()})" in text_of(show(app, "Pros and cons"))
    assert "1 saved threshold" in text_of(app)


def test_any_column_is_compared_and_no_difference_is_said_to_be_none(app, summary):
    clear = summary.groups("product").query("differs != ''")["cluster"].nunique()
    assert f"beyond chance in {clear} of" in text_of(show(app, "Compare"))
    app.selectbox(key="compare_by").set_value("meal")
    assert "No difference beyond chance" in show(app, "Compare").info[0].value
    assert not app.get("vega_lite_chart")


def test_an_own_property_is_started_marked_saved_and_undone(
    prepared, model, open_page, finish_jobs
):
    for cluster in model.clusters().query("polarity == '-'")["id"][:3]:  # so some go unexplained
        current(prepared.run).annotations.annotator("Bob").discard_cluster(cluster)
    app = finish_jobs(open_page("products"))

    def click(key):
        app.button(key=key).click()
        finish_jobs(show(app, "Your properties"))

    show(app, "Unexplained").button(key="start_0").click().run()
    app.text_input(key="own_name").set_value("weather")
    app.selectbox(key="own_side").set_value("topic")
    finish_jobs(show(app, "Your properties"))
    corpus = load_corpus(prepared.corpus)
    clauses = model.find_clauses(reviews.OwnProperty("weather", side="topic"), corpus)
    found = set(clauses.query("matches")["review"])
    assert found >= {review.id for review in corpus if "weather" in review.text} != set()
    assert f"**{len(found)} reviews**" in text_of(app)
    click("listed_example_0")
    click(next(button.key for button in app.button if button.label == "Wrong"))
    now = current(prepared.run).model
    [own], [answer] = now.own_properties, now.answers
    assert (own.name, len(own.examples), answer.finding) == ("weather", 1, own.id)
    assert own.id in set(now.without_answers().predict(answer.text)["cluster"])
    assert own.id not in set(now.predict(answer.text)["cluster"])
    click("own_undo")
    assert current(prepared.run).model.answers == ()
    assert "weather" in show(app, "Trends").selectbox(key="trends_property").options
    show(app, "Your properties")
    click("own_undo")
    assert current(prepared.run).model.own_properties == ()


def test_what_is_typed_straight_before_save_is_saved(app, prepared, finish_jobs):
    show(app, "Your properties").text_input(key="own_name").set_value("weather")
    for words, name in ("rainy", "Ann"), ("sunny", "Bo"):
        app.text_area(key="own_examples").set_value(words)
        app.text_input(key="annotator").set_value(name)
        app.button(key="own_save").click()
        finish_jobs(show(app, "Your properties"))
        now = current(prepared.run)
        assert now.model.own_properties == (reviews.OwnProperty("weather", [words]),)
        assert now.definitions[-1].annotator == name


def test_own_properties_of_another_run_are_offered_until_taken(prepared, open_page, finish_jobs):
    weather, refunds = map(reviews.OwnProperty, ("weather", "refunds"))
    fitted = load_model(prepared.run)
    source = add_model(prepared.corpus, fitted.with_own_properties([weather]), "Uploaded")
    current(source).annotations.annotator("Ann").define_property(refunds)
    app = show(finish_jobs(open_page("products", run=prepared.run.id)), "Your properties")
    app.button(key="own_bring").click()
    finish_jobs(show(app, "Your properties"))
    assert set(current(prepared.run).model.own_properties) == {weather, refunds}
    current(prepared.run).annotations.annotator("Ann").remove_property("refunds")
    assert "own_bring" not in [button.key for button in show(app, "Your properties").button]


def test_a_finding_that_failed_its_check_says_so_wherever_it_is_listed(
    prepared, summary, open_page, finish_jobs, gistbench, tmp_path
):
    cluster, ann = summary.drivers()["cluster"][0], current(prepared.run).annotations.annotator("A")
    ann.answer_all(dict.fromkeys(ann.questions(20, findings=[cluster]), False))
    app = show(finish_jobs(open_page("products")), "Trends")
    options = app.selectbox(key="trends_property").options
    assert [o for o in options if "failed" in o] == [f"{summary.names[cluster]} (failed its check)"]
    app = open_page("clusters")
    app.text_input(key="cluster_search").set_value(summary.drivers()["label"][0]).run()
    assert "failed its check" in text_of(app.container(key=f"box_{cluster}"))
    current(prepared.run).model.save(saved := tmp_path / "model")
    listed = gistbench("reviews", "clusters", saved, "--json").json["clusters"]
    assert [each["id"] for each in listed if "failed" in each["check"]] == [cluster]
    assert "failed" in gistbench("reviews", "clusters", saved).out


def test_products_are_found_by_property(app, summary):
    cluster = summary.properties()["cluster"][0]
    show(app, "Find a product").multiselect[-2].set_value([cluster])
    found = show(app, "Find a product").dataframe[0].value
    assert found.to_dict() == summary.search(cluster, strict=True).to_dict()


def test_a_pasted_review_shows_its_properties_and_coloured_words(app, model):
    text = "The staff were friendly. <b>Today</b> it cost $12. The service was painfully slow."
    show(app, "Try a review").text_area[0].set_value(text)
    app.button(key="find_properties").click()
    show(app, "Try a review")
    assert set(model.predict(text)["polarity"]) == {"+", "-"}
    assert all(f"**{label}**" in text_of(app) for label in model.predict(text)["label"])
    assert ">friendly</mark>" in html_of(app)
    assert "<b>" not in html_of(app)


def test_the_model_is_applied_to_a_new_file_until_the_user_goes_back(app, finish_jobs, prepared):
    pasted = "Cons: slow service\n\nCons: slow service"
    show(app, "New file").text_area(key="new_file_text").set_value(pasted)
    app.button(key="new_file_use_text").click()
    finish_jobs(show(app, "New file"))
    assert "2 reviews, summarized" in text_of(app)
    assert "Read 2 reviews" in text_of(app)
    assert "Learned from" in [box.label for box in app.selectbox]
    assert ">slow service</mark>" in html_of(show(app, "Pros and cons"))
    assert len(prepared.workspace.items("run")) == 1
    assert "one product" in show(app, "Compare").info[0].value
    assert "480 reviews" in text_of(finish_jobs(app.button(key="unapply").click().run()))


def test_no_view_shows_an_address_or_a_phone_number_beside_a_quote(
    prepared, open_page, finish_jobs
):
    text = "Write to ann@mail.example. The staff were rude. Call me on 212-555-0142."
    content = f"text,cons\n{text},slow service; call 212-555-0142\n".encode()
    other = add_corpus(prepared.workspace, reviews.read(content, name="new.csv"))
    app = finish_jobs(open_page("products", corpus=prepared.corpus.id, applied_to=other.id))
    show(app, "Pros and cons")
    quotes = ""
    for cluster in current(prepared.run).model.predict(text)["cluster"]:
        app.selectbox(key="pros_and_cons_property").set_value(cluster)
        quotes += html_of(show(app, "Pros and cons"))
    assert re.search("█+. <mark[^>]*>The staff were rude", quotes)
    show(app, "Your properties").text_input(key="own_name").set_value("rude staff")
    finish_jobs(show(app, "Your properties"))
    tips = "".join(line.help for line in app.markdown)
    assert "Write to" in tips
    assert not re.search("mail|0142", quotes + tips)


def test_a_link_keeps_its_filter_through_a_rename(app, prepared, open_page, finish_jobs):
    key = app.multiselect[0].key
    prepared.corpus.rename("Another name")
    linked = finish_jobs(open_page("products", **{key: "Amber Fork"}))
    assert "Filter: product is Amber Fork" in text_of(linked)


def test_a_link_opens_the_applied_file(prepared, open_page, finish_jobs):
    other = add_corpus(prepared.workspace, reviews.read(b"text\nRude staff.\n", name="new"))
    app = open_page("products", corpus=prepared.corpus.id, applied_to=other.id)
    assert "1 review, summarized" in text_of(finish_jobs(app))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (
            "product,text,keywords\nA,We study graphs.,graphs\nB,On sorting graphs.,graphs\n",
            "graphs",
        ),
        ("product,text,stars\nA,The staff were rude.,1\nB,Rude staff. Great soup.,4\n", "ude"),
        ("product,pros\nA,cheap\nB,cheap\n", "cheap"),
    ],
    ids=["no polarity", "no lists", "no text"],
)
def test_every_view_copes_with_a_tiny_odd_corpus(workspace, open_page, finish_jobs, content, said):
    corpus = add_corpus(workspace, reviews.read(content.encode()))
    start_run(corpus, reviews.Settings.preset("quick", chains=1))
    app = finish_jobs(open_page("products"))
    assert "2 reviews of 2 products" in text_of(app)
    assert said in html_of(show(app, "Pros and cons"))
    for view in (
        "Brief",
        "Rating",
        "Trends",
        "Compare",
        "Find a product",
        "Unexplained",
        "Try a review",
    ):
        assert not show(app, view).error


def test_the_samples_next_month_is_one_click_and_another_undoes_it(app, prepared, finish_jobs):
    box = labelled(app.selectbox, "Corpus").key
    finish_jobs(app.button(key="add_next_month").click().run())
    assert labelled(app.selectbox, "Corpus").key != box  # or its old value could come back
    assert "570 reviews of 10 products" in text_of(app)
    assert "Added 90 reviews with" in text_of(app)
    model = current(prepared.workspace.items("run")[0]).model
    new = model.clusters().set_index("id").loc[model.new_findings[0]]
    assert plain(new.label) in app.button(key=f"listed_update_{new.name}").label

    finish_jobs(app.button(key="undo_update").click().run())
    assert "480 reviews of 10 products" in text_of(app)
    assert prepared.workspace.items("run") == [prepared.run]


def test_a_joined_corpus_tells_of_the_overlap_and_names_no_control_that_it_lacks(
    prepared, open_page, finish_jobs
):
    old = (SAMPLE_DATA / "restaurants.jsonl").read_bytes().splitlines(keepends=True)[:3]
    new = (SAMPLE_DATA / "restaurants-next-month.jsonl").read_bytes().splitlines(keepends=True)[:3]
    joined = updates.read_export(prepared.corpus, b"".join(old + new), "june.jsonl")
    assert any(map(remedies_in, joined.warnings))
    run = updates.add_export(prepared.run, joined)
    for page in ("products", "corpus"):
        app = finish_jobs(open_page(page, run=run.id))
        shown = " ".join(warning.value for warning in app.warning)
        assert "3 reviews" in shown
        assert not re.search("Columns|every row", shown)
