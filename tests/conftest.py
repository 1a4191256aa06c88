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
_QUIET_FIREFOX = {
    "browser.download.alwaysOpenPanel": False,  # it would take the keyboard
    "network.dns.disabled": True,
    "network.trr.mode": 5,  # nor are names looked up over HTTPS
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


@pytest.fixture(scope="session")
def program():
    """Find an installed program by any of its names. Without it a test is skipped, but in CI it fails."""

    def find(*names):
        path = next(filter(None, map(shutil.which, names)), None)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
        return path

    return find


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    """The folder in which Firefox saves files."""
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(request, program, downloads):
    """Headless Chromium, or Firefox where a test is parametrised so.

    Playwright keeps an event loop running, so it is closed after each module.
    """
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if getattr(request, "param", "chromium") == "chromium":
            launched = playwright.chromium.launch(executable_path=program("chromium"), args=_QUIET)
        else:
            launched = playwright.firefox.launch(
                channel="moz-firefox",  # an unpatched Firefox, through WebDriver BiDi
                executable_path=program("firefox-esr", "firefox"),
                firefox_user_prefs=_QUIET_FIREFOX,
                downloads_path=downloads,
            )
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """A fresh page. `page.errors` lists console errors and exceptions, and `page.urls` all requests."""
    context = browser.new_context(ignore_https_errors=True)  # a test's proxy signs its own certificate
    opened = context.new_page()
    opened.errors, opened.urls = [], []
    opened.on("console", lambda message: message.type == "error" and opened.errors.append(message.text))
    opened.on("pageerror", lambda error: opened.errors.append(str(error)))
    opened.on("request", lambda request: opened.urls.append(request.url))
    yield opened
    context.close()
