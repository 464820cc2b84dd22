"""One server and one Chromium for all these tests. Each test makes projects of its own."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.owner import Owner
from tests.support.browser import find_chromium
from tests.support.server import serve

PATIENCE = 120_000  # milliseconds
CUT_BY_A_TEST = "Failed to load resource: net::ERR_FAILED"

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("served") / "home") as running:
        yield running


@pytest.fixture(scope="package")
def browser():
    """It ends with the package, since Django refuses the database beside Playwright's loop."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(playwright))


@pytest.fixture
def open_page(server, browser):
    """Open a page in a profile of its own. Any error in its console fails the test."""
    errors, contexts = [], []

    def note(message):
        if message.type == "error" and message.text != CUT_BY_A_TEST:
            errors.append(f"{message.location['url']}: {message.text}")

    def open_(**options):
        contexts.append(browser.new_context(base_url=server.url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("console", note)
        page.on("pageerror", lambda error: errors.append(f"{page.url}: {error}"))
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture(scope="session")
def _owner(server, tmp_path_factory):
    return Owner(server, tmp_path_factory.mktemp("tables"))


@pytest.fixture
def ada(_owner, open_page):
    """The server's first account, who sets the stage through the API."""
    if not _owner.authorization:
        _owner.sign_up(open_page())
    return _owner


@pytest.fixture
def page(ada, open_page):
    """A page on which Ada is signed in."""
    return open_page(storage_state=ada.session)
