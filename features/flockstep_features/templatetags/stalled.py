from django import template

from flockstep_features.stalled import why_unjudged

register = template.Library()
register.filter(why_unjudged)
