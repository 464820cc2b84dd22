"""The members' pages, through their forms."""

import pytest

from flockstep_crowd.models import Cluster, Participant, Phrase, Slot, Study
from flockstep_platform.projects.store import load_problem
from tests.crowd.cast import ROUND, fruit, picture_zip

MARKUP = "<script>alert(1)</script>"


@pytest.fixture
def study(start, crowd_jobs):
    study = start(fruit(30), name=MARKUP, id_parameter="pid")
    person = study.join(parameters={"pid": "secret-id"})
    person.compare(f"=1+1 {MARKUP}")
    person.answer(person.task(), report=0, text=MARKUP)
    study.question = study.ask(MARKUP, study.do("post", "rounds/1/clusters/", text=MARKUP)["id"])
    person.label()
    study.do("post", "results/")
    crowd_jobs()
    return study


def test_members_read_a_study_and_only_owners_see_its_link_and_people(
    study, client_of, owner, contributor, outsider
):
    shared = ["../", "", "live/", "board/", study.question, "results/"]
    owned = ["../new/", "people/", "settings/", "preview/"]
    for user, readable, refused in ((owner, shared + owned, []), (contributor, shared, owned)):
        client = client_of(user)
        pages = [
            client.get((study.page + path).replace(f"{study.id}/../", ""))
            for path in readable + refused
        ]
        assert [page.status_code for page in pages] == [200] * len(readable) + [403] * len(refused)
        text = "".join(page.text for page in pages)
        assert MARKUP not in text
        assert (study.key in text) == ("secret-id" in text) == (user == owner)
    assert client_of(contributor).get(study.page + "exports/people.csv").status_code == 403
    assert client_of(outsider).get(study.page).status_code == 404


def test_what_people_wrote_stays_text_in_a_spreadsheet(study):
    assert study.export("reasons")["reason"][0].startswith("'=1+1")


def test_a_member_is_never_served_a_holdout_picture(
    start, make_project, tmp_path, client_of, contributor, monkeypatch
):
    monkeypatch.setattr("flockstep.tables.folds.HOLDOUT_FROM", 50)
    study = start(project=make_project(picture_zip(tmp_path, 50), target="animal"))
    development = set(load_problem(study.project).rows.tolist())
    rows = min(development), min(set(range(50)) - development), 50
    pictures = [client_of(contributor).get(f"{study.page}items/{row}/picture/") for row in rows]
    assert [picture.status_code for picture in pictures] == [200, 404, 404]


def test_starting_a_study_keeps_what_was_typed_when_it_is_refused(project, client_of, owner):
    client, url = client_of(owner), f"/p/{project.slug}/crowd/new/"
    form = client.get(url).context["form"]
    assert "price" not in dict(form.fields["columns"].choices)
    typed = {field.name: field.value() for field in form if field.value() is not None}
    typed["instructions"] = "Look closely."
    refused = client.post(url, typed | {"completion_url": "nowhere"})
    assert "not a web address" in refused.text and "Look closely." in refused.text
    assert not Study.objects.exists()
    assert client.post(url, typed).url == Study.objects.get().get_absolute_url()


def test_the_owners_buttons_do_what_they_say(study, client_of, owner):
    client = client_of(owner)

    def press(path, **fields):
        response = client.post(
            study.page + path, fields, headers={"Referer": study.page}, follow=True
        )
        assert response.status_code == 200
        return [str(message) for message in response.context["messages"]]

    press("rounds/1/clusters/", text="has a leaf")
    first, leaf = Cluster.objects.order_by("pk")
    assert press("rounds/1/move/", to="new") == ["Tick the phrases to move first."]
    press(
        "rounds/1/move/", phrase_ids=[p.pk for p in Phrase.objects.filter(cluster=None)], to=leaf.pk
    )
    assert not study.board()["unsorted"]
    press(f"rounds/1/clusters/{first.pk}/", discarded="true")
    assert len(study.board()["clusters"]) == 1
    press(f"rounds/1/clusters/{first.pk}/", into=leaf.pk)
    assert Cluster.objects.count() == 1

    [warning] = press("questions/", **{"cluster": leaf.pk, f"text-{leaf.pk}": "Is it a pear?"})
    assert "restate" in warning
    press(study.question + "gold/3/", answer="no")
    assert Slot.objects.filter(gold="no").count() == 1
    press(study.question + "gold/3/", answer="")
    assert not Slot.objects.exclude(gold="").exists()
    press(study.question + "change/", dropped="true")
    assert study.get(study.question)["question"]["status"] == "dropped"
    press(study.question + "reword/", text=ROUND)
    assert study.get("questions/")[-1]["question"]["version"] == 2

    press("rounds/", rows=[1, 2, 3, 4], focus="Odd ones")
    assert study.get("rounds/")[-1] == {"number": 2, "focus": "Odd ones", "rows": [1, 2, 3, 4]}
    press("status/", status="paused")
    assert study.record.status == "paused"
    press("people/1/", exclude="")
    assert Participant.objects.get().excluded
    press("people/1/", erase="")
    assert not Participant.objects.exists()
