"""A page that updates itself never gets in its reader's way."""

from playwright.sync_api import expect

from tests.support.caller import eventually
from tests.support.tables import houses


def test_a_poll_undoes_neither_a_search_nor_a_followed_link(ada, page):
    ada.create("polled", houses(60), target="price")
    page.goto("/p/polled/leaderboard/")
    held = []
    page.route(
        "**/leaderboard/*",
        lambda route: held.append(route) if is_poll(route) else route.continue_(),
    )

    def next_poll():
        eventually(lambda: page.clock.fast_forward(3000) or held)
        return held.pop()

    poll = next_poll()
    page.get_by_role("searchbox").fill("district")
    names = page.locator("table.ranking tbody th > a")
    expect(names).to_have_text(["district"])
    with page.expect_request_finished(lambda request: request == poll.request):
        poll.fulfill(content_type="text/html", body='<div id="found"><p>Out of date</p></div>')
    expect(names).to_have_text(["district"])

    # A job ends, and asks for a reload, while the next page is on its way.
    poll = next_poll()
    page.route("**/data/", lambda route: held.append(route))
    with page.expect_request("**/data/"):
        page.get_by_role("link", name="Data", exact=True).click(no_wait_after=True)
    with page.expect_request_finished(lambda request: request == poll.request):
        poll.fulfill(headers={"HX-Refresh": "true"})
    next(route for route in held if not is_poll(route)).continue_()
    expect(page.get_by_role("heading", level=1)).to_have_text("Data")


def is_poll(route):
    return "seen-version" in route.request.headers
