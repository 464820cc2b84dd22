from django import template

from flockstep_features.models import Status
from flockstep_features.scout.services import search_to_show
from flockstep_platform.models import Job, Project

register = template.Library()


@register.filter
def scout_so_far(project: Project) -> str:
    """A few words on why the model has none of Scout's features."""
    submitted = project.features.filter(by_scout=True)
    if submitted.filter(status__in=[Status.PENDING, Status.ACCEPTED]).exists():
        return "being scored"
    if waiting := project.suggestions.count():
        return f"{waiting} to submit"
    if submitted.exists():
        return "none accepted"
    search = search_to_show(project)
    return "nothing found" if search and search.status == Job.Status.DONE else "not yet"
