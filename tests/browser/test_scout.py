"""From Scout's search to the leaderboard, by clicks alone."""

from playwright.sync_api import expect

from tests.browser.test_editor import EDITOR
from tests.support.tables import houses


def test_suggestions_are_found_seen_and_submitted(ada, page):
    ada.create("scouted", houses(), target="price", baseline=["age", "district"])
    page.goto("/p/scouted/features/suggestions/")
    page.get_by_role("button", name="Search now").click()
    page.get_by_role("link", name="Build on it: Width", exact=True).click()
    page.get_by_role("button", name="Depth", exact=True).click()
    assert 'name="Depth"' in page.evaluate(f"{EDITOR}.getValue()")

    page.goto("/p/scouted/")
    page.get_by_role("button", name="Submit all").click()
    expect(page.get_by_role("row", name="Width").first).to_contain_text("accepted")
    page.goto("/p/scouted/leaderboard/")
    expect(page.locator(".headline dd").nth(1)).to_contain_text("0.")
    expect(page.locator(".headline dd").nth(2)).to_have_text("not yet")
