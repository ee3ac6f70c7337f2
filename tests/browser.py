"""The `browser` fixture: a real, headless Chromium, driven by Playwright."""

import os
import shutil

import pytest


@pytest.fixture(scope="session")
def browser():
    """The Chromium that TEXTCOMB_BROWSER names, else one on PATH, else Playwright's own."""
    from playwright.sync_api import Error, sync_playwright

    installed = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    path = os.environ.get("TEXTCOMB_BROWSER") or next(installed, None)
    with sync_playwright() as playwright:
        try:
            launched = playwright.chromium.launch(executable_path=path)
        except Error as error:
            stop = pytest.fail if os.environ.get("TEXTCOMB_REQUIRE_DATA") else pytest.skip
            stop(f"no browser: run `playwright install chromium` ({error.message[:200]})")
        yield launched
        launched.close()
