"""The job that tests declined features together: each study's questions, and then all of them."""

import hashlib
from typing import Any

from flockstep.verdicts.thresholds import LARGEST_BATCH
from flockstep_features.judging import verdicts
from flockstep_features.models import Feature, Origin, Status
from flockstep_features.stored.changes import set_status
from flockstep_features.stored.fits import fit_key
from flockstep_features.stored.values import load_accepted
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Job, Project


def look_again(run: Run) -> dict[str, Any] | None:
    """It stops at the first acceptance, since any change of features starts the job again."""
    project = run.job.project
    assert project is not None
    pool, seen = _present(project)
    done = project.jobs.filter(kind=run.job.kind, status=Job.Status.DONE)
    if done.filter(result__seen=seen).exists():
        return None
    studies = dict.fromkeys(f.contributor for f in pool if f.origin == Origin.CROWD)
    groups = [[f for f in pool if f.origin == Origin.CROWD and f.contributor == s] for s in studies]
    for group in [*groups, *([] if pool in groups else [pool])]:
        run.progress(0.3, "Testing the declined features together")
        if found := verdicts.reconsider(project=project, pool=group):
            with run.fenced():
                if _present(project)[1] == seen:
                    for feature, verdict in found.items():
                        feature.refresh_from_db()
                        vars(feature).update(vars(verdict), status=Status.DECLINED)
                        set_status(feature, Status.ACCEPTED, reason=verdict.message)
                run.done()
            return None
    return {"seen": seen}


def _present(project: Project) -> tuple[list[Feature], str]:
    """The declined features to test, and a key that changes with them and the accepted set."""
    pooled = Feature.objects.filter(project=project).pooled().select_related("column")
    pool = list(pooled.order_by("-pk")[:LARGEST_BATCH])[::-1]
    state = fit_key(project, load_accepted(project)[1]), [(f.pk, f.values_key) for f in pool]
    return pool, hashlib.sha256(repr(state).encode()).hexdigest()[:32]
