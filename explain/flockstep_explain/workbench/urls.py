from django.urls import include, path

from flockstep_explain.workbench import api
from flockstep_explain.workbench.pages import effects, examples

EFFECT = "effects/<int:feature_id>/"
ROW = "examples/<int:number>/"

pages = [
    path("", effects.overview, name="workbench"),
    path(EFFECT, effects.effect, name="effect"),
    path(EFFECT + "expectation/", effects.expect, name="expect-effect"),
    path(EFFECT + "reversed/", effects.reverse_scale, name="reverse-scale"),
    path("examples/", examples.many, name="examples"),
    path("selection.csv", examples.download, name="download-selection"),
    path("scout/", examples.scout, name="scout-rows"),
    path(ROW, examples.one, name="example"),
    path("quality/", examples.model_quality, name="quality"),
]

endpoints = [
    path("effects/", api.overview),
    path(EFFECT, api.effect),
    path(EFFECT + "with/<int:other_id>/", api.pair),
    path(EFFECT + "expectation/", api.expectation),
    path("examples/", api.many),
    path("selection.csv", api.download),
    path("scout/", api.scout),
    path(ROW, api.one),
    path(ROW + "what-if/", api.what_if),
    path("quality/", api.model_quality),
    path("shap/", api.shap),
]

urlpatterns = [
    path("p/<str:slug>/workbench/", include(pages)),
    path("api/projects/<str:slug>/workbench/", include(endpoints)),
]
