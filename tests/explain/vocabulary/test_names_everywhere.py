from django.urls import reverse

from flockstep_explain.vocabulary.loading import load_vocabulary
from flockstep_explain.vocabulary.services import define_column, word_feature


def test_the_leaderboard_shows_and_finds_readable_names(project, owner, client_of, api_of):
    define_column(column=project.columns.get(name="age"), label="Years standing")
    word_feature(feature=project.features.get(name="district"), concept="Location")
    for q, name in (("STANDING", "age"), ("age", "age"), ("location", "district")):
        found = api_of(owner).get("/api/projects/houses/leaderboard/", {"q": q}).json()
        assert [feature["name"] for feature in found["features"]] == [name]
    page = client_of(owner).get("/p/houses/leaderboard/", {"q": "years"}).content.decode()
    assert ">Years standing</a>" in page and ">district</a>" not in page


def test_making_a_concept_takes_nothing_from_another(project, owner, client_of):
    age, district = features = list(project.features.order_by("name"))

    def make(name, feature):
        body = {"name": name, "feature": feature.pk}
        page = client_of(owner).post(reverse("concept", args=["houses"]), body, follow=True)
        concepts = load_vocabulary(project, features).concepts
        return page.content.decode(), {concept.name: concept.features for concept in concepts}

    assert make("Charm", age)[1] == {"Charm": (age.pk,)}
    page, concepts = make("Wear", age)
    assert "already in the concept “Charm”" in page and concepts == {"Charm": (age.pk,)}
    assert make("charm ", district)[1] == {"Charm": (age.pk, district.pk)}
