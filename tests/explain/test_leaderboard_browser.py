from playwright.sync_api import expect

from tests.support.browser import create_account, scrolls_sideways
from tests.support.server import flockstep
from tests.support.tables import AREA, houses


def test_the_board_sorts_searches_and_updates_itself(server, open_page, tmp_path):
    table, source = tmp_path / "houses.csv", tmp_path / "area.py"
    houses().to_csv(table, index=False)
    source.write_text(AREA)
    options = "--target", "price", "--baseline", "age,district,colour"
    assert flockstep(server.home, "create", "houses", table, *options).returncode == 0
    page = open_page()
    create_account(page, server.first_owner_link, "ada")
    page.goto(f"{server.url}/p/houses/leaderboard/")
    page.get_by_text("This is the score to beat").wait_for()
    page.evaluate("window.neverReloaded = true")
    names = page.locator("table.ranking tbody th > a")
    expect(names).to_have_text(["district", "age", "colour"])

    page.get_by_role("link", name="Feature", exact=True).click()
    expect(names).to_have_text(["age", "colour", "district"])
    search = page.get_by_role("searchbox")
    search.fill("r")
    expect(names).to_have_text(["colour", "district"])
    assert "q=r" in page.url and "sort=name" in page.url

    flockstep(server.home, "submit", "houses", source, "--author", "Ben")
    page.locator(".contributors").get_by_text("100%").wait_for()
    expect(names).to_have_text(["Area", "colour", "district"])
    expect(page.locator(".growth circle")).to_have_count(2)
    expect(search).to_be_focused()
    assert page.evaluate("window.neverReloaded")

    page.get_by_label("Metric").select_option("MAE")
    page.get_by_text("MAE now").wait_for()
    expect(search).to_have_value("r")
    page.set_viewport_size({"width": 375, "height": 740})
    assert not scrolls_sideways(page)
    names.first.click()
    expect(page.locator(".bar")).to_have_count(4)
