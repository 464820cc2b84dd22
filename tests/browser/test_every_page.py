"""Follows the links from the list of projects, and inspects one page of each kind."""

import re
from urllib.parse import urlsplit

import pandas as pd

from tests.browser.inspection import faults_of, settle
from tests.support.participants import ScriptedParticipant
from tests.support.tables import AREA, houses

LONG_NAME = "age_of_the_building_in_whole_years_as_exported_from_the_land_registry"
CLASSES = ["cheap", "fair", "dear", "beyond the means of nearly everyone who asks"]
LINKS = "links => links.map((link) => link.href)"
OTHER_PAGES = re.compile(r"/(p/(?!tour/)|s/|api/.)|/preview/$|\.(csv|parquet|zip)$")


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


def test_every_page_is_accessible_fits_a_phone_and_works_by_keyboard(ada, page, open_page):
    link = furnish(ada)
    waiting, faults = ["/"], {}
    for path in waiting:
        if (kind := re.sub(r"\d+", "N", path)) in faults:
            continue
        assert page.goto(path).ok
        settle(page)
        if path == "/api/":
            page.locator(".opblock").first.wait_for()
        paths = [urlsplit(href).path for href in page.locator("a[href]").evaluate_all(LINKS)]
        waiting += [found for found in paths if not OTHER_PAGES.search(found)]
        faults[kind] = faults_of(page)

    stranger = open_page()
    for address in ("/sign-in/", "/forgot-password/", link):
        stranger.goto(address)
        faults[address] = faults_of(stranger)
    assert {kind: found for kind, found in faults.items() if found} == {}
    assert {"/p/tour/workbench/examples/N/", "/p/tour/crowd/N/questions/N/"} < set(faults)
