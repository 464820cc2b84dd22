"""Writing a feature, trying it and submitting it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST
from django_ace import AceWidget
from django_htmx.http import HttpResponseClientRedirect

from flockstep.errors import InputError
from flockstep.packages import importable_versions
from flockstep.tables.schema import Kind
from flockstep_features.job_kinds import DRY_RUN
from flockstep_features.models import Feature, Origin
from flockstep_features.scout.submitting import submit_suggestions
from flockstep_features.stored.catalogue import column_uses
from flockstep_features.submitting.sources import checked_source
from flockstep_features.submitting.starters import event_starters, question_starter, starters
from flockstep_features.submitting.submissions import start_dry_run, submit_source
from flockstep_features.submitting.uploads import submit_upload
from flockstep_platform.access import member, project_for
from flockstep_platform.web.forms import posted
from flockstep_platform.web.pages import is_htmx, render_project


class SourceForm(forms.Form):
    use_required_attribute = False  # the field is hidden, so a browser can't show its error
    source = forms.CharField(
        error_messages={"required": "Write a feature first, or choose a starter."},
        strip=False,
        widget=AceWidget(
            mode="python",
            width="100%",
            height=None,
            minlines=18,
            maxlines=40,
            fontsize="14px",
            wordwrap=True,
            toolbar=False,
            showprintmargin=False,
            useworker=False,
        ),
    )


def editor(request: HttpRequest, slug: str, draft: str = "") -> HttpResponse:
    """The editor. It opens on `draft`, or on `?from=`, `?suggestion=`, `?column=` or `?table=`."""
    project = project_for(request.user, slug)
    user = member(request.user)
    base: Feature | None = _chosen(request, "from", project.features.all())
    editing = base is not None and base.origin == Origin.CODE and base.author == user
    editing = editing and "fork" not in request.GET
    uses = [use for use in column_uses(project) if use.column.is_readable]
    uses.sort(key=lambda use: (use.may_leak, -use.column.profile["strength"]))
    asked = _chosen(request, "column", project.columns.all())
    columns = [use.column for use in uses]
    offered = starters([u.column for u in uses if not u.may_leak or u.column == asked], asked)
    focus = _chosen(request, "table", project.related_tables.all())
    for table in project.related_tables.all():
        at = 0 if table == focus else len(offered)
        offered[at:at] = event_starters(table)
    text = next((column for column in columns if column.kind == Kind.TEXT), None)
    if base is not None and base.origin == Origin.CROWD and text is not None:
        offered.insert(0, question_starter(base.name, text))
    first = base.source if base and base.source else offered[0].source if offered else ""
    suggestions = list(project.suggestions.all())
    # If the suggestion has since been deleted, fall back to the usual starter.
    first = next(
        (s.source for s in suggestions if str(s.pk) == request.GET.get("suggestion")), first
    )

    form = SourceForm(posted(request), initial={"source": draft or first})
    if form.is_valid():
        try:
            source = checked_source(form.cleaned_data["source"])
            if unchanged := [one.pk for one in suggestions if one.source.strip() == source.strip()]:
                (feature,) = submit_suggestions(project=project, user=user, ids=unchanged[:1])
            else:
                feature = submit_source(
                    project=project,
                    source=source,
                    author=user,
                    previous=base if editing else None,
                    forked_from=None if editing else base,
                )
        except InputError as error:
            form.add_error("source", str(error))
        else:
            url = feature.get_absolute_url()
            return HttpResponseClientRedirect(url) if is_htmx(request) else redirect(url)
    if form.errors and is_htmx(request):
        return render(request, "features/dry_run.html", {"problem": form.errors["source"][0]})
    context = {
        "form": form,
        "starters": offered,
        "suggestions": suggestions,
        "columns": columns,
        "packages": importable_versions().items(),
        "base": base,
        "editing": editing,
    }
    return render_project(request, project, "features/editor.html", context)


@require_POST
def upload(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug)
    file = request.FILES.get("file")
    if file is None:
        raise InputError("Choose a file first.")
    features = submit_upload(project=project, file=file, author=member(request.user))
    if len(features) == 1:
        return redirect(features[0])
    messages.success(request, f"{len(features)} features are being judged.")
    return redirect("features", slug)


@require_POST
def start_trying(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug)
    source = request.POST.get("source", "")
    try:
        job = start_dry_run(project=project, source=source, user=member(request.user))
    except InputError as error:
        return render(request, "features/dry_run.html", {"problem": error})
    return render_project(request, project, "features/dry_run.html", {"job": job})


@require_GET
def trying(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    project = project_for(request.user, slug)
    job = get_object_or_404(project.jobs, pk=job_id, kind=DRY_RUN.name)
    context: dict[str, Any] = {"job": job, "report": job.result}
    if "output" in job.result:
        context["rows"] = zip(
            job.result["input"]["rows"], job.result["output"]["rows"], strict=True
        )
    return render_project(request, project, "features/dry_run.html", context)


def _chosen(request: HttpRequest, key: str, among: QuerySet[Any]) -> Any:
    wanted = request.GET.get(key, "")
    found: Model | None = get_object_or_404(among, pk=wanted) if wanted.isdecimal() else None
    return found
