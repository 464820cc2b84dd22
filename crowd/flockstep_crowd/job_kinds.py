from flockstep_platform.jobs.kinds import JobKind

SORT = JobKind("sort-phrases", "flockstep_crowd.board.sorting.sort_phrases", coalesce=True)
TALLY = JobKind("tally", "flockstep_crowd.labelling.tally.tally_study", coalesce=True)
ANALYSE = JobKind("analyse-study", "flockstep_crowd.results.analysis.analyse_study", coalesce=True)
PICTURE_DEMO = JobKind("picture-demo", "flockstep_crowd.demo.build.build", coalesce=True)
