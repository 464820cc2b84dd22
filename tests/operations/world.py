"""A small made-up home with every kind of record, and a holdout that is easy to recognise."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pandas as pd
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from flockstep.tables import folds
from flockstep.tables.prepare import prepare
from flockstep.tables.problem import HOLDOUT
from flockstep.tables.schema import ReadOptions, Setup
from flockstep_crowd.board.edits import add_cluster
from flockstep_crowd.models import PhraseVector, Wording
from flockstep_crowd.people.visits import start_visit
from flockstep_explain.releases.services import start_batch, start_release
from flockstep_explain.vocabulary.services import define_column, give_opinion, word_feature
from flockstep_explain.workbench.services import set_expectation
from flockstep_features.data_versions.services import start_relating
from flockstep_features.review.notes import add_comment
from flockstep_features.scout.services import start_search
from flockstep_features.submitting.submissions import start_dry_run, submit_source
from flockstep_platform.accounts.invitations import invite
from flockstep_platform.accounts.tokens import create_token
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Job, Membership, Role, User
from flockstep_platform.projects import creation
from flockstep_platform.projects.uploads import stage_upload, start_import
from tests.crowd.cast import Running, cells, picture_zip
from tests.operations.routes import ask_for_every_page
from tests.support.tables import AREA, feature_source, houses

SEALED = {"price": 8_675_309.0, "width": 8_675_309.0, "district": "SEALED"}
SEALED_TRACE = re.compile(
    r"SEALED|(?<![\w.])8,?675,?3\d\d(?![\w-])|(?<![\w.])8\.(68|675\d*)(e\+?0?6|M)"
)
MARKUP = "<script>alert(1)</script>"


def our_models():
    return [model for model in apps.get_models() if model.__module__.startswith("flockstep")]


def build_world():
    owner, reviewer, contributor, _ = (
        User.objects.create_user(name) for name in ("owner", "reviewer", "contributor", "outsider")
    )
    User.objects.create_superuser("first")
    api = APIClient(headers={"Authorization": f"Bearer {create_token(user=owner, name=MARKUP)}"})
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(folds, "HOLDOUT_FROM", 30):
        project, birds = _projects(Path(folder), owner)
    for each in (project, birds):
        Membership.objects.create(project=each, user=reviewer, role=Role.REVIEWER)
        Membership.objects.create(project=each, user=contributor, role=Role.CONTRIBUTOR)
    invite(project=project, role=Role.CONTRIBUTOR)

    start_search(project=project, user=contributor)
    area = submit_source(project=project, source=AREA, author=contributor)
    for source in (feature_source("noise", name=MARKUP), f"raise ValueError({MARKUP!r})"):
        submit_source(project=project, source=source, author=contributor)
    start_dry_run(project=project, source=AREA, user=contributor)
    _run_study(
        Running(api, project, name=MARKUP, columns=["width", "district", MARKUP], max_items=30)
    )
    Running(api, birds).join().task()
    _run_jobs()

    area.refresh_from_db()
    add_comment(feature=area, author=reviewer, text=MARKUP)
    define_column(column=project.columns.get(name="age"), label=MARKUP, unit="years")
    word_feature(feature=area, label=f"Plot {MARKUP}", concept=MARKUP)
    give_opinion(feature=area, member=reviewer, meaningful=True)
    set_expectation(feature=area, trend="up", output=0, user=contributor)
    start_release(project=project, user=reviewer, note=MARKUP, quick=True, rows="development")
    _run_jobs()
    new_rows = _file("new.csv", _houses(5, seed=1))
    start_batch(
        release=project.releases.get(), user=owner, file=new_rows, related={}, options=ReadOptions()
    )
    ask_for_every_page(owner)  # some start a job when they are first opened
    _run_jobs()


def _projects(folder, owner):
    table = folder / "houses.csv"
    _houses(400).to_csv(table, index=False)
    setup = Setup("price", baseline=("age", "district", MARKUP))
    with mock.patch.object(creation, "prepare", _prepare_and_mark):
        project = creation.create_project(
            name="Houses", path=table, setup=setup, owner=owner, description=MARKUP
        )
    birds = creation.create_project(
        name="Birds", path=picture_zip(folder, 30), setup=Setup("label"), owner=owner
    )
    upload = stage_upload(user=owner, file=_file("plots.csv", _houses(40, seed=2)))
    _cancel(Job.objects.filter(pk=start_import(upload=upload, name="Plots", setup=setup).pk))
    visits = pd.DataFrame({"lot": range(50), "at": "2024-01-15", "visitors": 2})
    start_relating(
        project=project,
        upload=stage_upload(user=owner, file=_file("visits.csv", visits)),
        name="visits",
        link={"key": "lot", "event_key": "lot", "cutoff": "listed", "event_time": "at"},
        exclude=(),
        reading=ReadOptions(),
    )
    _run_jobs()
    return project, birds


def _houses(rows, seed=0):
    listed = [f"2024-03-{1 + row % 28:02}" for row in range(rows)]
    table = houses(rows, seed).assign(lot=range(seed * 1000, seed * 1000 + rows))
    return table.assign(listed=listed).rename(columns={"colour": MARKUP})


def _file(name, table):
    return SimpleUploadedFile(name, table.to_csv(index=False).encode())


def _prepare_and_mark(*arguments):
    """The marks go in once the holdout is chosen, since the choice depends on the target."""
    prepared = prepare(*arguments)
    frame, splits = prepared.frame.copy(), prepared.splits.copy()
    held = (splits["part"] == HOLDOUT).to_numpy()
    assert held.any()
    for column, mark in SEALED.items():
        frame.loc[held, column] = mark
    splits.loc[held, "y"] = SEALED["price"]
    return replace(prepared, frame=frame, splits=splits)


def _run_study(study):
    """The owner groups the phrases by hand, which spares loading the embedding model."""
    study.join().compare("it is wider", MARKUP)
    start_visit(participant=study.record.participants.get(), parameters={})
    round = study.record.current_round()
    elsewhere = SimpleUploadedFile("reasons.csv", f"reason\na wide plot\n{MARKUP}\n".encode())
    assert study.api.post(f"{study.url}rounds/1/imports/", {"file": elsewhere}).status_code < 300
    PhraseVector.objects.create(phrase=round.phrases.first(), key="another model", vector=b"")
    cluster = add_cluster(round=round, text="it is wide")
    round.phrases.update(cluster=cluster)
    Wording.objects.create(cluster=cluster, text="Is it wide?")
    study.ask(f"Is it wide {MARKUP}?", cluster.pk)
    for person in (study.join(), study.join()):
        person.label(lambda task: ["yes" if float(cells(task["items"][0])["width"]) > 12 else "no"])
    reporter = study.join()
    study.ask("Is it near the harbour?")
    reporter.answer(reporter.task(), report=0, text=MARKUP)
    study.do("post", "results/")


def _run_jobs():
    _cancel(Job.objects.filter(kind="sort-phrases"))
    finish(Job.objects.all())
    failed = Job.objects.filter(status=Job.Status.FAILED).values_list("title", "message")
    assert not failed, list(failed)


def _cancel(jobs):
    jobs.update(status=Job.Status.CANCELLED, message="Cancelled by owner.")
