import re

import pandas as pd
from playwright.sync_api import expect

from tests.support.browser import create_account, scrolls_sideways
from tests.support.server import flockstep
from tests.support.tables import houses


def drawn(page):
    page.locator(".chart[data-drawn]").first.wait_for()
    page.wait_for_selector(".chart:not([data-drawn])", state="detached")


def test_from_a_lasso_to_the_crowd_and_from_a_dot_to_a_what_if(server, open_page, tmp_path):
    table = houses()
    table["price"] = pd.qcut(table["price"], 2, ["<b>cheap</b>", "dear"])
    table.to_csv(tmp_path / "houses.csv", index=False)
    flockstep(server.home, "create", "houses", tmp_path / "houses.csv", "--target", "price")
    page = open_page()
    create_account(page, server.first_owner_link, "ada")
    page.goto(f"{server.url}/p/houses/crowd/new/")
    page.get_by_label("Name").fill("Viewings")
    page.locator("main button.primary").click()
    page.wait_for_url(re.compile(r"/crowd/\d+/"))
    page.goto(f"{server.url}/p/houses/workbench/examples/")
    drawn(page)
    expect(page.locator(".ytick").filter(has_text="<b>cheap</b>")).to_have_count(1)
    colour = "document.querySelector('.chart').data[1].marker.color"
    light = page.evaluate(colour)
    page.emulate_media(color_scheme="dark")
    expect(page.locator(f".point[style*='{light}']")).to_have_count(0)
    assert page.evaluate(colour) != light

    area = page.locator(".nsewdrag")
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    for step, (x, y) in enumerate([(0.01, 0.01), (0.5, 0.01), (0.5, 0.5), (0.01, 0.5)]):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
        if not step:
            page.mouse.down()
    page.mouse.up()
    page.get_by_text("On the").filter(has_text="selected rows the model is wrong").wait_for()
    assert "lasso=" in page.url
    lassoed = page.url
    page.get_by_role("button", name="Viewings").click()
    page.get_by_text("has begun").wait_for()

    page.goto(lassoed)
    drawn(page)
    dot = page.locator(".scatterlayer .point").last
    dot.hover(force=True)
    page.locator(".hovertext").wait_for()
    dot.click(force=True)
    page.get_by_label("age", exact=True).fill("79")
    page.get_by_role("button", name="Predict").click()
    page.get_by_text("age: 79").wait_for()

    page.get_by_role("link", name="Quality").click()
    drawn(page)
    page.get_by_role("slider").press("ArrowLeft")
    page.get_by_text("from a chance of 49%").wait_for()
    page.set_viewport_size({"width": 375, "height": 740})
    page.get_by_role("link", name="Effects").click()
    drawn(page)
    assert not scrolls_sideways(page)
