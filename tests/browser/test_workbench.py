import pandas as pd
from playwright.sync_api import expect

from tests.browser.inspection import faults_of, settle
from tests.support.browser import PHONE
from tests.support.tables import houses


def test_from_a_lasso_to_the_crowd_and_from_a_dot_to_a_what_if(ada, page):
    table = houses()
    table["price"] = pd.qcut(table["price"], 2, ["<b>cheap</b>", "dear"])
    ada.create("lasso", table, target="price")
    ada.start_study("lasso")
    page.goto("/p/lasso/workbench/examples/")
    settle(page)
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
    assert not faults_of(page)
    dot = page.locator(".scatterlayer .point").last
    dot.hover(force=True)
    page.locator(".hovertext").wait_for()
    dot.click(force=True)
    page.get_by_label("age", exact=True).fill("79")
    page.get_by_role("button", name="Predict").click()
    page.get_by_text("age: 79").wait_for()
    assert not faults_of(page)

    page.get_by_role("link", name="Quality").click()
    assert not faults_of(page)
    page.get_by_role("slider").press("ArrowLeft")
    page.get_by_text("from a probability of 49%").wait_for()


def test_on_a_dark_phone_keys_read_the_charts_and_a_member_prunes(ada, page):
    ada.create("pruned", houses(150)[["width", "age", "noise", "price"]], target="price")
    page.set_viewport_size(PHONE["viewport"])
    page.emulate_media(color_scheme="dark")
    chart = page.get_by_role("application").first

    def follow(link):
        page.get_by_role("link", name=link, exact=True).first.click()
        assert not faults_of(page)

    def press(*keys):
        for key in keys:
            chart.press(key)

    page.goto("/p/pruned/workbench/")
    assert not faults_of(page)
    press("Home", "ArrowDown", "End")
    expect(chart.get_by_role("status")).to_contain_text(
        chart.locator(".ytick").nth(1).text_content()
    )
    width = "({ layout: { xaxis: { range } } }) => range[1] - range[0]"
    whole = chart.evaluate(width)
    press("+")
    assert chart.evaluate(width) < 0.6 * whole
    press("-")
    assert chart.evaluate(width) > 0.9 * whole
    press("Enter")
    page.get_by_text("Every contribution").click()
    follow("age")

    follow("Relations")
    press("Home")
    expect(chart.get_by_role("status")).to_have_text("price, price, 1.00")
    follow("Importance")
    follow("Elimination")
    page.get_by_label("Keep", exact=True).select_option("1")
    page.wait_for_url("**size=1")
    page.get_by_role("button", name="Propose the pruning").click()
    page.get_by_text("Proposed pruning 2 features").wait_for()
    follow("Mind the Gap")
    follow("Clusters")
    follow("Components")
    page.get_by_role("button", name="Save as a feature").first.click()
    page.get_by_text("def standard").wait_for()


def test_changing_the_class_keeps_a_what_if_and_a_threshold(ada, page):
    table = houses(150)[["age", "district", "price"]]
    table["price"] = pd.qcut(table["price"], 3, ["low", "mid", "high"])
    ada.create("classes", table, target="price")
    page.goto("/p/classes/workbench/quality/")
    settle(page)
    page.get_by_role("slider").press("ArrowLeft")
    page.get_by_text("a probability of 49%").wait_for()
    page.get_by_label("Class", exact=True).select_option(label="mid")
    expect(page.get_by_label("Threshold for “mid”")).to_have_value("0.49")

    page.goto("/p/classes/workbench/examples/1/?output=0")
    settle(page)
    for district in ("mill", "hill"):
        page.get_by_label("district", exact=True).select_option(district)
        page.locator("#outcome").get_by_text(f"district: {district}").wait_for()
    page.get_by_label("Class", exact=True).select_option(label="mid")
    expect(page.locator("#outcome")).to_contain_text("“mid”")
    expect(page.locator("#outcome")).to_contain_text("district: hill")
