"""Mind the Gap's groups, and the clusters that they tell apart."""

from dataclasses import dataclass

from flockstep.tables.wording import count
from flockstep_explain.structure.models import Data
from flockstep_explain.structure.questions import Question
from flockstep_explain.structure.reports.parts import (
    NamedVariable,
    Report,
    RowCluster,
    named_variables,
    row_clusters,
)


@dataclass(frozen=True)
class GapGroup:
    number: int
    formula: str
    join: str  # "and" or "or"
    members: list[str]  # keys of variables
    rates: list[float]  # how often it holds in each cluster
    gap: float  # the widest step between those rates in order
    can_save: bool


@dataclass(frozen=True)
class GapGroups(Report):
    variables: list[NamedVariable]
    groups: list[GapGroup]
    clusters: list[RowCluster]


def groups(question: Question, data: Data) -> GapGroups:
    found, variables = [], named_variables(question)
    for place, group in enumerate(data["groups"], 1):
        members = [variables[j] for j in group["members"]]
        found.append(
            GapGroup(
                number=place,
                formula=f" {group['join'].upper()} ".join(member.name for member in members),
                join=group["join"],
                members=[member.key for member in members],
                rates=group["rates"],
                gap=group["gap"],
                can_save=len(members) > 1 and all(member.is_column for member in members),
            )
        )
    if not found:
        summary = "No group shows a gap: these answers don't divide the rows into clusters."
        return GapGroups(summary, data["rows"], variables, [], [])
    formulas, sides = [g.formula for g in found], [group["high"] for group in data["groups"]]
    words = [_singled_out(c, formulas, sides) for c in range(len(data["sizes"]))]
    tell = "tells" if len(found) == 1 else "tell"
    summary = f"{count(len(found), 'group')} {tell} {len(words)} clusters of rows apart."
    return GapGroups(summary, data["rows"], variables, found, row_clusters(question, data, words))


def _singled_out(cluster: int, formulas: list[str], sides: list[list[bool]]) -> str:
    """Describe a cluster by a few groups, chosen greedily, that tell it from all the others."""
    rivals = set(range(len(sides[0]))) - {cluster}
    yes: list[str] = []
    no: list[str] = []
    while rivals:
        parted = [{c for c in rivals if high[c] != high[cluster]} for high in sides]
        best = max(range(len(sides)), key=lambda g: (len(parted[g]), sides[g][cluster]))
        if not parted[best]:
            break
        rivals -= parted[best]
        (yes if sides[best][cluster] else no).append(formulas[best])
    compound = (" AND ", " OR ")
    denied = [f"not ({f})" if any(join in f for join in compound) else f"not {f}" for f in no]
    return ", ".join(yes + denied)
