"""A real server on the test's workspace, and tabs of Chromium that can reach no other host."""

import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from core._files import WORKBENCH

PATIENCE = 180  # seconds: only a hang should ever reach it
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser")  # the lightest first
CHROMIUM_OPTIONS = [
    "--disable-gpu",  # emulating one costs more than drawing without
    # Routing requests through Playwright would turn the browser's cache off.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.browser)


class Server:
    def __init__(self, log):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = log
        self._process = None

    def start(self):
        options = [f"--server.port={self.port}", "--server.headless=true"]
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "streamlit", "run", WORKBENCH / "app.py", *options],
                cwd=self.log.parent,
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + PATIENCE
        while self.url not in self.log.read_text():
            assert self._process.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.1)

    def kill(self):
        """As a power cut would: the server has no chance to tidy up."""
        self._process.kill()
        self._process.wait()


@pytest.fixture(scope="session")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    path = next(filter(None, map(shutil.which, CHROMIUMS)), None)
    if path is None:
        pytest.skip("there is no chromium on the PATH")
    playwright.expect.set_options(timeout=PATIENCE * 1000)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=CHROMIUM_OPTIONS)
        yield browser
        browser.close()


@pytest.fixture
def server(chromium, workspace, tmp_path):
    running = Server(tmp_path / "server.log")
    running.start()
    yield running
    running.kill()


@pytest.fixture
def settle():
    """Waits until the page's script has ended, and checks that it raised nothing."""

    def settle(tab):
        for _ in range(2):  # a click takes a moment to start the script, and a rerun another
            tab.wait_for_timeout(200)
            tab.wait_for_selector(
                '[data-testid="stApp"][data-test-script-state="notRunning"]'
                '[data-test-connection-state="CONNECTED"] :is(h1, .stException)'
            )
        assert tab.get_by_test_id("stException").all_inner_texts() == []

    return settle


@pytest.fixture
def new_tab(chromium, server, settle):
    """Opens a page at 1280 by 720. A request for another address fails the test."""
    context = chromium.new_context(viewport={"width": 1280, "height": 720})
    context.set_default_timeout(PATIENCE * 1000)
    requested = []
    context.on("request", lambda request: requested.append(request.url))

    def new_tab(page="home"):
        tab = context.new_page()
        tab.goto(f"{server.url}/{'' if page == 'home' else page}")
        settle(tab)
        return tab

    yield new_tab
    shown = [
        text
        for tab in context.pages
        for text in tab.get_by_test_id("stException").all_inner_texts()
    ]
    context.close()
    assert shown == []
    ours = (f"{server.url}/", f"blob:{server.url}/", "data:")
    assert [url for url in requested if not url.startswith(ours)] == []
