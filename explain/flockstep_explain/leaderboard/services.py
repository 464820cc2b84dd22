"""What people can do to a leaderboard."""

from flockstep.errors import InputError
from flockstep.stats.metric_names import METRICS, Metric
from flockstep.tables.schema import Task
from flockstep_explain.job_kinds import SCORE
from flockstep_explain.models import Board
from flockstep_platform.db.locks import writing
from flockstep_platform.models import Job, Project


def start_scoring(*, project: Project, afresh: bool = False) -> Job:
    """Score what is missing or stale. `afresh` refits the accepted set even if it is current."""
    with writing(project.pk):
        if afresh:
            Board.objects.filter(project=project).update(revision=None)
        return SCORE.start("Scoring the features", project=project)


def metric_of(project: Project) -> Metric:
    metrics = METRICS[Task(project.task)]
    return next((metric for metric in metrics if metric.key == project.metric), metrics[0])


def choose_metric(*, project: Project, metric: str) -> None:
    """Every metric is stored with each fit, so nothing has to be scored again."""
    known = [choice.key for choice in METRICS[Task(project.task)]]
    if metric not in known:
        raise InputError(
            f"“{metric}” is not a metric for this target. Choose from {', '.join(known)}."
        )
    project.metric = metric
    project.save(update_fields=["metric"])
