import lxml.html
import pytest

from core import samples, toc
from core.toc import Node
from core.workspace.documents import add_document
from core.workspace.samples import sample_document
from tests.pages.widgets import labelled, text_of


@pytest.fixture
def book(workspace):
    return sample_document(workspace, "book")


@pytest.fixture
def open_view(workspace, open_page, finish_jobs):
    """Opens Compare, and gives it with a function that reruns it on the same view."""

    def open_view(view, **query):
        app = finish_jobs(open_page("compare", compare_view=view, **query))

        def rerun(_changed=None):
            app.session_state["compare_view"] = view
            app.run()
            assert not app.exception, app.exception[0].stack_trace

        rerun()
        for job in workspace.jobs.running():
            job.wait()
        rerun()
        return app, rerun

    return open_view


def rows_of(app):
    [table] = [html.proto.body for html in app.get("html") if "<table" in html.proto.body]
    return lxml.html.fromstring(table).findall("tbody/tr")


def test_the_trees_stand_row_for_row(book, open_view):
    app, rerun = open_view("Side by side")
    rerun(labelled(app.pills, "Methods").set_value(["hd"]))
    expected = toc.evaluate(samples.book(), model=toc.load(), method="hd", title_words=None).titles
    rows = rows_of(app)
    assert len(rows) == len(expected) == 57
    for (author, generated), title in zip(rows, expected.itertuples(), strict=True):
        assert author.text_content() == f"{title.section} {title.reference}"
        assert generated.text_content().startswith(f"{title.rouge_1:.2f}{title.title}")
        assert bool(generated.findall("mark")) == (title.rouge_1 > 0)
    rerun(app.selectbox(key="shown_titles").select("Changed by the global model"))
    overruled = [row.find(".//s").text for row in rows_of(app)]
    assert overruled == list(expected.query("changed")["local_title"]) != []


def test_a_heading_stays_text(workspace, open_view):
    heading = "<img src=x> $12 soup, $30 steak"
    add_document(workspace, Node(children=(Node(heading, "The soup is hot."),)), "menu.md")
    app, _ = open_view("Side by side")
    assert rows_of(app)[0][0].text_content() == f"1 {heading}"


def test_a_document_with_no_headings_is_sent_to_generate(workspace, open_page):
    sample_document(workspace, "lecture")
    assert "no headings" in open_page("compare").info[0].value


def test_the_scores_are_the_librarys(book, open_view):
    app, _ = open_view("Scores")
    expected = toc.evaluate(samples.book(), model=toc.load(), title_words=None).scores
    shown = app.dataframe[0].value
    assert list(shown["method"]) == ["Default", "HD", "FD", "HG", "FG", "Keyword"]
    assert list(shown["rouge_w"]) == list(expected["rouge_w"])


def test_the_experiment_is_kept(workspace, open_view, finish_jobs):
    short = Node(children=samples.book().children[:3])
    book = add_document(workspace, short, "short.md")
    app, rerun = open_view("The thesis's experiment")
    rerun(app.number_input(key="splits").set_value(1))
    rerun(app.button(key="run_experiment").click())
    finish_jobs(app)
    book.workspace.jobs.abandon(book.id)  # as a restart would
    app, _ = open_view("The thesis's experiment")
    expected = toc.evaluate(short, randomizations=1).scores
    assert list(app.dataframe[0].value["rouge_1"]) == list(expected["rouge_1"])


def test_rankings_add_up_to_table_4_4_and_can_be_undone(book, open_view):
    headings = {node.title.lower() for _, node in samples.book().walk()}

    def prefer_the_author(app, rerun):
        assert app.button(key="save_ranking").disabled
        for control in app.segmented_control:
            control.set_value(1 if control.label.strip("*") in headings else 2)
        rerun()
        rerun(app.button(key="save_ranking").click())

    def table(app):
        rows = app.dataframe[0].value.itertuples()
        return {(row.method, row.against): row.better + row.worse + row.equal for row in rows}

    ada, rerun = open_view("Blind ranking", annotator="Ada")
    prefer_the_author(ada, rerun)
    rerun(ada.button(key="skip_ranking").click())
    shown = [control.label for control in ada.segmented_control]
    prefer_the_author(ada, rerun)
    prefer_the_author(*open_view("Blind ranking", annotator="Bo"))
    rerun()
    assert table(ada) == {("Reference", "HD"): 3, ("Reference", "FD"): 3, ("HD", "FD"): 3}
    against_hd = ada.dataframe[0].value.iloc[0]
    assert against_hd["better"] > against_hd["worse"] == 0
    assert "Judges: 2" in text_of(ada)
    rerun(labelled(ada.button, "Undo").click())
    assert set(table(ada).values()) == {2}
    assert [control.label for control in ada.segmented_control] == shown


def test_a_name_and_a_rank_that_come_with_the_click_are_saved(book, open_view):
    app, rerun = open_view("Blind ranking", annotator="An")

    def save_straight_after(name, first_rank):
        for control in app.segmented_control:
            control.set_value(1)
        rerun()
        app.text_input(key="annotator").set_value(name)
        app.segmented_control[0].set_value(first_rank)
        rerun(app.button(key="save_ranking").click())

    save_straight_after("Ann", 2)
    [record] = book.records("title_rankings")
    assert (record.author, set(record.data["ranks"].values())) == ("Ann", {1, 2})
    for name, rank, refusal in ("Ann", None, "has no rank"), ("", 1, "name is empty"):
        save_straight_after(name, rank)
        assert refusal in app.error[0].value
    assert book.records("title_rankings") == [record]


def test_a_judge_sees_a_section_once_whatever_the_methods_and_the_case_of_the_name(book, open_view):
    app, rerun = open_view("Blind ranking", annotator="Ann")
    judged = app.text[0].value
    for control in app.segmented_control:
        control.set_value(1)
    rerun()
    rerun(app.button(key="save_ranking").click())
    following = app.text[0].value
    rerun(app.text_input(key="annotator").set_value("ann"))
    assert app.text[0].value == following != judged

    # Every other section is skipped, so only the judged one could come again.
    [first] = [record.data for record in book.records("title_rankings")]
    for section in {toc.section_number(p) for p, _ in samples.book().walk()} - {first["section"]}:
        book.append("title_rankings", first | {"section": section, "ranks": {}}, "ANN")
    rerun(app.multiselect[0].set_value(["hd", "keyword"]))
    assert "every section" in app.success[0].value


def test_each_models_rankings_are_shown_and_a_verdict_counts_once(book, open_view):
    def rank(judge, model, **ranks):
        contest = {"setting": f"{model}, reference lengths", "methods": list(ranks)[1:]}
        titles = dict.fromkeys(ranks, "a")
        book.append(
            "title_rankings", contest | {"section": "1", "ranks": ranks, "titles": titles}, judge
        )

    rank("Ann", "shipped", reference=1, hd=2)
    rank("ann", "shipped", reference=2, hd=1, fd=3)
    rank("Ann", "trained", reference=2, hd=1)
    app, _ = open_view("Blind ranking")
    shipped, trained = (
        table.value[["better", "worse"]].to_numpy().tolist() for table in app.dataframe
    )
    assert (shipped, trained) == ([[1, 0]] * 3, [[0, 1]])
    assert "Judges: 1" in text_of(app)
