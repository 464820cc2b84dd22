"""The language model that the server's operator offers, and a study's allowance of calls to it."""

from django.conf import settings
from django.db.models import F

from flockstep.errors import InputError
from flockstep_crowd.methods.endpoint.chat import Endpoint
from flockstep_crowd.methods.endpoint.reader import MOST_CHARACTERS
from flockstep_crowd.models import Study
from flockstep_platform.db.locks import locking

PHRASES_SENT = 12


def offered_endpoint() -> Endpoint | None:
    if not settings.ENDPOINT_URL:
        return None
    return Endpoint(
        settings.ENDPOINT_URL,
        settings.ENDPOINT_MODEL,
        settings.ENDPOINT_KEY,
        settings.ENDPOINT_SECONDS,
    )


def endpoint_for(study: Study) -> Endpoint | None:
    return offered_endpoint() if study.use_endpoint else None


def what_is_sent() -> list[str]:
    """Shown to an owner before they switch it on. Empty if the server offers no endpoint."""
    if not (endpoint := offered_endpoint()):
        return []
    return [
        f"Using it sends data to {endpoint.name}.",
        "To vote: each yes/no question, with each picture or text that people may label (its "
        f"first {MOST_CHARACTERS:,} characters). That is one call for each item and question.",
        f"To suggest wordings: up to {PHRASES_SENT} phrases from people's reasons for each "
        "cluster. Say so in your consent text.",
        "Never sent: the target, the holdout, table rows, file names, or who wrote what.",
    ]


def check_endpoint_offered() -> None:
    if not offered_endpoint():
        raise InputError(
            "This server offers no language model. Whoever runs it can set FLOCKSTEP_ENDPOINT_URL."
        )


def call_cap(study: Study) -> int:
    most: int = settings.ENDPOINT_CALLS
    return min(study.endpoint_cap or most, most)


def spend_call(study_id: int) -> None:
    """Count a call before it is made. The settings are read afresh, so a change stops a job."""
    with locking(f"calls of study {study_id}"):
        studies = Study.objects.filter(pk=study_id, use_endpoint=True)
        study = studies.only("endpoint_cap", "endpoint_calls").first()
        if study is None:
            raise InputError("The language model was switched off.")
        if study.endpoint_calls >= call_cap(study):
            raise InputError(f"The study's {call_cap(study):,} calls to the model are used up.")
        studies.update(endpoint_calls=F("endpoint_calls") + 1)
