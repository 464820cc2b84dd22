"""Explain why a feature is still `pending` after its job has failed or been cancelled."""

from flockstep_features.models import Feature, Status

NEXT_STEP = "Press Try again on its page, or submit it again."


def why_unjudged(feature: Feature) -> str:
    """The reason, or "" if the feature has a verdict or its job is still queued or running."""
    if feature.status != Status.PENDING or (feature.job and not feature.job.can_retry):
        return ""
    return f"It was not judged. {feature.job.message if feature.job else ''}".strip()
