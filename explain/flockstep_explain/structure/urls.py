from django.urls import path

from flockstep_explain.structure import api, pages
from flockstep_explain.structure.models import View

PAGE = "p/<str:slug>/workbench/relations/"
API = "api/projects/<str:slug>/relations/"

urlpatterns = [
    *(
        path(
            PAGE if view == View.CORRELATION else f"{PAGE}{view}/",
            pages.show,
            {"view": view},
            name=pages.url_name(view),
        )
        for view in View
    ),
    path(f"{PAGE}prunings/", pages.prune, name="propose-pruning"),
    *(path(f"{API}{view}/", api.endpoint(view).as_view()) for view in View),
    path(f"{API}prunings/", api.Prunings.as_view()),
]
