import os
import shutil

import pytest

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--no-pings"]


@pytest.fixture(scope="module")
def browser():
    missing = pytest.fail if os.environ.get("CI") else pytest.skip
    if (program := next(filter(None, map(shutil.which, BROWSERS)), None)) is None:
        missing("Chromium is not installed")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("playwright is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens a page's file. Afterwards it checks that the page had no error, opened no dialog and asked for nothing."""
    contexts, complaints = [], []

    def visit(path, scripts=True):
        contexts.append(
            browser.new_context(viewport={"width": 1280, "height": 720}, java_script_enabled=scripts, offline=True)
        )
        page, own = contexts[-1].new_page(), (path.as_uri(), "data:", "blob:")
        page.set_default_timeout(120_000)  # only so that a failure ends
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(own) or complaints.append(request.url))
        page.goto(path.as_uri())
        if scripts:
            page.wait_for_selector("#player.ready")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert complaints == []


@pytest.fixture
def report(pathviz, tmp_path, kernels):
    """Runs `pathviz report`, and gives the file that it wrote."""

    def report(*words, name="report.html"):
        status, text = pathviz("report", *words, "-o", tmp_path / name)
        assert status == 0, text
        return tmp_path / name

    return report
