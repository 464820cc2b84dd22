"""A choice question, from the board to a phone that reads from right to left, and a keyboard."""

from playwright.sync_api import expect

from tests.browser.inspection import axe_findings
from tests.browser.test_participants import saved
from tests.browser.waiting import hurry, next_task
from tests.crowd.cast import picture_zip
from tests.support.browser import PHONE
from tests.support.participants import ScriptedParticipant

OPTIONS = ["أحمر", "أخضر", "أزرق", "أصفر", "أبيض", "أسود", "رمادي فاتح يميل إلى الزرقة", "لون آخر"]


def test_options_go_from_the_board_to_taps_and_keys(ada, page, open_page, tmp_path):
    ada.create("marsh", picture_zip(tmp_path, 24), target="animal")
    _, api, link = ada.start_study("marsh", language="ar", grid=True, pairs_each=3)
    colours = iter(["it is red", "it is green", "it is blue"])
    ScriptedParticipant(ada.server, link).work(lambda _: {"choice": 0, "text": next(colours)})
    phrases = [phrase["id"] for phrase in ada.call("GET", f"{api}rounds/1/board/")["unsorted"]]
    ada.call("POST", f"{api}rounds/1/moves/", phrase_ids=phrases, to="new")

    page.goto(api.replace("/api/projects/marsh/studies/", "/p/marsh/crowd/") + "board/")
    text, options = page.get_by_label("Question for cluster 1"), page.get_by_label("Options for")
    drafted = "Red\nGreen\nBlue\nAnother colour"
    expect(options).to_have_value(drafted)
    page.locator("p", has_text="As yes or no").get_by_role("button").click()
    expect(options).to_be_hidden()
    expect(options).to_have_value("")
    page.locator("p", has_text="As a choice").get_by_role("button").click()
    expect(options).to_have_value(drafted)
    text.fill("ما لونه؟")
    options.fill("\n".join(OPTIONS[:-1]))
    options.press("Enter")
    options.press_sequentially(OPTIONS[-1])
    assert not axe_findings(page)
    page.get_by_role("button", name="Start labelling").click()
    expect(page.get_by_role("link", name="ما لونه؟")).to_be_visible()

    page.get_by_text("Ask a question of your own").click()
    page.get_by_label("A question about one item").fill("Which way?")
    page.get_by_text("Options to choose from").click()
    page.get_by_label("Options, one").fill("Left\nUnknown")
    page.get_by_role("button", name="Ask it").click()
    expect(page.get_by_text("“Unknown” means that there is no answer")).to_be_visible()
    expect(page.get_by_label("Options, one")).to_have_value("Left\nUnknown")

    phone = open_page(**PHONE)
    phone.clock.install()
    phone.goto(link)
    phone.get_by_role("button", name="ابدأ").tap()
    next_task(phone, "label")  # one picture at a time, though the study has grids
    buttons = phone.locator(".answers button")
    expect(buttons).to_have_text([*OPTIONS, "غير واضح"], use_inner_text=True)
    boxes, picture = (
        [b.bounding_box() for b in buttons.all()],
        phone.locator(".single").bounding_box(),
    )
    assert boxes[0]["x"] > boxes[1]["x"] and min(box["height"] for box in boxes) >= 48
    assert picture["y"] + picture["height"] <= boxes[0]["y"]
    assert boxes[-1]["y"] + boxes[-1]["height"] <= PHONE["viewport"]["height"]
    assert not axe_findings(phone)
    buttons.nth(6).tap()
    next_task(phone, "label")
    phone.keyboard.press("3")
    next_task(phone, "label")
    phone.dispatch_event("body", "keydown", {"key": "ؤ", "code": "KeyC"})  # an Arabic keyboard
    hurry(phone.get_by_text("المُنجَز: 3"))
    assert saved(ada, api, "labels", "answer") == [OPTIONS[6], OPTIONS[2], "unsure"]
