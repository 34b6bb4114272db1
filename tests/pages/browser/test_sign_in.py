"""A class on one server, signed in through a real OpenID Connect provider on this computer."""

import secrets

import pytest

from tests.pages.browser.steps import press, visit

expect = pytest.importorskip("playwright.sync_api").expect
provider_mock = pytest.importorskip("oidc_provider_mock")

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:authlib")


@pytest.fixture
def provider():
    with provider_mock.run_server_in_thread() as running:
        yield f"http://127.0.0.1:{running.server_port}"


@pytest.fixture
def workspace(workspace, provider, tmp_path, monkeypatch):
    """The server starts after this, in `tmp_path`."""
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "secrets.toml").write_text(
        f"""[auth]
        redirect_uri = "http://127.0.0.1:{{port}}/oauth2callback"
        cookie_secret = "{secrets.token_hex(32)}"
        client_id = "gistbench"
        client_secret = "{secrets.token_hex(16)}"
        server_metadata_url = "{provider}/.well-known/openid-configuration"
        """
    )
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")  # the provider has no certificate
    monkeypatch.setenv("GISTBENCH_ALLOW", "uni.example")
    monkeypatch.setenv("GISTBENCH_TEACHERS", "t@uni.example")
    return workspace


@pytest.fixture
def sign_in(chromium, server, settle):
    """Opens a link in a browser of one person's own."""
    browsers = []

    def sign_in(account, link):
        browsers.append(browser := chromium.new_context(viewport={"width": 1280, "height": 720}))
        browser.set_default_timeout(180_000)
        tab = browser.new_page()
        tab.goto(f"{server.url}/{link}")
        settle(tab)
        assert tab.get_by_test_id("stMain").get_by_role("button").all_inner_texts() == ["Sign in"]
        press(tab, "Sign in")
        tab.get_by_placeholder("sub").fill(account)
        press(tab, "Authorize")
        expect(tab.get_by_role("button", name="Sign out")).to_be_visible()
        return tab

    yield sign_in
    for browser in browsers:
        browser.close()


def heading(tab, title):
    return tab.get_by_role("heading", name=title, level=1, exact=True)


def test_two_students_keep_their_own_work_and_a_stranger_is_refused(
    sign_in, server, workspace, settle
):
    ann = sign_in("ann@uni.example", "generate")  # a link straight to a page of a fresh server
    expect(heading(ann, "Generate")).to_be_visible()
    press(ann, "Sample lecture")
    expect(ann.get_by_role("button", name="Export")).to_be_visible()
    [lecture] = workspace.items("document")
    assert lecture.owner == "ann@uni.example"

    link = f"generate?document={lecture.id}"
    bo = sign_in("bo@uni.example", link)
    expect(bo.get_by_text("is not shared with you")).to_be_visible()

    visit(ann, "Workspace")
    press(ann, "Share")
    ann.get_by_label("These people may read").fill("Bo@uni.example")
    press(ann, "Save")
    expect(ann.get_by_text("shared with bo@uni.example")).to_be_visible()
    press(ann, "Share")
    expect(ann.get_by_label("These people may read")).to_have_value("bo@uni.example")
    bo.goto(f"{server.url}/{link}")
    expect(bo.get_by_role("button", name="Export")).to_be_visible()
    visit(bo, "Workspace")
    expect(bo.get_by_text("from ann@uni.example, to read")).to_be_visible()
    settle(bo)
    assert bo.get_by_role("button", name="Delete").count() == 0

    stranger = sign_in("eve@mail.example", link)
    stranger.get_by_test_id("stSidebarNav").get_by_text("Workspace", exact=True).click()
    settle(stranger)
    shown = stranger.get_by_test_id("stMain").inner_text()
    assert ("may not use this server" in shown, "lecture" in shown) == (True, False)

    other_tab = bo.context.new_page()
    other_tab.goto(f"{server.url}/{link}")
    expect(other_tab.get_by_role("button", name="Export")).to_be_visible()
    press(bo, "Sign out")
    expect(other_tab.get_by_role("button", name="Sign in")).to_be_visible()
    expect(other_tab.get_by_role("button", name="Export")).to_have_count(0)
