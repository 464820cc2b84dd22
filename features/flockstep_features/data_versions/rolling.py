"""In time order, the holdout moves on as rows come."""

from flockstep.tables.folds import rolled_note, rolled_splits
from flockstep_features.data_versions.drafts import Draft
from flockstep_platform.jobs.run import Run
from flockstep_platform.projects import store


def catch_up(run: Run, *, recompute: bool) -> None:
    """Bring a project that an earlier Flockstep stored up to date. An upgrade starts this job.

    Rows that were added then are all still sealed. With `recompute`, some aggregates have a new
    meaning too.
    """
    project = run.job.project
    assert project is not None
    old = store.load_splits(project)
    splits = rolled_splits(old) if project.time_column else old
    has_rolled = not splits["part"].equals(old["part"])
    if has_rolled or recompute:
        draft = Draft(run, project)
        store.stage_splits(draft.project, splits)
        summary = "Dealt the folds again" if has_rolled else "Computed the aggregates again"
        draft.publish(summary, rolled_note(old["part"].to_numpy(), splits["part"].to_numpy()))
