"""What changed from one release to another."""

from dataclasses import dataclass

from flockstep.releasing.conclusions import Scores, change_sentence
from flockstep_explain.leaderboard.services import metric_of
from flockstep_explain.releases.models import Release


@dataclass(frozen=True)
class Comparison:
    """In `Scores`, the baseline is the old release. They are None where rows can't be paired."""

    new: int
    old: int
    metric_label: str
    summary: str
    cross_validated: Scores | None
    holdout: Scores | None
    added: list[str]
    removed: list[str]
    changed: list[str]  # a new version of the same feature
    kept: int


def compare(new: Release, old: Release) -> Comparison:
    """It uses the scores that each release stored, so the holdout is not opened again."""
    from flockstep_explain.releases.scoring import paired_scores

    metric = metric_of(new.project)
    validated, sealed = paired_scores(new, old, metric.key)
    summary = "The table has changed since, so their scores can't be compared row by row."
    if scores := sealed or validated:
        subject = f"{'On the holdout' if sealed else 'In cross-validation'}, release {new.number}"
        summary = change_sentence(
            scores.change, metric, subject=subject, other=f"release {old.number}"
        )
    now, before = ({f["id"]: f["name"] for f in r.findings["features"]} for r in (new, old))
    added = [name for key, name in now.items() if key not in before]
    removed = [name for key, name in before.items() if key not in now]
    return Comparison(
        new=new.number,
        old=old.number,
        metric_label=metric.label,
        summary=summary,
        cross_validated=validated,
        holdout=sealed,
        added=[name for name in added if name not in removed],
        removed=[name for name in removed if name not in added],
        changed=[name for name in added if name in removed],
        kept=len(now) - len(added),
    )
