from flockstep_platform.jobs.kinds import JobKind
from flockstep_platform.models import Role

MAKE = JobKind("make-release", "flockstep_explain.releases.making.make_release", role=Role.REVIEWER)
PREDICT = JobKind("predict-rows", "flockstep_explain.releases.batches.predict_batch")
