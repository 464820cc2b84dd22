"""The participant's page in a real browser, against a real server."""

import csv
import io

from playwright.sync_api import expect

from tests.browser.inspection import axe_findings
from tests.browser.waiting import hurry, next_task
from tests.crowd.cast import picture_zip
from tests.support.browser import PHONE, scrolls_sideways

UNCOVERED = """(part) => {
  const { left, width, bottom } = part.getBoundingClientRect();
  return part.contains(document.elementFromPoint(left + width / 2, bottom - 2));
}"""


class Screen:
    def __init__(self, page):
        self.page = page
        page.clock.install()

    def ready(self, kind):
        """Wait for a task that takes input, and return its id."""
        return next_task(self.page, kind).get_attribute("data-task")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def has_done(self, count):
        hurry(self.page.get_by_text(f"{count} done", exact=True))

    def fits_at(self, width, height, *selectors):
        """Each part is whole on the screen, with no scrolling and nothing over its lower edge."""
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.evaluate("scrollTo(0, 0)")
        for part in self.page.locator(f"#desk :is({', '.join(selectors)})").all():
            assert part.evaluate(UNCOVERED), (width, height, part.evaluate("p => p.outerHTML"))
        assert not scrolls_sideways(self.page)
        self.page.set_viewport_size(PHONE["viewport"])


def test_a_phone_loses_nothing_and_doubles_nothing(ada, page, open_page, tmp_path):
    ada.create("zoo", picture_zip(tmp_path, 40), target="animal")
    owner_page = page
    owner_page.goto("/p/zoo/crowd/new/")
    owner_page.get_by_label("Consent text").fill("Your words are kept.")
    owner_page.get_by_text("Amounts and budget").click()
    owner_page.get_by_label("Comparisons per person").fill("2")
    owner_page.get_by_role("button", name="Start the study").click()
    link, dashboard = owner_page.get_by_label("Study link").input_value(), owner_page.url
    api = "/api/projects/zoo/studies/" + dashboard.partition("/crowd/")[2]

    def saved(name, column):
        text = owner_page.request.get(f"{dashboard}exports/{name}.csv").text()
        return [row[column] for row in csv.DictReader(io.StringIO(text))]

    page = open_page(**PHONE)
    phone = Screen(page)
    page.goto(link)
    page.get_by_label("I agree to take part").tap()
    phone.button("Start").tap()

    # A refresh and the back button keep the task, its sides and the draft.
    task = phone.ready("compare")
    pictures = "images => images.map(image => image.src)"
    sides = page.locator(".pair img").evaluate_all(pictures)
    page.get_by_role("radio", name="B").tap()
    phone.fits_at(667, 330, "img", "textarea", ".primary")

    # With the keyboard up, both pictures stay in sight, in one row above the field.
    tops = "images => new Set(images.map(image => image.getBoundingClientRect().top)).size"
    assert page.locator(".pair img").evaluate_all(tops) == 2
    page.get_by_label("Why?").fill("<b>long</b> legs")
    assert page.locator(".pair img").evaluate_all(tops) == 1
    phone.fits_at(320, 520, "img", "textarea", ".primary")
    for move in (page.reload, lambda: (page.goto("about:blank"), page.go_back())):
        move()
        assert phone.ready("compare") == task
        assert page.locator(".pair img").evaluate_all(pictures) == sides
        expect(page.get_by_label("Why?")).to_have_value("<b>long</b> legs")
        expect(page.get_by_role("radio", name="B")).to_be_checked()
    assert not scrolls_sideways(page)
    assert not axe_findings(page)
    expect(phone.button("Next")).to_be_in_viewport(ratio=1)
    phone.button("Enlarge A").tap()
    expect(page.get_by_alt_text("The picture, enlarged")).to_be_visible()
    phone.button("Look closer").press("Enter")
    assert page.locator("#zoom .pan").evaluate("pan => pan.scrollLeft") > 0
    page.keyboard.press("Escape")
    expect(phone.button("Enlarge A")).to_be_focused()
    phone.button("Next").tap()
    expect(page.locator("#toast")).to_contain_text("Your last guess was")
    phone.ready("compare")
    page.get_by_role("radio", name="A").tap()
    page.get_by_label("Why?").fill("whiskers")
    phone.button("Next").tap()
    phone.ready("wait")
    assert saved("reasons", "reason") == ["<b>long</b> legs", "whiskers"]

    # The same page moves on to labelling. A double tap answers one item, not two.
    owner_page.get_by_text("Ask a question of your own").click()
    owner_page.get_by_label("A question about one item").fill("Is it <i>blue</i>?")
    owner_page.get_by_role("button", name="Ask it").click()
    owner_page.get_by_role("button", name="Move everyone on to labelling").click()
    phone.ready("label")
    expect(page.get_by_role("heading")).to_have_text("Is it <i>blue</i>?")
    assert min(phone.button("Yes").bounding_box()[side] for side in ("width", "height")) >= 48
    phone.fits_at(667, 330, "h1", "img", "[data-answer]")
    phone.button("Yes").dblclick()
    phone.has_done(3)
    assert saved("labels", "answer") == ["yes"]

    # With no connection the next task is there at once, and the answer waits, even over a reload.
    task = phone.ready("label")
    page.route("**/api/work/**", lambda route: route.abort())
    phone.button("No").tap()
    assert phone.ready("label") != task
    assert page.locator(".single img").evaluate("image => image.naturalWidth") > 0
    expect(page.get_by_text("No connection")).to_be_visible()
    page.reload()
    page.unroute("**/api/work/**")
    phone.has_done(4)
    assert saved("labels", "answer") == ["yes", "no"]

    # Keys, with undo; then the grid.
    task = phone.ready("label")
    for key in "yu":
        phone.ready("label")
        page.keyboard.press(key)
    assert phone.ready("label") == task
    page.keyboard.press("c")
    phone.ready("label")
    page.keyboard.press("n")
    phone.has_done(6)
    assert saved("labels", "answer") == ["yes", "no", "unsure", "no"]

    owner_page.goto(dashboard + "settings/")
    owner_page.get_by_text("Amounts and budget").click()
    owner_page.get_by_label("six at a time").check()
    owner_page.get_by_role("button", name="Save").click()
    owner_page.get_by_text("The settings are saved").wait_for()
    page = open_page()
    desktop = Screen(page)
    page.goto(link)
    page.get_by_label("I agree to take part").check()
    desktop.button("Start").click()
    desktop.ready("grid")
    assert not axe_findings(page)
    page.set_viewport_size({"width": 320, "height": 520})
    last, send = page.locator("[data-position]").last.bounding_box(), desktop.button("Next")
    assert send.bounding_box()["y"] >= last["y"] + last["height"]  # or it would be an unseen no
    for key in ("1", "3", "3", "Enter"):
        page.keyboard.press(key)
    desktop.has_done(6)
    assert sorted(saved("labels", "answer")[4:]) == ["no"] * 4 + ["unsure", "yes"]

    # An open page follows a change of language, and loses no answer over it.
    ada.call("PATCH", api + "settings/", language="de")
    phone.ready("label")
    phone.button("Yes").tap()
    expect(phone.page.get_by_text("7 erledigt")).to_be_visible()
