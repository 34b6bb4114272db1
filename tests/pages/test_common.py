import threading

import pandas as pd
from streamlit.testing.v1 import AppTest

from core import InputError
from core._files import WORKBENCH
from core._tables import to_csv
from pages.common.navigation import PAGES


def background_page(item, work):
    import streamlit as st

    from pages.common import background

    st.text(background(item, "job", work))


def documents_page():
    import streamlit as st

    from pages.common import pick_documents

    st.text(" and ".join(book.item.name for book in pick_documents("Books", key="books")))


def test_every_page_is_listed():
    assert {script.stem for script in (WORKBENCH / "pages").glob("*.py")} == set(PAGES)


def test_downloads_hold_no_formula_and_keep_their_numbers():
    frame = pd.DataFrame({"=a": ["=1+1", "é"], "b": [-1, 2]}, pd.Index(["+x", "y"], name="id"))
    assert to_csv(frame).decode("utf-8-sig").split() == ["id,'=a,b", "'+x,'=1+1,-1", "y,é,2"]


def test_a_background_job_runs_once_across_reloads(workspace):
    item, release, calls = workspace.add("corpus", "c"), threading.Event(), []

    def work(progress, stop):
        calls.append(progress("Counting $1 coins", 1, 4))
        release.wait()
        return "four coins"

    def reload():
        return AppTest.from_function(background_page, args=(item, work), default_timeout=60).run()

    [bar] = reload().progress
    assert (bar.value, bar.text) == (25, r"Counting \$1 coins: 1 of 4")
    release.set()
    item.job("job").wait()
    assert reload().text[0].value == "four coins"
    assert len(calls) == 1


def test_a_failed_job_says_why_and_can_be_tried_again(workspace, finish_jobs):
    item, outcomes = workspace.add("corpus", "c"), ["fine", None]

    def work(progress, stop):
        if (outcome := outcomes.pop()) is None:
            raise InputError("The disk is full.")
        return outcome

    app = AppTest.from_function(background_page, args=(item, work), default_timeout=60)
    assert finish_jobs(app.run()).error[0].value == "The disk is full."
    assert finish_jobs(app.button[0].click().run()).text[0].value == "fine"


def test_documents_are_offered_then_added_to_the_choice(workspace):
    app = AppTest.from_function(documents_page, default_timeout=60).run()
    assert app.button(key="sample_book").click().run().text[0].value == "Sample book"
    app.button(key="books_add").click().run()
    app.file_uploader[0].upload("notes.md", b"# A\n\nOne.\n\n# B\n\nTwo.").run()
    assert app.text[0].value == "Sample book and notes.md"
    assert workspace.items("document")[0].details["sections"] == 2


def test_a_damaged_workspace_is_explained(workspace, open_page, tmp_path, monkeypatch):
    (tmp_path / "workspace.sqlite").write_bytes(b"not a database" * 100)
    monkeypatch.setenv("GISTBENCH_WORKSPACE", str(tmp_path))
    assert "is damaged" in open_page("home").error[0].value
