from flockstep_platform.jobs.kinds import JobKind
from flockstep_platform.jobs.queue import Lane

_RESCORE = "flockstep_explain.leaderboard.jobs.refresh.rescore_declined"

SCORE = JobKind(
    "score-features",
    "flockstep_explain.leaderboard.jobs.refresh.refresh_scores",
    coalesce=True,
    warm_up="flockstep.measures.warm_up.warm_up",
    upkeep=True,
)
REFIT = JobKind(
    "refit-features",
    "flockstep_explain.leaderboard.jobs.refits.refit",
    Lane.SPARE,
    coalesce=True,
    upkeep=True,
)
RESCORE = JobKind("rescore-declined", _RESCORE, coalesce=True)
SPARE_RESCORE = JobKind(
    "rescore-declined-unasked", _RESCORE, Lane.SPARE, coalesce=True, upkeep=True
)
SETTLE = JobKind(
    "settle-gains", "flockstep_explain.leaderboard.jobs.refits.settle_gains", coalesce=True
)
