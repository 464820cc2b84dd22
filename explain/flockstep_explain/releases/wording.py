"""A release in a few sentences, and as JSON. Pages, the API and the command give the same."""

from typing import Any

from flockstep.stats.estimates import Estimate
from flockstep.stats.rounding import estimate_text
from flockstep.tables.wording import count
from flockstep_explain.releases.models import Release
from flockstep_explain.releases.services import holdout_openings
from flockstep_platform.models import Project

NO_HOLDOUT = (
    "This project is too small to set a holdout aside, so its scores are cross-validated only. "
    "They are a little optimistic, since the same rows chose the features."
)


def holdout_sentence(project: Project) -> str:
    if not project.n_holdout:
        return NO_HOLDOUT
    opened = holdout_openings(project)
    times = {0: "never been opened", 1: "been opened once"}.get(
        opened, f"been opened {opened} times"
    )
    return f"The holdout of {count(project.n_holdout, 'row')} has {times}."


def headline(release: Release) -> str:
    found = release.findings
    score = estimate_text(Estimate(**(found["holdout"] or found["cross_validated"])["score"]))
    sentences = (f"{found['metric_label']} {score}.", found["summary"])
    return " ".join([*sentences, holdout_sentence(release.project)])


def release_json(release: Release) -> dict[str, Any]:
    return {
        "number": release.number,
        "note": release.note,
        "made_by": release.made_by,
        "created_at": release.created_at.isoformat(),
        "knows_holdout": release.knows_holdout,
        "holdout_openings": holdout_openings(release.project),
        "findings": release.findings,
    }
