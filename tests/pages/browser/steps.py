"""What a person does in a tab."""

from pathlib import Path


def keyed(tab, key):
    return tab.locator(f".st-key-{key}")


def charts(tab):
    return tab.get_by_test_id("stVegaLiteChart")


def press(tab, label):
    tab.get_by_role("button", name=label).first.click()


def open_view(tab, label):
    tab.get_by_role("tab", name=label).click()


def visit(tab, title):
    tab.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
    tab.get_by_role("heading", name=title, exact=True, level=1).wait_for()


def upload(tab, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    tab.locator("input[type=file]").first.set_input_files(file)


def download(tab, label):
    with tab.expect_download() as started:
        tab.get_by_test_id("stDownloadButton").get_by_role("button", name=label).first.click()
    return Path(started.value.path()).read_bytes()
