"""The contributors' board: people, crowd studies and Scout, with their credit."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Q

from flockstep.stats.estimates import Estimate
from flockstep_explain.models import Board
from flockstep_features.models import Feature, FeatureQuerySet, Origin, Status
from flockstep_platform.models import Project

WHO = "origin", "credit", "by_scout"


@dataclass(frozen=True)
class Contributor:
    name: str
    is_study: bool
    is_scout: bool
    submitted: int
    accepted: int
    credit: Estimate | None  # loss saved beyond the baseline; None until it is shared out
    share: float  # of all positive credit


def credited_features(project: Project) -> FeatureQuerySet:
    """Accepted contributions, and those that were declined only for repeating one of them."""
    second = Q(
        status=Status.DECLINED, reviewed=False, twin__status=Status.ACCEPTED, twin__baseline=False
    )
    counted = Q(status=Status.ACCEPTED) | second
    return Feature.objects.filter(counted, project=project, baseline=False).listed()


def list_contributors(project: Project) -> list[Contributor]:
    board = Board.objects.filter(project=project).first() or Board()
    features = Feature.objects.filter(project=project, baseline=False).listed()
    theirs = defaultdict(list)
    for feature in features.only(*WHO, "status"):
        theirs[feature.contributor].append(feature)
    # The stored credit may be from before a retirement, until the refits catch up.
    earning = {feature.contributor for feature in credited_features(project).only(*WHO)}
    credits = {key: Estimate(**credit) for key, credit in board.credit.items() if key in earning}
    accepted = {key: sum(f.status == Status.ACCEPTED for f in own) for key, own in theirs.items()}
    earned = {
        key: max(credit.value, 0)
        for key, credit in credits.items()
        if accepted[key] or credit.low > 0
    }
    total = sum(earned.values()) or 1
    contributors = [
        Contributor(
            name=own[0].credit,
            is_study=own[0].origin == Origin.CROWD,
            is_scout=own[0].by_scout,
            submitted=len(own),
            accepted=accepted[key],
            credit=credits.get(key),
            share=earned.get(key, 0) / total,
        )
        for key, own in theirs.items()
    ]
    return sorted(contributors, key=lambda one: (-one.share, -one.accepted, one.name))
