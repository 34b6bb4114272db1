from dataclasses import replace
from datetime import date

import pytest

from core import reviews
from core.workspace.corpora import GOLD_CLUSTERS, add_corpus, load_corpus, replace_corpus
from core.workspace.evaluations import add_gold_clusters
from tests.pages.widgets import figures, labelled

CAFES = b"""product,rating,date,city,text,pros,cons,reply
Ivy,5,2024-01-05,Leeds,The soup was hot.,hot soup; kind staff,,Thank you so much
Ivy,2,2024-03-09,York,We waited an hour for cold soup.,,slow service,We are sorry
Oak,4,2024-06-30,Leeds,Good bread.,hot soup,,Come again
"""
GOLD = b"phrase,property\nhot soup,food\n"


def open_tab(app, item, tab):
    app.session_state[f"view_{item.id}"] = tab
    return app.run()


@pytest.fixture
def cafes(workspace):
    corpus = reviews.read(CAFES, name="cafes.csv")
    return add_corpus(workspace, corpus, CAFES, filename="cafes.csv")


def test_an_upload_is_saved_once_and_described(open_page, workspace):
    app = open_page("corpus")
    app.file_uploader[0].upload("cafes.csv", CAFES).run()
    app.run()

    assert [item.name for item in workspace.items("corpus")] == ["cafes.csv"]
    assert figures(app) == {
        "Reviews": "3",
        "Products": "2",
        "Words per review": "4.3",
        "Phrases per review": "1.33",
        "Distinct phrases": "3",
    }
    assert list(app.dataframe[0].value["pros"][0]) == ["hot soup", "kind staff"]


def test_the_sample_is_one_click_away(open_page, workspace):
    app = open_page("corpus").button(key="sample_reviews").click().run()
    [item] = workspace.items("corpus")
    assert figures(app)["Reviews"] == f"{len(load_corpus(item)):,}"
    assert app.query_params["corpus"] == item.id


def test_pasted_text_is_read_and_an_empty_box_is_explained(open_page):
    app = open_page("corpus").button(key="corpus_use_text").click().run()
    assert "The box is empty" in app.error[0].value
    app.text_area(key="corpus_text").set_value(CAFES.decode())
    assert figures(app.button(key="corpus_use_text").click().run())["Reviews"] == "3"


def test_a_file_comes_from_the_data_folder(open_page, tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "cafes.csv").write_bytes(CAFES)
    monkeypatch.setenv("GISTBENCH_DATA", str(tmp_path / "data"))
    app = open_page("corpus")
    assert app.selectbox(key="corpus_file").options == ["cafes.csv"]
    assert figures(app.button(key="corpus_open_file").click().run())["Products"] == "2"


def test_a_bad_file_gives_one_message_and_saves_nothing(open_page, workspace):
    app = open_page("corpus")
    app.file_uploader[0].upload("photo.png", b"\x89PNG\r\n\x1a\n" + bytes(200)).run()
    [error] = app.error
    assert "photo.png" in error.value
    assert not app.exception
    assert workspace.items("corpus") == []


def test_the_user_names_the_text_column_where_the_reader_cannot(open_page, workspace):
    app = open_page("corpus")
    app.file_uploader[0].upload("codes.csv", b"a,b\n1,10\n2,20\n").run()
    assert "codes.csv" in app.error[0].value
    labelled(app.multiselect, "Review text").select("b").run()
    app.button(key="corpus_columns_accept").click().run()
    [item] = workspace.items("corpus")
    assert [review.text for review in load_corpus(item)] == ["10", "20"]


def test_the_readers_warnings_are_shown(open_page, workspace):
    add_corpus(workspace, replace(reviews.read(CAFES), warnings=("Row 3: $12 is no rating.",)))
    assert open_page("corpus").warning[0].value == r"Row 3: \$12 is no rating."


def test_filters_by_product_rating_date_and_kept_column(open_page, cafes):
    def texts(change):
        app = open_page("corpus")
        change(app).run()
        return list(app.dataframe[0].value["text"].str[:4])

    def york(app):
        labelled(app.multiselect, "Other columns").select("city").run()
        return labelled(app.multiselect, "city").select("York")

    assert texts(lambda app: labelled(app.multiselect, "Product").select("Oak")) == ["Good"]
    assert texts(lambda app: app.select_slider[0].set_range(4.0, 5.0)) == ["The ", "Good"]
    assert texts(lambda app: app.date_input[1].set_value(date(2024, 3, 9))) == ["The ", "We w"]
    assert texts(york) == ["We w"]


