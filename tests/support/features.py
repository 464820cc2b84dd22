"""Submitting features in tests."""

from flockstep_features.models import Feature
from flockstep_features.submitting.submissions import submit_source
from flockstep_platform.jobs.runner import run_job


def judged(project, source, **options):
    feature = submit_source(project=project, source=source, **options)
    run_job(feature.job_id)
    return Feature.objects.get(pk=feature.pk)
