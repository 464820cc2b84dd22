from django import template

from flockstep_features.submitting.stalled import why_unjudged

register = template.Library()
register.filter(why_unjudged)
