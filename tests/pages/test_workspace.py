import pytest

from core import reviews, toc
from core.workspace.corpora import add_corpus
from core.workspace.runs import add_model, load_model
from tests.pages.widgets import text_of


def names(workspace, *kinds):
    return [item.name for kind in kinds for item in workspace.items(kind)]


def test_everything_saved_is_listed(open_page, prepared):
    listed = text_of(open_page("workspace"))
    assert f"{prepared.corpus.details['reviews']} reviews" in listed
    assert f"{len(load_model(prepared.run).clusters())} clusters" in listed
    assert "**Sample book**" in listed


def test_a_new_name_stays_text_and_an_empty_one_is_refused(open_page, prepared):
    run = prepared.run
    app = open_page("workspace").button(key=f"rename_{run.id}").click().run()
    app.text_input(key=f"name_{run.id}").set_value(" ")
    assert "cannot be empty" in app.button(key="save_name").click().run().error[0].value
    app.text_input(key=f"name_{run.id}").set_value("$12 soup, $30 steak")
    assert r"\$12 soup, \$30 steak" in text_of(app.button(key="save_name").click().run())
    assert names(prepared.workspace, "run") == ["$12 soup, $30 steak"]


def test_deleting_asks_first_takes_the_runs_and_can_be_undone(open_page, prepared):
    app = open_page("workspace").button(key=f"delete_{prepared.corpus.id}").click().run()
    assert names(prepared.workspace, "run") == ["Run 1"]
    app.button(key="confirm_delete").click().run()
    assert names(prepared.workspace, "corpus", "run", "document") == ["Sample book"]
    app.button(key=f"restore_{prepared.corpus.id}").click().run()
    assert names(prepared.workspace, "run") == ["Run 1"]


def test_a_reset_keeps_a_model_that_was_uploaded_onto_the_sample(open_page, prepared):
    add_model(prepared.corpus, load_model(prepared.run), "theirs")
    app = open_page("workspace").button(key="reset").click().run()
    app.button(key="reset_samples").click().run()
    assert names(prepared.workspace, "run", "document") == ["theirs"]
    assert app.button(key=f"restore_{prepared.run.id}")


def test_a_reset_takes_the_samples_or_everything(open_page, prepared):
    add_corpus(prepared.workspace, reviews.read(b"text\nGood soup here.\n", name="mine.csv"))
    app = open_page("workspace").button(key="reset").click().run()
    app.button(key="reset_samples").click().run()
    assert names(prepared.workspace, "corpus", "run", "document") == ["mine.csv"]
    assert app.button(key="reset").click().run().button(key="reset_all").disabled
    app.checkbox(key="sure").check().run().button(key="reset_all").click().run()
    assert names(prepared.workspace, "corpus") == []
    app.button(key="empty_bin").click().run().button(key="confirm_erase").click().run()
    assert list((prepared.workspace.folder / "files").iterdir()) == []


def test_the_host_can_turn_deleting_off(open_page, prepared, monkeypatch):
    monkeypatch.setenv("GISTBENCH_NO_DELETE", "1")
    labels = {button.label for button in open_page("workspace").button}
    assert labels == {"Upload a model", "Open", "Rename"}


def test_an_uploaded_review_model_becomes_a_run_and_a_damaged_one_does_not(open_page, prepared):
    content = load_model(prepared.run).to_bytes()
    app = open_page("workspace").button(key="upload_model").click().run()
    app.file_uploader[0].upload("cut.model", content[:-99]).run()
    assert "cut.model is damaged" in app.error[0].value

    app = open_page("workspace").button(key="upload_model").click().run()
    app.file_uploader[0].upload("theirs.model", content).run()
    uploaded, _ = prepared.workspace.items("run")
    assert (uploaded.name, load_model(uploaded).to_bytes()) == ("theirs", content)
    assert "trained elsewhere" in open_page("train", run=uploaded.id).info[0].value


def test_an_uploaded_title_model_is_saved(open_page, workspace):
    book = toc.read(b"# Soup\n\nSoup is hot.\n\n# Bread\n\nBread is baked.", name="food.md")
    content = toc.train([book], method="fg").to_bytes()
    app = open_page("workspace").button(key="upload_model").click().run()
    app.radio(key="model_kind").set_value("Titles").run()
    app.file_uploader[0].upload("food.model", content).run()
    assert names(workspace, "title_model") == ["food"]
    assert "title model: fg" in text_of(app)


@pytest.mark.parametrize(
    ("page", "parameter", "linked", "deleted"),
    [
        ("clusters", "run", "run", "run"),
        ("clusters", "run", "run", "corpus"),
        ("corpus", "corpus", "corpus", "corpus"),
        ("products", "applied_to", "corpus", "corpus"),
        ("generate", "document", "document", "document"),
    ],
)
def test_a_link_to_the_bin_shows_nothing_else(
    open_page, prepared, page, parameter, linked, deleted
):
    add_corpus(prepared.workspace, reviews.read(b"text\nRude staff.\n", name="other"))
    item, gone = getattr(prepared, linked), getattr(prepared, deleted)
    gone.delete()
    app = open_page(page, **{parameter: item.id})
    assert (app.warning[0].value, len(app.selectbox)) == (f"“{gone.name}” is in the bin.", 0)
    assert app.button(key="restore_linked").click().run().selectbox
    assert prepared.workspace.find(item.id)
