"""Every route of the URL configuration, with an address that leads to a record of the world."""

import re

from django.test import Client
from django.urls import get_resolver

from flockstep.kit import WHEEL_NAME
from flockstep_crowd.models import Cluster, Study
from flockstep_platform.accounts.invitations import invite
from flockstep_platform.accounts.recovery import reset_path
from flockstep_platform.models import ApiToken, Job, Project, Role, Upload, User
from flockstep_platform.projects.store import load_problem

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")


def every_route(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        if hasattr(pattern, "url_patterns"):
            yield from every_route(pattern.url_patterns, route)
        else:
            yield route


def fill(route, values):
    return "/" + PARAMETER.sub(lambda found: str(values[found[1]]), route)


def parameters():
    """For each route, the values of its parameters."""
    houses, birds = Project.objects.get(slug="houses"), Project.objects.get(slug="birds")
    study, aviary = Study.objects.get(project=houses), Study.objects.get(project=birds)
    question = study.questions.first()
    *_, uidb64, token, _ = reset_path(User.objects.get(username="first")).split("/")
    usual = {
        "slug": "houses",
        "batch_id": houses.releases.last().batches.get().pk,
        "cluster_id": Cluster.objects.first().pk,
        "column_id": houses.columns.get(name="age").pk,
        "feature_id": houses.features.get(name="Area").pk,
        "invitation_id": houses.invitations.first().pk,
        "job_id": houses.jobs.get(kind="dry-run").pk,
        "key": study.key,
        "member_id": houses.memberships.get(role=Role.REVIEWER).pk,
        "name": "labels",
        "number": 1,
        "old": 1,
        "other_id": houses.features.get(name="age").pk,
        "position": 0,
        "question_id": question.pk,
        "row": question.slots.first().row,
        "secret": invite(project=houses, role=Role.CONTRIBUTOR).split("/")[-2],
        "study_id": study.pk,
        "suffix": "csv",
        "token": token,
        "token_id": ApiToken.objects.first().pk,
        "uidb64": uidb64,
        "upload_id": Upload.objects.get().pk,
        "what": "features",
    }
    by_part_of_route = {
        "kit/": {"name": WHEEL_NAME},
        "new/<uuid:upload_id>": {"job_id": Job.objects.get(kind="import").pk},
        "examples/": {"number": load_problem(houses).rows[0] + 1},
        "<uuid:key>": {"key": aviary.tasks.first().key},
        "picture": {
            "slug": "birds",
            "study_id": aviary.pk,
            "column_id": birds.columns.get(kind="image").pk,
            "row": load_problem(birds).rows[0],
        },
    }
    found = {route: dict(usual) for route in every_route()}
    for route, values in found.items():
        for part, special in by_part_of_route.items():
            values |= special if part in route else {}
    return found


def ask_for_every_page(user):
    """GET every route, and return the responses by address."""
    client = Client()
    client.force_login(user)
    addresses = [fill(*pair) for pair in parameters().items()]
    return {address: client.get(address) for address in addresses}
