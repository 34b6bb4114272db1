from core.workspace.runs import run_status


def test_one_click_summarizes_the_sample_and_a_second_trains_nothing(
    open_page, finish_jobs, workspace
):
    for _ in range(2):
        app = open_page("home").button(key="try_reviews").click().run()
        assert app.title[0].value == "Products"
        finish_jobs(app)
    assert [run_status(run) for run in workspace.items("run")] == ["finished"]


def test_one_click_outlines_the_sample_book(open_page, workspace):
    app = open_page("home").button(key="try_contents").click().run()
    [book] = workspace.items("document")
    assert (app.title[0].value, app.selectbox(key="pick_document").value) == ("Generate", book.id)


def test_a_file_that_cannot_be_read_is_explained_in_place(open_page, workspace):
    app = open_page("home")
    app.file_uploader[1].upload("scan.pdf", b"%PDF-1.4 and nothing more").run()
    assert "scan.pdf" in app.error[0].value
    assert (app.title[0].value, workspace.items("document")) == ("Gistbench", [])
