from flockstep_platform.jobs.kinds import JobKind

MAKE = JobKind("make-release", "flockstep_explain.releases.making.make_release")
PREDICT = JobKind("predict-rows", "flockstep_explain.releases.batches.predict_batch")
