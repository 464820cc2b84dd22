"""What the owner of a study types and clicks is done once, and kept."""

from playwright.sync_api import expect

from tests.browser.waiting import hurry
from tests.support.participants import ScriptedParticipant
from tests.support.tables import houses

REASONS = [
    *("a red roof", "the roof is red", "reddish roof", "bright red roof", "deep red roof"),
    *("a big garden", "the garden is large", "huge garden", "a larger garden", "vast garden"),
]


def test_typed_questions_and_unticks_outlive_regrouping_and_reach_the_ballots(ada, page):
    ada.create("roofs", houses(60), target="price")
    page.goto("/p/roofs/crowd/new/")
    page.get_by_role("button", name="Start the study").dblclick(delay=30)
    page.get_by_label("Study link").wait_for()
    assert len(ada.get("/api/projects/roofs/studies/")) == 1

    dashboard, api, link = ada.start_study("roofs", pairs_each=len(REASONS))
    reasons = iter(REASONS)
    ScriptedParticipant(ada.server, link).work(lambda task: {"choice": 0, "text": next(reasons)})
    page.goto(f"{dashboard}board/")
    page.get_by_text("Import reasons from elsewhere").click()
    notes = b"why,class\n" + b"large garden,higher\n" * 20
    file = {"name": "notes.csv", "mimeType": "text/csv", "buffer": notes}
    page.get_by_label("File of reasons").set_input_files(file)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("20 imported reasons")).to_be_visible()
    ada.finish(ada.call("POST", f"{api}rounds/1/sorting/"))
    page.goto(f"{dashboard}board/")
    roof, garden = (
        page.locator("[id^=cluster-]", has=page.locator(".phrase", has_text=words))
        for words in ("reddish roof", "huge garden")
    )
    expect(garden).to_contain_text("points to higher")
    garden.get_by_role("checkbox", name="Ask").uncheck()
    ticked = page.locator("[name=cluster]:checked").count()
    expect(page.locator("#workload")).to_contain_text(f"about {60 * ticked} answers, or")
    roof.get_by_label("Question for").fill("Is the roof crimson?")
    with page.expect_navigation():
        page.get_by_role("button", name="Group again").click()
    hurry(page.get_by_role("button", name="Group again"))
    expect(roof.get_by_label("Question for")).to_have_value("Is the roof crimson?")
    expect(garden.get_by_role("checkbox", name="Ask")).not_to_be_checked()

    garden.get_by_label("Question for").fill("Is there room for a pony?")
    page.get_by_role("button", name="Let the crowd write questions").click()
    page.wait_for_url(f"**{dashboard}")
    clusters = ada.get(f"{api}rounds/1/board/")["clusters"]
    on_ballots = {candidate["text"] for cluster in clusters for candidate in cluster["candidates"]}
    assert on_ballots == {"Is the roof crimson?", "Is there room for a pony?"}
