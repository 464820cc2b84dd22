"""K-means clusters, each with a profile."""

from dataclasses import dataclass

from flockstep_explain.structure.models import Data
from flockstep_explain.structure.questions import Question
from flockstep_explain.structure.reports.parts import (
    NamedVariable,
    Report,
    RowCluster,
    RowMap,
    in_words,
    named_variables,
    row_clusters,
)
from flockstep_explain.structure.variables import Variable

TELLING = 0.3  # a variable is mentioned if it is this many standard deviations from the mean
SEPARATIONS = ((0.5, "stand well apart"), (0.25, "overlap a little"), (-1, "overlap a lot"))


@dataclass(frozen=True)
class ProfiledCluster(RowCluster):
    centre: list[float]  # in standard deviations from each variable's mean
    means: list[str]  # in real units


@dataclass(frozen=True)
class RowClusters(Report):
    variables: list[NamedVariable]
    silhouette: float
    clusters: list[ProfiledCluster]
    points: RowMap


def clusters(question: Question, data: Data) -> RowClusters:
    variables, centres, silhouette = question.variables, data["centres"], data["silhouette"]
    words = [in_words(variables, centre, TELLING) or "close to the average" for centre in centres]
    found = [
        ProfiledCluster(
            **vars(cluster), centre=centre, means=list(map(Variable.mean_text, variables, means))
        )
        for cluster, centre, means in zip(
            row_clusters(question, data, words), centres, data["profiles"], strict=True
        )
    ]
    separation = next(text for least, text in SEPARATIONS if silhouette >= least)
    summary = (
        f"The rows fall into {len(found)} clusters that {separation} (silhouette {silhouette:.2f})."
    )
    x, y = data["map"]
    points = RowMap(x, y, data["colours"])
    return RowClusters(summary, data["rows"], named_variables(question), silhouette, found, points)
