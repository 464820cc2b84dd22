"""Owners can match a photo project's exports to their files. Nobody else sees the names."""

import zipfile

import pytest
from django.core.files.storage import default_storage

from flockstep.tables.images import to_jpeg
from flockstep_platform.projects.images import image_file
from flockstep_platform.storage.files import delete_folder
from tests.crowd.cast import picture_zip
from tests.crowd.test_labelling import always
from tests.features.data_versions.shop import append


@pytest.fixture
def pictures(tmp_path):
    path = picture_zip(tmp_path, 14)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("otter/copy.jpg", archive.read("otter/otter-0.jpg"))
    return path


@pytest.fixture
def study(start, make_project, pictures):
    study = start(project=make_project(pictures, target="animal"), pairs_each=1)
    study.join().compare()
    study.ask()
    study.join().label(always("yes"))
    return study


def assert_named_rightly(study, table, path, prefix=""):
    stored = study.column("image")
    with zipfile.ZipFile(path) as archive:
        for row, name in zip(table[f"{prefix}row"], table[f"{prefix}file"], strict=True):
            with default_storage.open(image_file(study.project, stored[row])) as file:
                assert file.read() == to_jpeg(archive.read(name))


def test_only_owners_exports_name_the_files(study, pictures, api_of, reviewer, contributor):
    assert study.export("answers")["file"].nunique() == 15
    for name, prefix in [
        ("answers", ""),
        ("labels", ""),
        ("reasons", "chosen_"),
        ("reasons", "other_"),
    ]:
        assert_named_rightly(study, study.export(name), pictures, prefix)
    for member in (reviewer, contributor):
        for name in ("answers", "labels", "reasons"):
            sent = api_of(member).get(f"{study.url}exports/{name}.csv").getvalue().decode()
            assert "row" in sent and "file" not in sent and ".jpg" not in sent


def test_new_pictures_bring_their_names(study, tmp_path):
    more = picture_zip(tmp_path, 20)
    assert append(study.project, more, tmp_path) == ""
    study.do("put", "status/", status="open")
    study.join().label(always("yes"))
    answers = study.export("answers")
    assert answers["file"].nunique() == 21
    assert_named_rightly(study, answers[answers["file"] != "otter/copy.jpg"], more)


def test_pictures_stored_without_names_get_them_when_their_zip_is_added_again(
    study, pictures, tmp_path
):
    delete_folder(f"{study.project.folder}/picture-names")
    assert set(study.export("answers")["file"]) == {""}
    assert "nothing to add" in append(study.project, pictures, tmp_path)
    assert_named_rightly(study, study.export("answers"), pictures)
