from flockstep_platform.jobs.kinds import JobKind
from flockstep_platform.jobs.queue import Lane
from flockstep_platform.models import Role

SORT = JobKind(
    "sort-phrases", "flockstep_crowd.board.sorting.sort_phrases", coalesce=True, role=Role.OWNER
)
TALLY = JobKind(
    "tally",
    "flockstep_crowd.labelling.tally.tally_study",
    coalesce=True,
    role=Role.OWNER,
    upkeep=True,
)
READ = JobKind(
    "read-items",
    "flockstep_crowd.results.reading.read_items",
    coalesce=True,
    role=Role.OWNER,
    upkeep=True,
)
ESTIMATE = JobKind(
    "estimate-worth",
    "flockstep_crowd.results.likely_worth.estimate_worth",
    lane=Lane.SPARE,
    coalesce=True,
    role=Role.OWNER,
    upkeep=True,
)
SUGGEST = JobKind(
    "suggest-wordings",
    "flockstep_crowd.board.suggestions.suggest_wordings",
    coalesce=True,
    role=Role.OWNER,
    upkeep=True,
)
ANALYSE = JobKind(
    "analyse-study",
    "flockstep_crowd.results.analysis.analyse_study",
    coalesce=True,
    role=Role.OWNER,
)
PICTURE_DEMO = JobKind(
    "picture-demo", "flockstep_crowd.demo.build.build", coalesce=True, upkeep=True
)
