"""What someone has typed stays until the server has it."""

from playwright.sync_api import expect

from tests.browser.owner import PASSWORD
from tests.support.tables import AREA, houses

EDITOR = "ace.edit(document.querySelector('.django-ace-widget > div'))"


def test_a_draft_outlives_a_lost_connection_and_a_lost_session(ada, open_page):
    ada.create("drafted", houses(60), target="price")
    page = open_page(storage_state=ada.session)
    page.goto("/p/drafted/features/new/")
    submit = page.get_by_role("button", name="Submit", exact=True)

    page.evaluate(f"{EDITOR}.setValue('')")
    submit.click()
    expect(page.get_by_text("Write a feature first")).to_be_visible()

    page.evaluate(f"source => {EDITOR}.setValue(source)", AREA)
    page.evaluate(
        "console.error = () => {}"
    )  # htmx reports the failure there; a reload undoes this
    page.context.set_offline(True)
    submit.click()
    expect(page.get_by_text("Check your connection")).to_be_in_viewport()
    page.context.set_offline(False)
    page.reload()
    assert page.evaluate(f"{EDITOR}.getValue()") == AREA

    page.context.clear_cookies(name="flockstep_session")
    submit.click()
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/features/new/")
    assert page.evaluate(f"{EDITOR}.getValue()") == AREA

    submit.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Area")
    page.goto("/p/drafted/features/new/")
    assert page.evaluate(f"{EDITOR}.getValue()") != AREA
