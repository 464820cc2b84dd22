"""`{% chart figure "What it shows" %}` hands a Plotly figure to charts.js."""

from typing import Any

from django import template
from django.utils.html import format_html, json_script

register = template.Library()


@register.simple_tag
def chart(figure: dict[str, Any], label: str) -> str:
    return format_html(
        '<div class="chart" role="group" aria-label="{}" style="min-height: {}px">{}</div>',
        label,
        figure.get("layout", {}).get("height", 320),
        json_script(figure),
    )
