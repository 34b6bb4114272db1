"""Check that a starting server has the checkout's theme, and gives a first result for each job."""

import shutil
import sys
import time
import tomllib
from pathlib import Path

from playwright.sync_api import Error, Page, expect, sync_playwright

PATIENCE = 180  # seconds
CONFIGURATION = Path(__file__).resolve().parents[1] / ".streamlit" / "config.toml"


def open_when_ready(page: Page, url: str) -> None:
    for _ in range(PATIENCE):
        try:
            page.goto(url)
            return
        except Error:
            time.sleep(1)
    sys.exit(f"Nothing answered at {url}.")


def main(url: str) -> None:
    colour = tomllib.loads(CONFIGURATION.read_text())["theme"]["light"]["primaryColor"]
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as driver:
        chromium = shutil.which("chromium-headless-shell")
        page = driver.chromium.launch(executable_path=chromium).new_page()
        for label in ("Summarize the sample reviews", "Outline the sample book"):
            open_when_ready(page, url)
            button = page.get_by_role("button", name=label)
            expect(button).to_have_css("background-color", f"rgb{tuple(bytes.fromhex(colour[1:]))}")
            button.click()
            expect(page.get_by_role("button", name="Export").first).to_be_visible()
            expect(page.get_by_test_id("stException")).to_have_count(0)
    print("The installed workbench does both jobs.")


if __name__ == "__main__":
    main(sys.argv[1])
