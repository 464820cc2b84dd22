from django.urls import path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from flockstep_platform.api import jobs, projects, team

PROJECT = "projects/<str:slug>/"

urlpatterns = [
    path("", SpectacularSwaggerSplitView.as_view(url_name="api-schema"), name="api-docs"),
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("projects/", projects.Projects.as_view()),
    path(PROJECT, projects.OneProject.as_view()),
    path(PROJECT + "members/", team.Members.as_view()),
    path(PROJECT + "members/<int:member_id>/", team.OneMember.as_view()),
    path(PROJECT + "invitations/", team.Invitations.as_view()),
    path(PROJECT + "invitations/<int:invitation_id>/", team.OneInvitation.as_view()),
    path(PROJECT + "jobs/", jobs.project_jobs),
    path("jobs/<int:job_id>/", jobs.job),
    path("jobs/<int:job_id>/cancel/", jobs.cancel),
    path("jobs/<int:job_id>/retry/", jobs.retry),
]
