"""What the page's tests share."""

import pytest
from axe_playwright_python.sync_playwright import Axe

PHONE = {"width": 320, "height": 640}
IN_BOTH_BROWSERS = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def field(page, name):
    return page.locator("#fields").get_by_label(name, exact=True)


def enter(page, values):
    for name, value in values.items():
        control = field(page, name)
        is_choice = control.evaluate("control => control.tagName") == "SELECT"
        (control.select_option if is_choice else control.fill)(str(value))
    page.locator("#diagnose").press("Enter")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def press(page, name):
    """By keyboard, since a quick click on the spot of the last one is half of a double click."""
    page.get_by_role("button", name=name).first.press("Enter")


def barriers(page):
    """What axe-core finds against WCAG and its own best practices."""
    found = Axe().run(page).response["violations"]
    return [(each["id"], [node["html"] for node in each["nodes"]]) for each in found]
