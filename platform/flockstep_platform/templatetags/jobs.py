from django import template

from flockstep_platform.access import Visitor
from flockstep_platform.advice import for_pages
from flockstep_platform.jobs import control
from flockstep_platform.models import Job

register = template.Library()


@register.filter
def message_for(job: Job, user: Visitor) -> str:
    return for_pages(control.message_for(user, job))


@register.filter
def controlled_by(job: Job, user: Visitor) -> bool:
    return control.may_control(user, job)
