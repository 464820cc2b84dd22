from flockstep_platform.jobs.kinds import JobKind

SNAPSHOT = JobKind(
    "prepare-workbench", "flockstep_explain.workbench.snapshots.take_snapshot", coalesce=True
)
