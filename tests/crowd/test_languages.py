"""Participants get a study's language, and nobody else does."""

import gettext
import re
from html.parser import HTMLParser

from django.test import Client

from flockstep_crowd.languages import language_choices
from flockstep_crowd.pages.script_words import script_words
from tests.crowd.cast import fruit, refusal
from tools.catalogues import ROOT, catalogue_files, read_catalogue, source_texts

REMEDY = "Run `python -m tools.catalogues`, translate what is new, and run it again."


def slots_in(text):
    return sorted(re.findall(r'%\(\w+\)s|%|</?\w+>|[<"]', text))


def test_catalogues_are_in_step_with_the_source_and_compiled():
    texts = {message.id for message in source_texts()} - {""}
    assert {"Can't tell", "Report and skip", "Choose one of the two."} < texts
    for path in catalogue_files():
        translated = {message.id: message.string for message in read_catalogue(path) if message.id}
        assert set(translated) == texts and all(translated.values()), REMEDY
        with path.with_suffix(".mo").open("rb") as file:
            compiled = gettext.GNUTranslations(file)
        for text, translation in translated.items():
            assert compiled.gettext(text) == translation, REMEDY
            assert slots_in(translation) == slots_in(text), path
    assert len(language_choices()) == len(catalogue_files()) + 1 >= 7


def test_the_scripts_say_only_what_they_are_given():
    scripts = (ROOT / "templates/flockstep_templates/static/flockstep").glob("crowd-*.js")
    named = {name for path in scripts for name in re.findall(r'say\("(\w+)"', path.read_text())}
    assert "unsaved" in named and named <= set(script_words())


class Shown(HTMLParser):
    """The Latin words that a page can show or read out."""

    def __init__(self, page):
        super().__init__()
        self.words = set()
        self.feed(
            re.sub(r'(?s)<(script|kbd|title)\b.*?</\1>|<p id="connection-lost".*?</p>', "", page)
        )

    def handle_starttag(self, tag, attrs):
        for name in ("alt", "aria-label", "placeholder"):
            self.handle_data(dict(attrs).get(name) or "")

    def handle_data(self, data):
        self.words.update(re.findall("[A-Za-z]+", data))


def test_no_english_is_left_on_a_participants_pages(start, client):
    study = start(name="ผลไม้", language="th", consent="ตกลง", id_parameter="PID")
    link = study.record.join_path
    pages = [
        client.get(link),
        client.get(f"{link}?PID=7"),
        client.post(f"{link}?PID=7"),
        client.post(f"{link}?PID=7", {"consent": "on"}, follow=True),
    ]
    assert [page.status_code for page in pages] == [400, 200, 400, 200]
    for page in pages:
        assert '<html lang="th" dir="ltr">' in page.text
        assert Shown(page.text).words <= {"PID", "JavaScript"}
    assert not re.search("[a-z]", re.sub(r"%\(\w+\)s", "", "".join(page.context["words"].values())))

    without_cookies = Client(enforce_csrf_checks=True).post(f"{link}?PID=8", {"consent": "on"})
    assert without_cookies.status_code == 403 and "หน้านี้หมดอายุแล้ว" in without_cookies.text
    assert study.record.participants.count() == 1


def test_tasks_and_refusals_follow_the_study_and_members_keep_english(start, client, owner):
    study = start(fruit().assign(weight=[None, 1.0, None] * 20), language="es", consent="Vale")
    assert refusal(study.knock()) == "Para participar, debes aceptar el consentimiento."
    person = study.join(consents=True)
    task = person.task()
    assert (task["prompt"], task["hint"]) == ("¿Qué fila es «pear»?", "La otra opción es «apple».")
    assert refusal(person.put(task, text="redonda")) == "Elige una de las dos opciones."
    assert refusal(study.send("post", "questions/", questions=[{"text": "?"}])).startswith("Write")
    study.ask()
    shown = {cell["value"] for task in person.label(most=9) for cell in task["items"][0]["cells"]}
    assert "sin dato" in shown and "missing" not in shown

    client.force_login(owner)
    assert '<html lang="es"' in client.get(f"{study.page}preview/").text
    dashboard = client.get(study.page, headers={"Accept-Language": "es"}).text
    assert '<html lang="en" dir="ltr">' in dashboard

    study.do("patch", "settings/", language="ar")
    assert '<html lang="ar" dir="rtl">' in Client().get(study.record.join_path).text
    assert study.send("patch", "settings/", language="xx").status_code == 400


def test_a_browsers_language_changes_nothing(start):
    page = Client(headers={"Accept-Language": "de"}).get(start().record.join_path).text
    assert '<html lang="en"' in page and "two rows, and say how" in page
