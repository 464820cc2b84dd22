"""Paid panels, such as Prolific: the link brings a person's id, and finishing gives a code."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.utils.translation import gettext as _

from flockstep.errors import InputError
from flockstep_crowd.models import Participant, Study

MAX_ID_LENGTH = 200
MAX_PARAMETERS = 10
# Prolific writes {{%NAME%}}; other panels use ${...}, [%...%] or <...>. Decoding an unescaped
# link can swallow the percent signs, so any bracket counts.
_PLACEHOLDER = re.compile(r"[{}\[\]<>]|^%.*%$")


@dataclass(frozen=True)
class Completion:
    code: str
    url: str


def panel_id_in(study: Study, parameters: Mapping[str, str]) -> str:
    """The id in an entry link. Without one, everyone would share an id or go unpaid."""
    name = study.id_parameter
    for key, value in parameters.items():
        if (key == name or key == "PROLIFIC_PID") and _PLACEHOLDER.search(value):
            unfilled = _(
                "This link still holds the placeholder %(text)s where your id should be. "
                "Open the study from the panel's own page, which fills it in."
            )
            raise InputError(unfilled % {"text": value[:50]})
    if not name:
        return ""
    panel_id = parameters.get(name, "").strip()
    if not panel_id:
        lacking = _(
            "This link has no %(name)s, so your work could not be credited to you. "
            "Open the study from the panel's own page."
        )
        raise InputError(lacking % {"name": name})
    if len(panel_id) > MAX_ID_LENGTH or not panel_id.isprintable():
        garbled = _("The %(name)s in this link is not an id. Open the study from the panel.")
        raise InputError(garbled % {"name": name})
    return panel_id


def other_parameters(study: Study, parameters: Mapping[str, str]) -> dict[str, str]:
    """Such as STUDY_ID and SESSION_ID, for the export."""
    others = [
        (key[:50], value[:MAX_ID_LENGTH])
        for key, value in parameters.items()
        if study.id_parameter and key != study.id_parameter and (key + value).isprintable()
    ]
    return dict(others[:MAX_PARAMETERS])


def completion_for(participant: Participant) -> Completion | None:
    """Use the codes stored when they finished, as the study's may have changed."""
    codes = participant.codes
    if not participant.outcome or not participant.study.uses_panel:
        return None
    code, url = codes["completion_code"], codes["completion_url"]
    if participant.outcome == Participant.Outcome.NO_WORK:
        # An address with the completion code written into it would claim that work was done.
        code = codes["no_work_code"]
        url = codes["no_work_url"] or (url if code and "{code}" in url else "")
    return Completion(code, _filled(url, code, participant.panel_id))


def check_return_addresses(study: Study) -> None:
    for url, code in (
        (study.completion_url, study.completion_code),
        (study.no_work_url, study.no_work_code),
    ):
        if "{code}" in url and not code:
            raise InputError(f"The return address {url} needs a code to put in it.")
        if url:
            try:
                URLValidator(["http", "https"])(_filled(url, "code", "id"))
            except ValidationError:
                raise InputError(f"“{url}” is not a web address. Start it with https://") from None


def _filled(url: str, code: str, panel_id: str) -> str:
    return url.replace("{code}", quote(code, safe="")).replace("{id}", quote(panel_id, safe=""))
