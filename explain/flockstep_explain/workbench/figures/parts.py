"""The pieces of figures that depend on the project."""

from collections.abc import Sequence

from django.urls import reverse

from flockstep.tables.wording import shorten
from flockstep_explain.charts import Figure, titled
from flockstep_explain.workbench.bench import Bench


def amount_axis(bench: Bench, title: str, *, change: bool = False) -> Figure:
    """An axis for predictions or, with `change`, for differences between predictions."""
    title, target = shorten(title[:1].upper() + title[1:], 48), bench.vocabulary.target
    if bench.classes:
        return {"title": {"text": title}, "tickformat": "+~%" if change else "~%"}
    if change and target.unit:  # as a tick prefix, Plotly would write $−5
        return titled(f"{title} ({target.unit})")
    return {"title": {"text": title}, "tickprefix": target.prefix, "ticksuffix": target.suffix}


def row_links(bench: Bench, numbers: Sequence[int]) -> list[str]:
    start = reverse("examples", args=[bench.project.slug])
    return [f"{start}{number}/" for number in numbers]