def test_a_filtered_corpus_can_be_saved(open_page, cafes, workspace):
    app = open_page("corpus")
    labelled(app.multiselect, "Product").select("Ivy").run()
    app.button(key="save_filtered").click().run()
    assert [(item.name, item.details["reviews"]) for item in workspace.items("corpus")] == [
        ("cafes.csv, filtered", 2),
        ("cafes.csv", 3),
    ]
    assert figures(app)["Products"] == "1"


def read_again(app, item, **roles):
    for label, headers in roles.items():
        labelled(app.multiselect, label).set_value(headers)
        open_tab(app, item, "Columns")
    app.button(key=f"columns_{item.id}_accept").click()
    return open_tab(app, item, "Columns")


def test_another_reading_replaces_a_corpus_and_keeps_its_gold_clusters(open_page, cafes, workspace):
    add_gold_clusters(cafes, GOLD, "gold.csv")
    app = open_tab(open_page("corpus"), cafes, "Columns")
    labelled(app.selectbox, "The texts are").select("cons")
    labelled(app.selectbox, "Language").select("de")
    read_again(app, cafes, **{"Review text": ["text", "reply"]})

    [new] = workspace.items("corpus")
    assert (new.name, load_corpus(new).side, load_corpus(new).language) == (
        "cafes.csv",
        "cons",
        "de",
    )
    assert app.dataframe[0].value["text"][0] == "The soup was hot.\nThank you so much"
    assert (new.read(GOLD_CLUSTERS), new.details["gold_clusters"]) == (GOLD, "gold.csv")


@pytest.mark.parametrize(
    "work",
    [
        lambda item: item.write("evaluation", b"figures"),
        lambda item: item.workspace.add("run", "uploaded", parent=item),
        lambda item: item.workspace.add("run", "r", parent=item, details={"options": {}}).append(
            "annotations", "an edit"
        ),
    ],
)
def test_a_reading_on_which_work_rests_stays(cafes, workspace, work):
    work(cafes)
    replace_corpus(cafes, reviews.read(CAFES, columns={"text": "reply"}))
    names = [item.name for item in workspace.items("corpus")]
    assert names == ["cafes.csv", "cafes.csv (earlier reading)"]


def test_confirming_a_reading_keeps_the_corpus_and_settles_its_guesses(workspace):
    content = b"Said,n\nThe soup was hot,1\n"
    item = add_corpus(workspace, reviews.read(content), content, filename="f.csv")
    assert load_corpus(item).warnings
    options = {"columns": {"text": "Said"}}
    confirmed = replace_corpus(item, reviews.read(content, **options), read=options)
    assert (confirmed.id, load_corpus(confirmed).warnings) == (item.id, ())


def test_column_choices_outlive_a_change_of_layout(open_page, cafes):
    app = open_tab(open_page("corpus"), cafes, "Columns")
    labelled(app.selectbox, "Product").select("city")
    open_tab(app, cafes, "Columns")
    for separator in (";", ","):  # the first finds no such column
        labelled(app.selectbox, "Separator").select(separator)
        open_tab(app, cafes, "Columns")
    assert labelled(app.selectbox, "Product").value == "city"


def test_the_file_after_a_refused_one_is_read(open_page, workspace):
    app = open_page("corpus")
    app.file_uploader[0].upload("photo.png", b"\x89PNG\r\n\x1a\n" + bytes(200)).run()
    app.file_uploader[0].upload("cafes.csv", CAFES).run()
    assert [item.name for item in workspace.items("corpus")] == ["cafes.csv"]


def test_a_refusal_comes_with_the_control_that_it_names(open_page):
    app = open_page("corpus")
    app.file_uploader[0].upload("f.csv", b"text,pros\nsoup,a,b,c\nbread,d,e,f\n").run()
    assert "“Separator” under “File layout”" in app.error[0].value
    assert labelled(app.selectbox, "Separator").value is None


def test_a_link_chooses_the_corpus_and_a_stale_one_says_so(open_page, cafes, workspace):
    add_corpus(workspace, load_corpus(cafes).filter(products="Oak"))
    assert figures(open_page("corpus", corpus=cafes.id))["Reviews"] == "3"
    app = open_page("corpus", corpus="deleted")
    assert ("not in this workspace" in app.warning[0].value, figures(app)) == (True, {})
    assert figures(app.button(key="leave_link").click().run())["Reviews"] == "1"


def test_a_link_to_a_corpus_outweighs_a_run_of_another(open_page, cafes, workspace):
    other = add_corpus(workspace, load_corpus(cafes).filter(products="Oak"))
    run = workspace.add("run", "run", parent=cafes)
    assert figures(open_page("corpus", run=run.id))["Reviews"] == "3"
    assert figures(open_page("corpus", corpus=other.id, run=run.id))["Reviews"] == "1"
