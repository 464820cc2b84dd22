from typing import Any

from flockstep_explain.relations import feature_reports, structure_reports
from flockstep_explain.relations.models import View
from flockstep_explain.relations.questions import Question

REPORTS = {
    View.CORRELATION: feature_reports.correlation,
    View.IMPORTANCE: feature_reports.importance,
    View.ELIMINATION: feature_reports.elimination,
    View.COMPONENTS: structure_reports.components,
    View.CLUSTERS: structure_reports.clusters,
    View.GROUPS: structure_reports.groups,
}


def report_of(question: Question, data: dict[str, Any]) -> dict[str, Any]:
    """A stored result, under the names that the vocabulary has now."""
    return {"rows": data["rows"]} | REPORTS[question.view](question, data)
