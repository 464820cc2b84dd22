"""Joining a study without an account. A signed token identifies the participant."""

from collections.abc import Mapping

from django.contrib.humanize.templatetags.humanize import intcomma
from django.core.signing import BadSignature, Signer
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from flockstep.errors import InputError
from flockstep_crowd.locks import changing
from flockstep_crowd.models import Participant, Study
from flockstep_crowd.people.visits import is_new_visit, start_visit
from flockstep_crowd.studies.panels import other_parameters, panel_id_in
from flockstep_platform.db.locks import writing
from flockstep_platform.db.prepared import Prepared
from flockstep_platform.web.limits import limit_by_address

MAX_PARTICIPANTS = 10_000
MOST_FROM_ONE_ADDRESS = 600  # in ten minutes: enough for a lecture hall, too few to fill a study
_SALT = "flockstep.participant"


def limit_joining(request: HttpRequest, study: Study) -> None:
    limit_by_address(request, f"join:{study.key}", most=MOST_FROM_ONE_ADDRESS)


def join(*, study: Study, consents: bool, parameters: Mapping[str, str]) -> Participant:
    """Someone who comes back with the same panel id is the same participant."""
    with writing(study.project_id):
        panel_id = panel_id_in(study, parameters)
        if study.consent and not consents:
            raise InputError(_("To take part, you must agree to the consent text."))
        joined = Study.objects.values_list("joined", flat=True).get(pk=study.pk)
        if panel_id and (known := study.participants.filter(panel_id=panel_id).first()):
            if is_new_visit(known, parameters):
                start_visit(participant=known, parameters=parameters)
            return known
        if joined >= MAX_PARTICIPANTS:
            full = _("This study is full: %(number)s people have joined.")
            raise InputError(full % {"number": intcomma(MAX_PARTICIPANTS)})
        Study.objects.filter(pk=study.pk).update(joined=joined + 1)
        return Participant.objects.create(
            study=study,
            number=joined + 1,
            panel_id=panel_id,
            parameters=other_parameters(study, parameters),
        )


def start_preview(*, study: Study) -> Participant:
    with changing(study):
        study.participants.filter(preview=True).delete()
        return Participant.objects.create(study=study, number=0, preview=True)


def token_of(participant: Participant) -> str:
    return Signer(salt=_SALT).sign(f"{participant.study.key}.{participant.pk}")


def participant_of(token: str) -> Participant | None:
    try:
        key, pk = Signer(salt=_SALT).unsign(token).split(".")
    except BadSignature:
        return None
    return next(iter(_participants(int(pk), key)), None)


@Prepared
def _participants(pk: int, study_key: str) -> QuerySet[Participant]:
    people = Participant.objects.filter(pk=pk, study__key=study_key)
    return people.select_related("study__project").defer("study__report", "study__embeddings")
