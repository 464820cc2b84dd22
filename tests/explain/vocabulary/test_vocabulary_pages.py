import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from flockstep_explain.vocabulary.loading import Shown, load_vocabulary
from flockstep_explain.vocabulary.readability import is_readable_name
from flockstep_explain.vocabulary.services import word_feature
from flockstep_features.models import Feature, Origin
from flockstep_features.stored.values import load_accepted
from flockstep_features.submitting.submissions import submit_source
from flockstep_platform.projects.store import development_rows
from tests.support.tables import feature_source, houses

DICTIONARY = (
    "column,label,description,unit,scale,values\n"
    "age,Age,Since it was built,years,,-1 = unknown\n"
    "width,,,cm,100,\n"
    "district,,,,,mill = Mill Lane\n"
    "price,Sale price,,$,1000,\n"
)
API = "/api/projects/houses/"


def upload(text):
    return {"file": SimpleUploadedFile("dictionary.csv", text.encode())}


def test_encoded_and_scaled_features_read_as_their_columns(make_project, owner, api_of, run_jobs):
    table = houses(300)
    table.loc[::10, "width"] = np.nan
    project = make_project(table, name="Houses", baseline=())
    imports = "from flockstep.eng.external import *\n"
    features = [
        submit_source(project=project, source=imports + feature_source(*parts), author=owner)
        for parts in [
            ("width", "[SimpleImputer(), StandardScaler()]", "z"),
            ("district", "OneHotEncoder()", "hot"),
            ("age", "lambda age: 80 - age", "Newness"),
        ]
    ]
    run_jobs()
    assert api_of(owner).post(f"{API}dictionary/", upload(DICTIONARY), "multipart").data["imported"]
    features = [Feature.objects.get(pk=feature.pk) for feature in features]
    words = load_vocabulary(project, features)
    raw = development_rows(project, project.columns.all())
    shown, rows = Shown(project, features), np.arange(len(raw))
    width, district, newness = range(3)

    assert [term.name for term in words.terms] == ["width", "district", "Newness"]
    assert words.terms[0].notation.unit == "cm"
    np.testing.assert_allclose(shown.axis(width, rows), 100 * raw["width"])
    assert [text == "missing" for text in shown.texts(width, rows)] == list(raw["width"].isna())
    assert shown.texts(district, rows) == raw["district"].replace("mill", "Mill Lane").tolist()
    np.testing.assert_allclose(shown.axis(newness, rows), 80 - raw["age"])
    assert words.target.title == "Sale price ($)"


def test_columns_that_arrive_one_hot_fold_into_one_reason(make_project):
    table = pd.get_dummies(houses(100)[["district", "age", "price"]], dtype=int)
    project = make_project(table)
    features = load_accepted(project)[1]
    words = load_vocabulary(project, features)
    shown = Shown(project, features)
    reasons = words.reasons([1] * 5, [shown.texts(i, np.array([0]))[0] for i in range(5)])
    assert (reasons[0].name, reasons[0].contribution) == ("district", 4)
    assert reasons[0].value == houses(100)["district"][0]


def test_a_downloaded_dictionary_imports_to_the_same(project, owner, client_of, api_of):
    client, api, url = client_of(owner), api_of(owner), reverse("dictionary", args=["houses"])
    client.post(url, upload(DICTIONARY))
    before = api.get(f"{API}dictionary/").json()
    downloaded = client.get(url).getvalue().decode()
    api.patch(f"{API}dictionary/{before[2]['id']}/", {"value_labels": {}, "unit": ""}, "json")
    assert api.get(f"{API}dictionary/").json() != before
    client.post(url, upload(downloaded))
    assert api.get(f"{API}dictionary/").json() == before
    assert before[2]["value_labels"] == {"-1": "unknown"}
    assert project.features.get(name="age").description == "Since it was built"


