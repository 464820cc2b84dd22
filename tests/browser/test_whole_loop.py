"""From an upload to the leaderboard, with a real browser, worker and embedding model."""

import itertools
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.inspection import axe_findings
from tests.browser.waiting import hurry, next_task
from tests.support.browser import PHONE, scrolls_sideways
from tests.support.participants import ScriptedParticipant

QUESTION = "Is the food praised?"
REASONS = [
    "I think A is happy because the food is delicious, and the waiter was friendly",
    "The meal tasted great and the staff were polite",
    "Tasty dishes. Quick service",
    "the food was really good but the waiters were rude",
]
WAITING = """
from flockstep import Feature

feature = Feature(["arrived", "served"], lambda t: t["served"] - t["arrived"], name="Time waited")
"""


def reviews(rows=160):
    """Diners are happy when the food is good and they have not waited long."""
    rng = np.random.default_rng(0)
    tasty, waited, arrived = rng.random(rows) < 0.5, rng.integers(5, 60, rows), rng.random(rows)
    happy = 3 * (tasty - 0.5) - (waited - 32) / 9 + rng.normal(0, 0.8, rows) > 0
    return pd.DataFrame(
        {
            "review": [
                f"We came for dinner at table {i} and the food was {'delicious' if t else 'bland'}."
                for i, t in enumerate(tasty)
            ],
            "arrived": (1000 * arrived).round(),
            "served": (1000 * arrived).round() + waited,
            "city": rng.choice(["Leeds", "York"], rows),
            "mood": np.where(happy, "happy", "unhappy"),
        }
    )


def create_project(page, file):
    page.get_by_role("link", name="New project").click()
    page.get_by_label("A table").set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    page.get_by_label("What do you want to predict?").select_option(label="mood")
    page.get_by_role("button", name="Create project").click()
    page.get_by_role("heading", name="The problem").wait_for()


def open_tab(page, name):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=name).click()


def screen(phone, kind):
    return phone.locator(f"#desk [data-kind={kind}]")


def work_through(phone, kind, answer, most=None):
    """Answer screens of one kind until another kind comes."""
    hurry(screen(phone, kind))
    for _ in range(most) if most else itertools.count():
        if not screen(phone, kind).count():
            return
        task = next_task(phone, kind).get_attribute("data-task")
        assert not scrolls_sideways(phone)
        answer()
        phone.locator(f"#desk [data-task='{task}']").wait_for(state="detached")
        phone.locator("#desk [data-kind]:not([data-kind=loading])").wait_for()


def test_the_whole_loop(server, page, open_page, tmp_path):
    owner, phone = page, open_page(**PHONE)
    phone.clock.install()
    owner.goto("/")
    reviews().to_csv(tmp_path / "reviews.csv", index=False)
    create_project(owner, tmp_path / "reviews.csv")

    open_tab(owner, "Crowd")
    owner.get_by_role("link", name="Start a study").first.click()
    owner.get_by_text("Amounts and budget").click()
    owner.get_by_label("Comparisons per person").fill("3")
    owner.get_by_role("button", name="Start the study").click()
    dashboard, link = owner.url, owner.get_by_label("Study link").input_value()

    # 1. Compare.
    phone.goto(link)
    phone.get_by_role("button", name="Start").click()
    reasons = itertools.cycle(REASONS)

    def compare():
        phone.get_by_role("radio", name="A", exact=True).check()
        phone.get_by_label("Why?").fill(next(reasons))
        phone.get_by_role("button", name="Next").click()

    work_through(phone, "compare", compare)
    colleagues = [ScriptedParticipant(server, link) for _ in range(5)]
    for colleague in colleagues:
        colleague.work(lambda task: {"choice": 0, "text": next(reasons)}, kind="compare")

    # 2. Cluster: food and service come apart.
    hurry(owner.get_by_role("button", name="Group the reasons")).click()
    owner.get_by_role("button", name="Let the crowd write questions").wait_for()
    piles = [pile.lower() for pile in owner.locator("[data-pile] .phrases").all_text_contents()]
    assert any("delicious" in pile and "waiter" not in pile for pile in piles), piles
    assert not any("i think" in pile for pile in piles)
    assert not axe_findings(owner)

    # 3. Name, and vote.
    owner.get_by_role("button", name="Let the crowd write questions").click()
    owner.wait_for_url(dashboard)

    def wording(phrases):
        about_food = re.search("food|meal|dish", phrases, re.IGNORECASE)
        return QUESTION if about_food else "Is the service mentioned?"

    def favourite(options):
        return options.index(QUESTION) if QUESTION in options else 0

    def write():
        phone.get_by_label("Your question").fill(
            wording(screen(phone, "write").locator("ul").first.inner_text())
        )
        phone.get_by_role("button", name="Next").click()

    colleagues[0].work(lambda task: {"text": f"Does it say “{task['phrases'][0]}”?"}, kind="write")
    work_through(phone, "write", write)
    work_through(phone, "vote", lambda: phone.locator("button.option").first.click())
    for colleague in colleagues[1:]:
        colleague.work(lambda task: {"text": wording(" ".join(task["phrases"]))}, kind="write")
        colleague.work(lambda task: {"choice": favourite(task["options"])}, kind="vote")

    # 4. Label.
    hurry(owner.get_by_role("link", name="Choose the questions")).click()
    for box in owner.locator("input[type=checkbox][form=ask]").all():
        box.uncheck()
    food = owner.locator("[data-pile]", has=owner.locator(f"input[value='{QUESTION}']")).first
    food.locator("input[type=checkbox][form=ask]").check()
    owner.get_by_role("button", name="Start labelling").click()
    owner.wait_for_url(dashboard)

    def label():
        praised = "delicious" in screen(phone, "label").inner_text()
        phone.get_by_role("button", name="Yes" if praised else "No", exact=True).click()

    work_through(phone, "label", label, most=2)
    ScriptedParticipant(server, link).work(
        lambda task: {"answers": ["yes" if "delicious" in task["items"][0]["text"] else "no"]}
    )
    owner.get_by_role("button", name="Finish", exact=True).click()

    # Code, with a slip first.
    open_tab(owner, "Features")
    owner.get_by_role("link", name="Write a feature").click()

    def type_source(source):
        owner.locator(".ace_editor").click()
        owner.keyboard.press("ControlOrMeta+a")
        owner.keyboard.insert_text(source)

    type_source(WAITING.replace('["arrived", ', '["arived", '))
    owner.get_by_role("button", name="Try it").click()
    expect(owner.locator("#verdict")).to_contain_text(re.compile("invalid.*arrived", re.DOTALL))
    type_source(WAITING)
    owner.get_by_role("button", name="Submit", exact=True).click()
    expect(owner.locator("#verdict")).to_contain_text("Accepted")

    # All three kinds of feature, scored on one board.
    open_tab(owner, "Leaderboard")
    rows = owner.locator("table.ranking tbody tr")
    for name in (QUESTION, "Time waited", "city"):
        row = rows.filter(has_text=name)
        expect(row).to_contain_text("accepted")
        expect(row).to_contain_text(re.compile(r"\d%"))
    expect(owner.locator("table.ranking tr.stale")).to_have_count(0)
    leaders = " ".join(rows.all_inner_texts()[:2])
    assert QUESTION in leaders
    assert "Time waited" in leaders
    expect(rows.filter(has_text="Time waited")).to_contain_text("ada")
