from flockstep_platform.jobs.kinds import JobKind

RELATE = JobKind("relate-features", "flockstep_explain.structure.computing.compute", coalesce=True)
