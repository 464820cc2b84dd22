from tests.support.browser import PHONE, create_account, scrolls_sideways
from tests.support.server import flockstep
from tests.support.tables import houses


def test_on_a_phone_a_member_prunes_and_saves_a_component(server, open_page, tmp_path):
    table = houses(150)[["width", "age", "noise", "price"]]
    table.to_csv(tmp_path / "houses.csv", index=False)
    created = flockstep(
        server.home, "create", "houses", tmp_path / "houses.csv", "--target", "price"
    )
    assert created.returncode == 0, created.stderr
    page = open_page(**PHONE)
    create_account(page, server.first_owner_link, "ada")

    page.goto(f"{server.url}/p/houses/workbench/relations/elimination/")
    page.locator(".chart[data-drawn]").wait_for()
    assert not scrolls_sideways(page)
    page.get_by_label("Keep", exact=True).select_option("1")
    page.wait_for_url("**size=1")
    page.get_by_role("button", name="Propose the pruning").click()
    page.get_by_text("Proposed pruning 2 features").wait_for()

    page.get_by_role("link", name="Components").click()
    page.locator(".chart[data-drawn]").nth(2).wait_for()
    assert not scrolls_sideways(page)
    page.get_by_role("button", name="Save as a feature").first.click()
    page.get_by_text("def standard").wait_for()
