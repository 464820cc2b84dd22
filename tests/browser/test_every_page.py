"""Follows the links from the list of projects, and inspects one page of each kind."""

import re
from urllib.parse import urlsplit

import pandas as pd

from tests.browser.inspection import faults_of, settle
from tests.support.browser import PHONE
from tests.support.participants import ScriptedParticipant
from tests.support.tables import AREA, houses

LONG_NAME = "age_of_the_building_in_whole_years_as_exported_from_the_land_registry"
CLASSES = ["cheap", "fair", "dear", "beyond the means of nearly everyone who asks"]
OTHER_PAGES = re.compile(r"/(p/(?!tour/)|s/|api/.)|/(preview|dictionary)/$|\.(csv|parquet|zip)$")


def furnish(ada):
    """A project with awkward names, and something on each of its pages."""
    table = houses(150).drop(columns=["colour", "noise"]).rename(columns={"age": LONG_NAME})
    ada.create("tour", table.assign(price=pd.qcut(table["price"], 4, CLASSES)), target="price")
    ada.call("POST", "/api/projects/tour/features/", source=AREA)
    _, study, link = ada.start_study("tour", columns=["district"])
    person = ScriptedParticipant(ada.server, link)
    person.work(lambda task: {"choice": 0, "text": "It is by the harbour"}, kind="compare")
    ada.call("POST", f"{study}rounds/1/clusters/", text="is by the sea")
    ada.call("POST", f"{study}questions/", questions=[{"text": "Is it by the harbour?"}])
    ada.finish(ada.call("POST", "/api/projects/tour/releases/", note="The first"))
    return link


def visit(page, path):
    assert page.goto(path).ok
    settle(page)
    if path == "/api/":
        page.locator(".opblock").first.wait_for()
    return faults_of(page)


def paths_in(page, selector):
    addresses = page.locator(selector).evaluate_all("links => links.map((link) => link.href)")
    return [urlsplit(address).path for address in addresses]


def test_every_page_is_accessible_fits_a_phone_and_works_by_keyboard(ada, open_page):
    """Every page is seen on a dark phone, and the project's tabs on a light desktop too."""
    link = furnish(ada)
    page = open_page(storage_state=ada.session, viewport=PHONE["viewport"], color_scheme="dark")
    waiting, faults = ["/"], {}
    for path in waiting:
        if (kind := re.sub(r"\d+", "N", path)) not in faults:
            faults[kind] = visit(page, path)
            waiting += [
                found for found in paths_in(page, "a[href]") if not OTHER_PAGES.search(found)
            ]
    assert {"/p/tour/workbench/examples/N/", "/p/tour/crowd/N/questions/N/"} < set(faults)

    page.set_viewport_size({"width": 1280, "height": 720})
    page.emulate_media(color_scheme="light")
    page.goto("/p/tour/")
    for path in paths_in(page, ".masthead .tabs a"):
        faults[path] += visit(page, path)
    page.context.clear_cookies()
    for path in ("/sign-in/", "/forgot-password/", link):
        faults[path] = visit(page, path)
    assert {kind: found for kind, found in faults.items() if found} == {}
