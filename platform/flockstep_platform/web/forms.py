from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict


class Renderer(TemplatesSetting):
    form_template_name = "partials/form.html"
    field_template_name = "partials/field.html"


def posted(request: HttpRequest) -> QueryDict | None:
    """The data to bind a form to: the POST data, or None for an unbound form."""
    return request.POST if request.method == "POST" else None
