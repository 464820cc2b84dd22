from django import template

from flockstep_platform.jobs.unconfined_workers import any_unconfined

register = template.Library()
register.simple_tag(any_unconfined, name="any_unconfined")
