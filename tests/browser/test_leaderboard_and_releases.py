from playwright.sync_api import expect

from tests.browser.waiting import hurry
from tests.support.browser import PHONE, scrolls_sideways
from tests.support.tables import AREA, houses


def test_the_board_sorts_searches_and_updates_itself(ada, page):
    ada.create("ranked", houses(), target="price", baseline=["age", "district", "colour"])
    page.goto("/p/ranked/leaderboard/")
    hurry(page.get_by_text("This is the score to beat"))
    page.evaluate("window.neverReloaded = true")
    names = page.locator("table.ranking tbody th > a")
    expect(names).to_have_text(["district", "age", "colour"])

    page.get_by_role("link", name="Feature", exact=True).click()
    expect(names).to_have_text(["age", "colour", "district"])
    search = page.get_by_role("searchbox")
    search.fill("r")
    expect(names).to_have_text(["colour", "district"])
    assert "q=r" in page.url and "sort=name" in page.url

    ada.call("POST", "/api/projects/ranked/features/", source=AREA)
    hurry(page.locator(".contributors").get_by_text("100%"))
    expect(names).to_have_text(["Area", "colour", "district"])
    expect(page.locator(".growth circle")).to_have_count(2)
    expect(search).to_be_focused()
    assert page.evaluate("window.neverReloaded")

    page.get_by_label("Metric").select_option("MAE")
    page.get_by_text("MAE now").wait_for()
    expect(search).to_have_value("r")
    page.set_viewport_size(PHONE["viewport"])
    assert not scrolls_sideways(page)
    names.first.click()
    expect(page.locator(".bar")).to_have_count(4)


def test_a_release_is_made_and_predicts_an_upload(ada, page, tmp_path):
    ada.create("shipped", houses(1000)[["age", "district", "price"]], target="price")
    new = tmp_path / "new.csv"
    page.set_viewport_size(PHONE["viewport"])
    page.goto("/p/shipped/releases/")
    page.get_by_text("has never been opened").wait_for()
    page.get_by_role("button", name="Release 2 features").click()
    page.get_by_text("has been opened once.").wait_for()
    page.get_by_role("link", name="Release 1").click()
    page.get_by_text("Loading a release runs its contributors' code").wait_for()
    assert not scrolls_sideways(page)

    page.get_by_role("link", name="Predict new rows").click()
    for text, awaited in (
        ("age\n3\n", "lack the column “district”"),
        ("district,age\nharbour,3\nmill,70\n", "Download CSV"),
    ):
        new.write_text(text)
        page.get_by_label("New rows").set_input_files(new)
        page.get_by_role("button", name="Predict").click()
        page.get_by_text(awaited).wait_for()
    expect(page.locator("tbody tr").first).to_contain_text("district: harbour (+")
    assert not scrolls_sideways(page)
