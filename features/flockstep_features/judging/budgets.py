"""Authors' error budgets in storage."""

from dataclasses import asdict
from typing import Any

from django.db.models import Q

from flockstep.verdicts.budget import Budget
from flockstep_features.models import ErrorBudget, Feature, Status


def budget_of(feature: Feature) -> Budget:
    """Its author's budget. If none is stored, it is computed from their verdicts so far."""
    if stored := ErrorBudget.objects.filter(**_owner(feature)).first():
        return Budget(**stored.state)
    tested = Q(status__in=[Status.ACCEPTED, Status.RETIRED]) | Q(
        status=Status.DECLINED, gain_error__gt=0
    )
    earlier = feature.project.features.filter(tested, baseline=False, author=feature.author)
    theirs = (f for f in earlier.defer("source").order_by("pk") if _owner(f) == _owner(feature))
    return Budget.after([f.status != Status.DECLINED for f in theirs])


def save_budget(feature: Feature, budget: Budget) -> None:
    """Call it under the project's lock, after checking that `budget_of` hasn't changed."""
    ErrorBudget.objects.update_or_create(**_owner(feature), defaults={"state": asdict(budget)})


def _owner(feature: Feature) -> dict[str, Any]:
    """A member has one budget, whomever they credit. Others are told apart by name."""
    member = None if feature.by_scout else feature.author_id
    name = "" if member else feature.contributor
    return {"project_id": feature.project_id, "author_id": member, "contributor": name}
