"""One server and one Chromium for all these tests. Each test makes projects of its own."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.owner import Owner
from tests.support.browser import find_chromium
from tests.support.homes import migrated
from tests.support.server import serve

PATIENCE = 120_000  # milliseconds
CUT_BY_A_TEST = [
    f"Failed to load resource: net::ERR_{e}" for e in ("FAILED", "INTERNET_DISCONNECTED")
]

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with serve(migrated(tmp_path_factory.mktemp("served") / "home")) as running:
        yield running


@pytest.fixture(scope="package")
def browser():
    """It ends with the package, since Django refuses the database beside Playwright's loop."""
    with sync_playwright() as playwright:
        # With no graphics card, Chromium would imitate one.
        yield playwright.chromium.launch(
            executable_path=find_chromium(playwright), args=["--disable-gpu"]
        )


@pytest.fixture(scope="package")
def ada(server, browser, tmp_path_factory):
    """The server's first account, who sets the stage through the API."""
    owner = Owner(server, tmp_path_factory.mktemp("tables"))
    with browser.new_page() as page:
        owner.sign_up(page)
    return owner


@pytest.fixture(scope="package")
def adas_profile(server, browser, ada):
    """Shared, since a new profile costs half a second and starts with an empty cache."""
    profile = browser.new_context(base_url=server.url, storage_state=ada.session)
    profile.clock.install()
    return profile


@pytest.fixture
def watched():
    """Any error in the console of a page that is passed through this fails the test."""
    errors = []

    def note(message):
        if message.type == "error" and message.text not in CUT_BY_A_TEST:
            errors.append(f"{message.location['url']}: {message.text}")

    def watch(page):
        page.set_default_timeout(PATIENCE)
        page.on("console", note)
        page.on("pageerror", lambda error: errors.append(f"{page.url}: {error}"))
        return pages.enter_context(page)

    with ExitStack() as pages:
        yield watch
    assert not errors


@pytest.fixture
def page(adas_profile, watched):
    """A tab in which Ada is signed in."""
    return watched(adas_profile.new_page())


@pytest.fixture
def open_page(server, browser, watched):
    """Open a page in a profile of its own."""
    return lambda **options: watched(browser.new_page(base_url=server.url, **options))
