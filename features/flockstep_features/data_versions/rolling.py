"""An upgrade job that rolls a time-ordered project's holdout forward to its latest rows."""

from flockstep.tables.folds import rolled_note, rolled_splits
from flockstep_features.data_versions.drafts import Draft
from flockstep_platform.jobs.run import Run
from flockstep_platform.projects import store


def catch_up(run: Run, *, recompute: bool) -> None:
    """Update a project that an earlier Flockstep stored. A migration queues this job.

    Earlier versions did not roll the holdout forward when rows were added, so this job does. With
    `recompute`, it also recomputes aggregates whose definition has changed.
    """
    project = run.job.project
    assert project is not None
    old = store.load_splits(project)
    splits = rolled_splits(old) if project.time_column else old
    has_rolled = not splits["part"].equals(old["part"])
    if has_rolled or recompute:
        draft = Draft(run, project)
        store.stage_splits(draft.project, splits)
        summary = "Rolled the holdout forward" if has_rolled else "Computed the aggregates again"
        draft.publish(summary, rolled_note(old["part"].to_numpy(), splits["part"].to_numpy()))
