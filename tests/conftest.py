"""Fixtures that several layers' tests share."""

import os
import shutil

import pytest

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Playwright keeps an event loop running, so it is closed after each module."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """A fresh page. `page.errors` lists console errors and exceptions, and `page.urls` all requests."""
    context = browser.new_context()
    opened = context.new_page()
    opened.errors, opened.urls = [], []
    opened.on("console", lambda message: message.type == "error" and opened.errors.append(message.text))
    opened.on("pageerror", lambda error: opened.errors.append(str(error)))
    opened.on("request", lambda request: opened.urls.append(request.url))
    yield opened
    context.close()
