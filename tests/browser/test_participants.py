"""Participants who lose their connection, use the grid, or come from a paid panel."""

import csv
import io

import pytest
from playwright.sync_api import expect

from tests.browser.inspection import axe_findings
from tests.browser.waiting import hurry, next_task
from tests.crowd.cast import picture_zip
from tests.support.browser import PHONE
from tests.support.caller import eventually


@pytest.fixture(scope="module")
def start(ada, tmp_path_factory):
    """Start a study of pictures that is at its labelling."""
    ada.create("pond", picture_zip(tmp_path_factory.mktemp("pond"), 24), target="animal")

    def start_study(**settings):
        _, api, link = ada.start_study("pond", **settings)
        ada.call("POST", f"{api}questions/", questions=[{"text": "Is it blue?"}])
        return api, link

    return start_study


def enter(page, link):
    page.clock.install()
    page.goto(link)
    page.get_by_role("button", name="Start").click()


def saved(ada, api, name, *columns):
    text = ada.fetch("GET", f"{api}exports/{name}.csv").decode()
    return [" ".join(row[c] for c in columns) for row in csv.DictReader(io.StringIO(text))]


def test_offline_the_next_pictures_are_there_and_a_missing_one_is_not_labelled(
    ada, start, open_page
):
    api, link = start()
    page, allowed, loaded = open_page(**PHONE), [], set()

    def let_some_through(route):
        return route.continue_() if route.request.url in allowed else route.abort()

    # Of the three tasks in hand, two get their pictures before the connection goes.
    page.route("**/pictures/**", let_some_through)
    page.on("requestfinished", lambda request: loaded.add(request.url))
    with page.expect_response("**/api/work/") as desk:
        enter(page, link)
    allowed += [
        ada.server.url + task["items"][0]["picture"] for task in desk.value.json()["tasks"][:2]
    ]
    eventually(lambda: page.clock.fast_forward(500) or loaded.issuperset(allowed))
    page.context.set_offline(True)
    page.unroute("**/pictures/**")

    yes, picture = page.get_by_role("button", name="Yes", exact=True), page.locator(".single img")
    for _ in range(2):
        next_task(page, "label")
        assert picture.evaluate("image => image.naturalWidth") > 0
        yes.tap()
    hurry(page.locator("#desk fieldset:enabled"))
    expect(page.get_by_text("A picture hasn't loaded")).to_be_visible()
    expect(yes).to_be_disabled()
    expect(page.get_by_role("button", name="Skip")).to_be_enabled()
    page.keyboard.press("y")
    assert not axe_findings(page)

    page.context.set_offline(False)
    next_task(page, "label")
    assert picture.evaluate("image => image.naturalWidth") > 0
    expect(page.get_by_text("A picture hasn't loaded")).to_be_hidden()
    page.keyboard.press("n")
    hurry(page.get_by_text("3 done"))
    assert saved(ada, api, "labels", "answer") == ["yes", "yes", "no"]


def test_enter_sends_a_grid_after_a_click_and_undo_outlives_a_reload(ada, start, open_page):
    api, link = start(grid=True)
    page = open_page()
    enter(page, link)
    task = next_task(page, "grid").get_attribute("data-task")
    tiles = page.locator("[data-position]")
    tiles.nth(0).click()
    tiles.nth(2).click()
    page.keyboard.press("Space")
    page.keyboard.press("Enter")
    hurry(page.get_by_text("6 done"))
    answers = ["yes", "no", "unsure", "no", "no", "no"]
    assert sorted(saved(ada, api, "labels", "answer")) == sorted(answers)

    next_task(page, "grid")
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.keyboard.press("u")
    page.reload()
    assert next_task(page, "grid").get_attribute("data-task") == task
    assert tiles.evaluate_all("tiles => tiles.map(tile => tile.value)") == answers


def test_a_panel_sends_someone_twice_and_each_code_takes_work(ada, start, page, open_page):
    back = f"{ada.server.url}/panel/?cc={{code}}&who={{id}}"
    api, _ = start(id_parameter="PROLIFIC_PID", quota=1, completion_code="ONE", completion_url=back)
    page.goto(api.replace("/api/projects/pond/studies/", "/p/pond/crowd/"))
    template = page.get_by_label("Study link").input_value()
    phone = open_page(**PHONE)
    phone.clock.install()

    for panel_study, code in (("s1", "ONE"), ("s2", "TWO")):
        ada.call("PATCH", f"{api}settings/", completion_code=code)
        link = template.replace("{{%PROLIFIC_PID%}}", "ann").replace("{{%STUDY_ID%}}", panel_study)
        phone.goto(link.replace("{{%SESSION_ID%}}", f"of-{panel_study}"))
        phone.get_by_role("button", name="Start").tap()
        next_task(phone, "label")
        assert code not in phone.locator("#desk").inner_text()
        phone.get_by_role("button", name="Yes", exact=True).tap()
        next_task(phone, "done")
        phone.reload()
        expect(phone.locator("[data-code] strong")).to_have_text(code)
        address = phone.get_by_role("link", name="Return to the panel").get_attribute("href")
        assert address == back.format(code=code, id="ann")

    visits = saved(ada, api, "people", "panel_id", "SESSION_ID", "outcome", "answers")
    assert visits == ["ann of-s1 completed 1", "ann of-s2 completed 1"]
