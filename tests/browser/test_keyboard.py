"""The keyboard reaches what a pointer does, and keeps its place as pages change."""

from playwright.sync_api import expect

from tests.browser.waiting import hurry
from tests.support.participants import ScriptedParticipant
from tests.support.tables import houses


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_the_editor_is_no_trap(ada, page):
    ada.create("typing", houses(60), target="price")
    page.goto("/p/typing/features/new/")
    page.locator(".ace_scroller[tabindex='0']").focus()
    press(page, "Enter", "Control+End", "Tab", "#", "Control+Enter")
    page.locator("#verdict").wait_for()
    assert page.locator("textarea[name=source]").input_value().endswith("    #")
    press(page, "Escape", "Tab")
    expect(page.get_by_role("button", name="Try it")).to_be_focused()


def test_focus_and_typing_outlive_polls_and_reloads(ada, page):
    ada.create("tidy", houses(60), target="price")
    dashboard, study, link = ada.start_study("tidy")
    ScriptedParticipant(ada.server, link).work(lambda task: {"choice": 0, "text": "It is wide"})
    for idea in ("is old", "is large"):
        ada.call("POST", f"{study}rounds/1/clusters/", text=idea)

    # An action loads the page again.
    page.goto(dashboard)
    page.get_by_text("Ask a question of your own").press("Enter")
    question = page.get_by_label("A question about one item")
    question.fill("Is it")
    page.get_by_role("button", name="Pause").press("Enter")
    expect(page.get_by_role("button", name="Resume", exact=True)).to_be_focused()
    expect(question).to_have_value("Is it")
    expect(question).to_be_visible()

    # Enter on a phrase leads to the move, and Escape leads back.
    page.goto(f"{dashboard}board/")
    phrase = page.get_by_role("checkbox", name="wide").first
    phrase.press("Enter")
    expect(page.get_by_label("Move 1 phrase to")).to_be_focused()
    press(page, "Escape")
    expect(phrase).to_be_focused()
    expect(phrase).not_to_be_checked()
    press(page, "Enter", "ArrowDown", "Tab", "Enter")
    page.locator("[id^=cluster-] .phrase", has_text="wide").wait_for()
    expect(page.locator("main :focus")).to_have_count(1)

    # A refusal is shown, wherever on the page it was asked for.
    page.set_viewport_size({"width": 1280, "height": 300})
    page.get_by_label("Add an idea").fill(" ")
    press(page, "Enter")
    expect(page.locator(".message.error")).to_be_focused()
    page.wait_for_load_state()
    expect(page.locator(".message.error")).to_be_in_viewport()

    # A poll replaces a link that has no id.
    page.goto("/p/tidy/leaderboard/")
    page.get_by_role("link", name="Ask a crowd").focus()
    page.evaluate("window.before = document.activeElement")
    ada.call("PUT", "/api/projects/tidy/leaderboard/metric/", metric="mae")
    hurry(page.get_by_text("MAE now"))
    expect(page.get_by_role("link", name="Ask a crowd")).to_be_focused()
    assert not page.evaluate("before.isConnected")

    # An arrow opens a list that would send itself, and the focus returns to it.
    metric = page.get_by_label("Metric")
    metric.press("ArrowDown")
    expect(page.locator("#metric:open")).to_have_value("r2")
    press(page, "ArrowDown", "Enter")
    page.get_by_text("RMSE now").wait_for()
    expect(metric).to_be_focused()
