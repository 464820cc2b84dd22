from flockstep_platform.jobs.kinds import JobKind
from flockstep_platform.jobs.queue import Lane

JUDGE = JobKind(
    "judge",
    "flockstep_features.evaluation.judge_feature",
    Lane.QUICK,
    coalesce=True,
    warm_up="flockstep_features.evaluation.warm_up",
)
DRY_RUN = JobKind("dry-run", "flockstep_features.dry_runs.run_dry", Lane.QUICK)
FLAG_BASELINE = JobKind(
    "flag-baseline", "flockstep_features.evaluation.flag_leaky_baseline", Lane.QUICK
)
ADD_ROWS = JobKind("add-rows", "flockstep_features.history.new_rows.add_rows")
RELATE = JobKind("relate", "flockstep_features.history.related.relate_table")
UNRELATE = JobKind("unrelate", "flockstep_features.history.related.remove_table")
MAKE_POSITIVE = JobKind("make-positive", "flockstep_features.history.positive.make_positive")
TABLE_DEMO = JobKind("table-demo", "flockstep_features.demo.diabetes.build", coalesce=True)
