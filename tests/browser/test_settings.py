from playwright.sync_api import expect

from tests.browser.owner import PASSWORD
from tests.support.tables import houses


def test_a_link_is_made_once_and_removing_someone_asks_first(ada, page, open_page):
    ada.create("team", houses(100), target="price", baseline="")
    page.goto("/p/team/settings/")
    page.get_by_label("Several people can use it").check()
    page.get_by_role("button", name="Make a link").click()
    link = page.get_by_label("Invitation link").input_value()

    page.get_by_label("Role of ada").select_option("reviewer")
    page.get_by_role("button", name="Save").first.click()
    expect(page.get_by_text("ada is the only owner")).to_be_visible()

    guest = open_page()
    guest.goto(link)
    guest.get_by_label("Username").fill("grace")
    guest.get_by_label("Password", exact=True).fill(PASSWORD)
    guest.get_by_label("Password again").fill(PASSWORD)
    guest.get_by_role("button", name="Create account").click()
    guest.wait_for_url("**/p/team/")

    page.reload()
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)
    remove = page.get_by_role("button", name="Remove grace")
    page.once("dialog", lambda dialog: dialog.dismiss())
    remove.click()
    assert len(ada.get("/api/projects/team/members/")) == 2
    page.once("dialog", lambda dialog: dialog.accept())
    remove.click()
    expect(page.get_by_text("Revoked 1 invitation link")).to_be_visible()
    expect(remove).to_have_count(0)
