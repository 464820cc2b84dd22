"""The leaderboard's headline score, for pages whose packages can't import this one."""

from django import template

from flockstep_explain.leaderboard.drawing import headline_text
from flockstep_explain.leaderboard.standings import load_standings
from flockstep_platform.models import Project

register = template.Library()


@register.simple_tag
def headline_score(project: Project) -> str:
    """Such as "ROC AUC 0.87 ± 0.02". It is empty until a feature has been scored."""
    standings = load_standings(project)
    if not standings.entries or not (headline := headline_text(standings)):
        return ""
    return f"{standings.metric.label} {headline.now}\xa0±\xa0{headline.margin}"
