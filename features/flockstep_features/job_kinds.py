from flockstep_platform.jobs.kinds import JobKind
from flockstep_platform.jobs.queue import Lane
from flockstep_platform.models import Role

_DISCARD = "flockstep_platform.projects.leftovers.discard_upload_of"
_SEARCH = "flockstep_features.scout.searching.search"

JUDGE = JobKind(
    "judge",
    "flockstep_features.judging.jobs.judge_feature",
    Lane.QUICK,
    coalesce=True,
    warm_up="flockstep_features.judging.jobs.warm_up",
    admits_code=True,
)
SECOND_LOOK = JobKind(
    "second-look",
    "flockstep_features.judging.second_look.look_again",
    Lane.SPARE,
    coalesce=True,
    upkeep=True,
    admits_code=True,
)
DRY_RUN = JobKind("dry-run", "flockstep_features.judging.dry_runs.run_dry", Lane.QUICK)
FLAG_BASELINE = JobKind(
    "flag-baseline", "flockstep_features.judging.jobs.flag_leaky_baseline", Lane.QUICK, upkeep=True
)
SEARCH = JobKind("scout", _SEARCH)
SPARE_SEARCH = JobKind("scout-unasked", _SEARCH, Lane.SPARE, upkeep=True)
ADD_ROWS = JobKind(
    "add-rows", "flockstep_features.data_versions.new_rows.add_rows", role=Role.OWNER, undo=_DISCARD
)
RELATE = JobKind(
    "relate",
    "flockstep_features.data_versions.related.relate_table",
    role=Role.OWNER,
    undo=_DISCARD,
)
UNRELATE = JobKind(
    "unrelate", "flockstep_features.data_versions.related.remove_table", role=Role.OWNER
)
MAKE_POSITIVE = JobKind(
    "make-positive", "flockstep_features.data_versions.positive.make_positive", role=Role.OWNER
)
CATCH_UP = JobKind(
    "catch-up",
    "flockstep_features.data_versions.rolling.catch_up",
    role=Role.OWNER,
    upkeep=True,
    upgrades=True,
)
TABLE_DEMO = JobKind(
    "table-demo", "flockstep_features.demo.diabetes.build", coalesce=True, upkeep=True
)
