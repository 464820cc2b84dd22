"""Each view's stored result, with names and sentences added, for the API and the pages."""

from collections.abc import Callable

from flockstep_explain.structure.models import Data, View
from flockstep_explain.structure.questions import Question
from flockstep_explain.structure.reports.clusters import RowClusters, clusters
from flockstep_explain.structure.reports.components import Components, components
from flockstep_explain.structure.reports.correlation import Correlation, correlation
from flockstep_explain.structure.reports.elimination import Elimination, elimination
from flockstep_explain.structure.reports.groups import GapGroups, groups
from flockstep_explain.structure.reports.importance import Importance, importance
from flockstep_explain.structure.reports.parts import Report

# Each view's report, and the function that makes it.
REPORTS: dict[View, tuple[type[Report], Callable[[Question, Data], Report]]] = {
    View.CORRELATION: (Correlation, correlation),
    View.IMPORTANCE: (Importance, importance),
    View.ELIMINATION: (Elimination, elimination),
    View.COMPONENTS: (Components, components),
    View.CLUSTERS: (RowClusters, clusters),
    View.GROUPS: (GapGroups, groups),
}


def report_of(question: Question, data: Data) -> Report:
    """A stored result, under the names that the vocabulary has now."""
    return REPORTS[question.view][1](question, data)