def test_a_dictionary_with_one_bad_row_changes_nothing(project, owner, api_of):
    api = api_of(owner)
    before = api.get(f"{API}dictionary/").json()
    bad = upload(DICTIONARY + f"depth,,,{'m' * 41},,\n")
    refused = api.post(f"{API}dictionary/", bad, "multipart")
    assert refused.status_code == 400
    assert "“depth”" in refused.data["detail"]
    assert api.get(f"{API}dictionary/").json() == before


def test_owners_word_a_feature_on_its_page(project, owner, client_of):
    age, client = project.features.get(name="age"), client_of(owner)
    url, prefix = reverse("feature-wording", args=["houses", age.pk]), f"column-{age.column_id}"
    typed = {f"{prefix}-label": "<b>Age</b>", "display": "colour", "concept": "Charm"}
    refused = client.post(url, typed | {f"{prefix}-scale": "lots"}).content.decode()
    assert "must be a number" in refused
    assert "Charm" in refused
    page = client.post(url, typed, follow=True).content.decode()
    assert "&lt;b&gt;Age" in page
    assert "from colour" in page
    assert [concept.name for concept in load_vocabulary(project, [age]).concepts] == ["Charm"]


def test_the_target_is_no_display_form(project, owner, api_of):
    url = f"{API}features/{project.features.first().pk}/wording/"
    assert api_of(owner).patch(url, {"display": "price"}, "json").status_code == 400


def test_a_new_version_keeps_its_wording_and_a_concept_dissolves(project, owner, api_of):
    old = project.features.get(name="age")
    word_feature(feature=old, label="Years standing", concept="Charm")
    new = Feature.objects.create(
        project=project, origin=Origin.COLUMN, column=old.column, inputs=["age"], previous=old
    )
    assert load_vocabulary(project, [new]).lines[0].name == "Charm"
    assert (
        api_of(owner).put(f"{API}concepts/", {"name": "Charm", "features": []}, "json").data == []
    )
    assert load_vocabulary(project, [new]).lines[0].name == "Years standing"


def test_each_member_has_one_opinion(project, owner, contributor, api_of, client_of):
    pk = project.features.first().pk
    for user, opinion in [(owner, False), (contributor, False), (contributor, True)]:
        found = api_of(user).put(f"{API}features/{pk}/opinion/", {"meaningful": opinion}, "json")
    assert [found.data[key] for key in ("meaningful", "unclear", "own_opinion")] == [1, 1, True]
    client_of(owner).post(reverse("feature-opinion", args=["houses", pk]), {"meaningful": ""})
    card = client_of(contributor).get(reverse("feature-readability", args=["houses", pk]))
    assert (card.context["item"].meaningful, card.context["item"].unclear) == (1, 0)


def test_only_owners_change_the_vocabulary(project, reviewer, outsider, api_of, client_of):
    feature = project.features.first()
    for user, status in [(reviewer, 403), (outsider, 404)]:
        api, client = api_of(user), client_of(user)
        answers = [
            api.post(f"{API}dictionary/", upload(DICTIONARY), "multipart"),
            api.patch(f"{API}dictionary/{feature.column_id}/"),
            api.patch(f"{API}features/{feature.pk}/wording/"),
            api.put(f"{API}concepts/"),
            client.post(reverse("dictionary", args=["houses"]), upload(DICTIONARY)),
            client.post(reverse("concept", args=["houses"])),
            client.post(reverse("feature-wording", args=["houses", feature.pk])),
            client.post(reverse("column-wording", args=["houses", feature.column_id])),
        ]
        assert {answer.status_code for answer in answers} == {status}


@pytest.mark.parametrize(
    "name", ["x17", "feature 3", "PC1", "median_income", "lotArea", "Unnamed: 0"]
)
def test_code_is_no_readable_name(name):
    assert not is_readable_name(name)


@pytest.mark.parametrize("name", ["age", "Lot area", "Does it have fur?", "年齢"])
def test_words_are_a_readable_name(name):
    assert is_readable_name(name)
