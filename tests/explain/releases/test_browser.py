from playwright.sync_api import expect

from tests.support.browser import create_account, scrolls_sideways
from tests.support.server import flockstep
from tests.support.tables import houses


def test_a_release_is_made_and_predicts_an_upload(server, open_page, tmp_path):
    table, new = tmp_path / "houses.csv", tmp_path / "new.csv"
    houses(1000).to_csv(table, index=False)
    options = "--target", "price", "--baseline", "age,district"
    assert flockstep(server.home, "create", "houses", table, *options).returncode == 0
    page = open_page(viewport={"width": 375, "height": 740})
    create_account(page, server.first_owner_link, "ada")
    page.goto(f"{server.url}/p/houses/releases/")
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
