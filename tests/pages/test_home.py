from core.workspace.corpora import load_corpus
from core.workspace.runs import run_status
from tests.reviews.reading.files import TEXTS, workbook


def test_an_upload_says_what_was_read_and_a_correction_replaces_it(
    open_page, workspace, monkeypatch
):
    monkeypatch.setattr("core.workspace.runs.resume", lambda run: None)  # no model is needed
    rows = [["Tent", "Comment"], *(["Ridge", text] for text in TEXTS)]
    june = [rows[0], *(["Dome", f"{text} Again."] for text in TEXTS[:2])]
    app = open_page("home")
    app.file_uploader[0].upload("t.xlsx", workbook({"May": rows, "June": june})).run()
    assert app.title[0].value == "Products"
    assert any("Read 6 reviews" in c.value and "“Tent”" in c.value for c in app.caption)
    assert "read the sheet 'May', not 'June'" in app.warning[0].value

    app.switch_page("pages/products.py").run().button(key="correct_all").click().run()
    [corpus] = workspace.items("corpus")
    assert (corpus.name, len(load_corpus(corpus))) == ("t.xlsx", 8)
    assert len(workspace.items("run", corpus)) == 1


def test_one_click_summarizes_the_sample_and_a_second_trains_nothing(
    open_page, finish_jobs, workspace, small_sample
):
    for _ in range(2):
        app = open_page("home").button(key="try_reviews").click().run()
        assert app.title[0].value == "Products"
        finish_jobs(app)
    assert [run_status(run) for run in workspace.items("run")] == ["finished"]


def test_one_click_outlines_the_sample_book(open_page, workspace):
    app = open_page("home").button(key="try_contents").click().run()
    [book] = workspace.items("document")
    assert app.title[0].value == "Generate"
    assert app.selectbox(key=f"pick_document_{book.id}").value == book.id


def test_a_file_that_cannot_be_read_is_explained_in_place(open_page, workspace):
    app = open_page("home")
    app.file_uploader[1].upload("scan.pdf", b"%PDF-1.4 and nothing more").run()
    assert "scan.pdf" in app.error[0].value
    assert (app.title[0].value, workspace.items("document")) == ("Gistbench", [])
