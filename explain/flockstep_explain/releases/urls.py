from django.urls import path

from flockstep_explain.releases import api, pages

PAGE = "p/<str:slug>/"
API = "api/projects/<str:slug>/"
ONE = "releases/<int:number>/"
BATCH = f"{ONE}batches/<uuid:batch_id>/"
EXPORT = "exports/<slug:what>.<slug:suffix>"

urlpatterns = [
    path(f"{PAGE}releases/", pages.releases, name="releases"),
    path(f"{PAGE}releases/new/", pages.make, name="make-release"),
    path(f"{PAGE}releases/compare/", pages.comparison, name="compare-releases"),
    path(f"{PAGE}{ONE}", pages.release, name="release"),
    path(f"{PAGE}{ONE}folder.zip", pages.folder, name="release-folder"),
    path(f"{PAGE}{ONE}report.html", pages.report, name="release-report"),
    path(f"{PAGE}{ONE}predict/", pages.predict, name="predict"),
    path(f"{PAGE}{BATCH}", pages.batch, name="batch"),
    path(f"{PAGE}{BATCH}predictions.<slug:suffix>", pages.predictions, name="predictions"),
    path(f"{PAGE}{EXPORT}", pages.export, name="project-export"),
    path(f"{API}releases/", api.Releases.as_view()),
    path(f"{API}{ONE}", api.release),
    path(f"{API}{ONE}folder.zip", api.folder),
    path(f"{API}{ONE}report.html", api.report),
    path(f"{API}{ONE}since/<int:old>/", api.comparison),
    path(f"{API}{ONE}predict/", api.predict),
    path(f"{API}{ONE}batches/", api.batches),
    path(f"{API}{BATCH}", api.batch),
    path(f"{API}{BATCH}predictions.<slug:suffix>", api.predictions),
    path(f"{API}{EXPORT}", api.export),
]
