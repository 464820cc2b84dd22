"""Follows the links from the list of projects, and inspects one page of each kind."""

import re
from urllib.parse import urlsplit

import pandas as pd

from tests.browser.inspection import faults_of
from tests.support.browser import PHONE
from tests.support.participants import ScriptedParticipant
from tests.support.tables import AREA, houses

LONG_NAME = "age_of_the_building_in_whole_years_as_exported_from_the_land_registry"
TARGET = "price_band_that_the_valuer_settled_on_after_the_second_visit"
CLASSES = ["cheap", "fair", "dear", "beyond the means of nearly everyone who asks"]
ELSEWHERE = r"^/(p/(?!tour/)|s/|api/)|/preview/$"
DOWNLOADS = r"/dictionary/$|\.(csv|parquet|zip)$"
CHARTS = r"/workbench/(?!vocabulary/)"  # test_workbench.py inspects these as it uses them
LEFT_OUT = re.compile("|".join([ELSEWHERE, DOWNLOADS, CHARTS]))


def furnish(ada):
    """A project with awkward names, and something on each of its pages."""
    table = houses(150).drop(columns=["colour", "noise"]).rename(columns={"age": LONG_NAME})
    table[TARGET] = pd.qcut(table.pop("price"), 4, CLASSES)
    ada.create("tour", table, target=TARGET)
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
    return faults_of(page)


def linked_paths(page):
    addresses = page.locator("a[href]").evaluate_all("links => links.map((link) => link.href)")
    return [urlsplit(address).path for address in addresses]


def test_every_page_is_accessible_fits_a_phone_and_works_by_keyboard(ada, open_page):
    """Every page is seen on a dark phone, and some on a light desktop too."""
    link = furnish(ada)
    page = open_page(storage_state=ada.session, viewport=PHONE["viewport"], color_scheme="dark")
    waiting, faults = ["/"], {}
    for path in waiting:
        if (kind := re.sub(r"\d+", "N", path)) not in faults:
            faults[kind] = visit(page, path)
            waiting += [found for found in linked_paths(page) if not LEFT_OUT.search(found)]
    assert {"/p/tour/releases/N/predict/", "/p/tour/crowd/N/questions/N/"} < set(faults)

    page.set_viewport_size({"width": 1280, "height": 720})
    page.emulate_media(color_scheme="light")
    for path in ("/p/tour/", "/p/tour/data/", "/p/tour/leaderboard/"):
        faults[path] += visit(page, path)
    page.context.clear_cookies()
    for path in ("/sign-in/", "/forgot-password/", link):
        faults[path] = visit(page, path)
    assert {kind: found for kind, found in faults.items() if found} == {}
