"""A feature stays `pending` if its job fails or is cancelled. It must not seem to be waiting."""

from flockstep_features.models import Feature, Status

NEXT_STEP = "Press Try again on its page, or submit it again."


def why_unjudged(feature: Feature) -> str:
    """Empty if it has a verdict, or one is on its way."""
    if feature.status != Status.PENDING or (feature.job and not feature.job.can_retry):
        return ""
    return f"It was not judged. {feature.job.message if feature.job else ''}".strip()
