from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from flockstep.errors import InputError
from flockstep.tables.wording import count, quote, some
from flockstep_explain.vocabulary import services
from flockstep_explain.vocabulary.dictionary import write_value_labels
from flockstep_explain.vocabulary.forms import EntryForm, WordingForm
from flockstep_explain.vocabulary.loading import (
    columns_by_name,
    entry_of,
    load_vocabulary,
    wordings_of,
)
from flockstep_explain.vocabulary.readability import assess, shown_feature
from flockstep_features.stored.values import load_accepted
from flockstep_platform.access import member, project_for
from flockstep_platform.models import Role
from flockstep_platform.web.downloads import csv_response
from flockstep_platform.web.forms import posted
from flockstep_platform.web.pages import back, is_htmx, render_project

PAGE_SIZE = 50
OPINIONS = {"yes": True, "no": False}


@require_GET
def vocabulary(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug)
    features = load_accepted(project)[1]
    words = load_vocabulary(project, features)
    assessed = assess(project, features, member(request.user))
    context = {
        "page": Paginator(assessed, PAGE_SIZE).get_page(request.GET.get("page")),
        "complete": sum(item.complete for item in assessed),
        "vocabulary": words,
        "concepts": [(c, [words.term(pk) for pk in c.features]) for c in words.concepts],
        "grouped": {pk for c in words.concepts if not c.values for pk in c.features},
        "target": project.columns.get(name=project.target),
    }
    return render_project(request, project, "vocabulary/vocabulary.html", context)


@require_http_methods(["GET", "POST"])
def dictionary(request: HttpRequest, slug: str) -> HttpResponseBase:
    """Download the dictionary, in the form in which it can be imported again, or import one."""
    if request.method == "GET":
        import pandas as pd

        project = project_for(request.user, slug)
        entries = {column: entry_of(column) for column in columns_by_name(project).values()}
        rows = [
            [c.name, e.label, c.description, e.unit, e.scale, write_value_labels(e.value_labels)]
            for c, e in entries.items()
        ]
        header = ["column", "label", "description", "unit", "scale", "values"]
        return csv_response(f"{project.slug}-dictionary.csv", pd.DataFrame(rows, columns=header))
    project = project_for(request.user, slug, Role.OWNER)
    if not isinstance(file := request.FILES.get("file"), UploadedFile):
        raise InputError("Choose a file first.")
    found = services.import_dictionary(project=project, file=file)
    messages.success(request, f"Imported the entries of {count(len(found.entries), 'column')}.")
    if found.unknown:
        messages.warning(request, f"Skipped {some(found.unknown)}: the table has no such column.")
    return redirect("vocabulary", slug)


@require_POST
def concept(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug, Role.OWNER)
    ids = [int(pk) for pk in request.POST.getlist("feature") if pk.isdecimal() and len(pk) < 18]
    name = request.POST.get("name", "")
    if "dissolve" in request.POST:
        services.set_concept(project=project, name=name, feature_ids=[])
        messages.success(request, f"Dissolved the concept {quote(name)}.")
    elif ids:
        name = services.add_to_concept(project=project, name=name, feature_ids=ids)
        messages.success(request, f"Put {count(len(ids), 'feature')} in the concept {quote(name)}.")
    else:
        raise InputError("Tick the features that belong to the concept.")
    return redirect("vocabulary", slug)


@require_http_methods(["GET", "POST"])
def edit_column(request: HttpRequest, slug: str, column_id: int) -> HttpResponse:
    project = project_for(request.user, slug, Role.OWNER)
    column = get_object_or_404(project.columns, pk=column_id)
    form = EntryForm(posted(request), column)
    if form.is_valid():
        services.define_column(column=column, **form.cleaned_data)
        return redirect("vocabulary", slug)
    context = {"subject": column, "entries": [form]}
    return render_project(request, project, "vocabulary/edit.html", context)


@require_http_methods(["GET", "POST"])
def edit_feature(request: HttpRequest, slug: str, feature_id: int) -> HttpResponse:
    """The feature's own wording, with the entry of the column that it is shown by."""
    project = project_for(request.user, slug, Role.OWNER)
    feature = shown_feature(project, feature_id)
    [item] = assess(project, [feature], member(request.user))
    columns = project.columns.filter(name__in=item.term.columns[:3])
    entries = [EntryForm(posted(request), column) for column in columns]
    wording = WordingForm(posted(request), feature, wordings_of(project, [feature])[feature.pk])
    if all(form.is_valid() for form in (*entries, wording)):
        with transaction.atomic():
            for form in entries:
                services.define_column(column=form.column, **form.cleaned_data)
            services.word_feature(feature=feature, **wording.cleaned_data)
        return redirect("vocabulary", slug)
    context = {
        "subject": feature,
        "item": item,
        "entries": entries,
        "wording": wording,
        "concepts": load_vocabulary(project, load_accepted(project)[1]).concepts,
    }
    return render_project(request, project, "vocabulary/edit.html", context)


@require_GET
def readability(request: HttpRequest, slug: str, feature_id: int) -> HttpResponse:
    """A card for the feature's own page. It is empty until the feature has values."""
    project = project_for(request.user, slug)
    feature = get_object_or_404(project.features, pk=feature_id)
    if not feature.has_values:
        return HttpResponse()
    [item] = assess(project, [feature], member(request.user))
    return render_project(request, project, "vocabulary/card.html", {"item": item})


@require_POST
def opinion(request: HttpRequest, slug: str, feature_id: int) -> HttpResponse:
    project, user = project_for(request.user, slug), member(request.user)
    feature = shown_feature(project, feature_id)
    meaningful = OPINIONS.get(request.POST.get("meaningful", ""))
    services.give_opinion(feature=feature, member=user, meaningful=meaningful)
    if not is_htmx(request):
        return back(request)
    [item] = assess(project, [feature], user)
    return render_project(request, project, "vocabulary/opinion.html", {"item": item})
