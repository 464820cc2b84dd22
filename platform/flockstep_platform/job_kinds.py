from flockstep_platform.jobs.kinds import JobKind

PREVIEW = JobKind("preview", "flockstep_platform.projects.previews.read_large_upload")
IMPORT = JobKind("import", "flockstep_platform.projects.creation.import_upload")
