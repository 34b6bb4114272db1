"""The pages as a signed-in user meets them. The provider itself is tested in a browser."""

import json

import pytest
import streamlit as st

from core.workspace import Access, User
from core.workspace.access import EVERYONE
from core.workspace.runs import as_uploaded, exported
from pages.common.navigation import PAGES
from tests.pages.widgets import text_of


@pytest.fixture
def become(workspace, monkeypatch):
    monkeypatch.setenv("GISTBENCH_ALLOW", "uni.example")
    monkeypatch.setenv("GISTBENCH_TEACHERS", "t@uni.example")

    def become(address):
        claims = {"iss": "provider", "sub": address, "email": address}
        monkeypatch.setattr(st, "user", {"is_logged_in": bool(address), **claims})

    return become


@pytest.mark.parametrize("page", PAGES)
def test_every_page_asks_for_sign_in_and_shows_nothing_else(open_page, prepared, become, page):
    become(None)
    app = open_page(page, run=prepared.run.id)
    assert ([button.label for button in app.button], len(app.selectbox)) == (["Sign in"], 0)


def test_an_address_that_the_provider_has_not_confirmed_is_refused(open_page, become):
    become("t@uni.example")
    st.user["email_verified"] = False
    assert "no confirmed" in open_page("workspace").error[0].value


def test_the_host_is_told_of_a_token_with_no_address(open_page, become, caplog):
    become("t@uni.example")
    del st.user["email"]
    assert "no “email” claim" in open_page("workspace").error[0].value
    assert "no “email” claim" in caplog.text


def test_a_private_id_in_a_link_opens_nothing_that_a_cache_holds(open_page, prepared, become):
    become("t@uni.example")
    assert len(open_page("clusters", run=prepared.run.id).selectbox) >= 2
    prepared.corpus.share({})
    become("ann@uni.example")
    app = open_page("clusters", run=prepared.run.id, corpus=prepared.corpus.id)
    assert (len(app.selectbox), "not shared with you" in app.warning[0].value) == (0, True)
    assert app.button(key="leave_link").click().run().button(key="sample_reviews")


def test_annotations_carry_the_signed_in_address_even_through_a_file(open_page, prepared, become):
    def approve(address):
        become(address)
        app = open_page(
            "annotate", run=prepared.run.id, annotator="The teacher", task="Check phrases"
        )
        approval = next(b for b in app.button if b.key and b.key.startswith("approve"))
        return approval.click().run()

    prepared.run.share({EVERYONE: Access.READ, "ann@uni.example": Access.ANNOTATE})
    approve("ann@uni.example")
    become("bo@uni.example")
    app = open_page("annotate", run=prepared.run.id, task="Check phrases")
    assert "shared with you to read" in text_of(app)
    assert [button.label for button in app.main.button if not button.disabled] == ["Skip"]
    approve("t@uni.example")
    records = prepared.run.records("annotations")
    authors = [(record.author, record.data["annotator"]) for record in records]
    assert authors == [("ann@uni.example",) * 2, ("t@uni.example",) * 2]

    own = prepared.workspace.seen_by(User("ann@uni.example")).get(prepared.run.id)
    uploaded = json.loads(as_uploaded(own, exported(own)))
    names = [entry["annotator"] for entry in uploaded["entries"]]
    assert names == ["ann@uni.example", "t@uni.example (imported by ann@uni.example)"]


def test_a_mistyped_address_is_refused_and_a_right_one_shared_with(open_page, workspace, become):
    item = workspace.seen_by(User("ann@uni.example")).add("corpus", "a", details={"reviews": 1})
    become("ann@uni.example")
    app = open_page("workspace").button(key=f"share_{item.id}").click().run()
    app.text_input(key=f"annotate_{item.id}").set_value("bo@unl.example")
    assert "may not use" in app.button(key="save_sharing").click().run().error[0].value
    app.text_input(key=f"annotate_{item.id}").set_value("bo@uni.example")
    app.button(key="save_sharing").click().run()
    assert workspace.get(item.id).shared == {"bo@uni.example": Access.ANNOTATE}
    app = open_page("workspace").button(key=f"share_{item.id}").click().run()
    assert app.text_input(key=f"annotate_{item.id}").value == "bo@uni.example"


def test_half_a_set_up_lets_nobody_in(open_page, workspace, monkeypatch):
    workspace.seen_by(User("ann@uni.example")).add("corpus", "Private", details={"reviews": 1})
    assert "private work" in open_page("workspace").error[0].value
    monkeypatch.setenv("GISTBENCH_NO_SIGN_IN", "1")
    assert "Private" in text_of(open_page("workspace"))
    monkeypatch.setenv("GISTBENCH_ALLOW", "uni.example")
    assert "no sign-in provider" in open_page("workspace").error[0].value.replace("\\", "")
    monkeypatch.delenv("GISTBENCH_ALLOW")
    monkeypatch.setattr(st, "user", {"is_logged_in": True, "email": "ann@uni.example"})
    assert "nobody is allowed" in open_page("workspace").error[0].value


def test_a_server_open_to_the_network_warns_on_the_page(open_page, monkeypatch, caplog):
    assert len(open_page("workspace").warning) == 0
    usual = st.get_option
    monkeypatch.setattr(
        st, "get_option", lambda name: "192.0.2.1" if name == "server.address" else usual(name)
    )
    assert "beyond this computer" in open_page("workspace").warning[0].value
    assert caplog.text.count("beyond this computer") == 1
