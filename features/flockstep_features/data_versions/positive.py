"""Making the other class of a binary target the positive one."""

from flockstep_features.data_versions.drafts import Draft
from flockstep_platform.jobs.run import Run
from flockstep_platform.projects import store


def make_positive(run: Run, *, label: str) -> dict[str, int] | None:
    """Swap the classes and keep the folds. Profiles and features are computed again."""
    project = run.job.project
    assert project is not None
    if project.classes[1] == label:
        return {"version": project.version}
    splits, draft = store.load_splits(project), Draft(run, project)
    draft.project.classes = project.classes[::-1]
    store.stage_splits(draft.project, splits.assign(y=1 - splits["y"]))
    draft.publish(f"Made “{label}” the positive class", [])
    return None
