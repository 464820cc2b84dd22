from flockstep_platform.jobs.kinds import JobKind

IMPORT = JobKind("import", "flockstep_platform.projects.creation.import_upload")
