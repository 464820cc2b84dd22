"""Every route. Each app's `urls` holds both its pages and its part of the API."""

from django.contrib.auth.views import LogoutView
from django.urls import include, path

from flockstep_platform.accounts import pages as accounts
from flockstep_platform.accounts import recovery
from flockstep_platform.jobs import pages as jobs
from flockstep_platform.projects import creation_pages, pages

PROJECT = "p/<str:slug>/"

handler500 = "flockstep_platform.web.failures.server_error"

urlpatterns = [
    path("", pages.projects, name="projects"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("forgot-password/", recovery.ForgotPassword.as_view(), name="forgot-password"),
    path("reset/<uidb64>/<token>/", recovery.ResetPassword.as_view(), name="reset-password"),
    path("people/", recovery.people, name="people"),
    path("invitation/<str:secret>/", accounts.invitation, name="invitation"),
    path("account/", accounts.account, name="account"),
    path("account/password/", accounts.change_password, name="change-password"),
    path("account/tokens/<int:token_id>/revoke/", accounts.revoke_token, name="revoke-token"),
    path("new/", creation_pages.upload, name="new-project"),
    path("new/<uuid:upload_id>/", creation_pages.set_up, name="set-up"),
    path("new/<uuid:upload_id>/<int:job_id>/", creation_pages.importing, name="importing"),
    path(PROJECT + "settings/", pages.settings, name="settings"),
    path(PROJECT + "settings/describe/", pages.describe, name="describe-project"),
    path(PROJECT + "settings/delete/", pages.delete, name="delete-project"),
    path(PROJECT + "members/<int:member_id>/", pages.change_member, name="change-member"),
    path(PROJECT + "invitations/", pages.invite, name="invite"),
    path(PROJECT + "invitations/<int:invitation_id>/", pages.revoke, name="revoke-invitation"),
    path(PROJECT + "jobs/", jobs.project_jobs, name="jobs"),
    path("jobs/<int:job_id>/", jobs.job_progress, name="job-progress"),
    path("jobs/<int:job_id>/cancel/", jobs.cancel_job, name="cancel-job"),
    path("jobs/<int:job_id>/retry/", jobs.retry_job, name="retry-job"),
    path("api/", include("flockstep_platform.api.urls")),
    path("", include("flockstep_features.urls")),
    path("", include("flockstep_crowd.urls")),
    path("", include("flockstep_explain.urls")),
    path("", include("flockstep_explain.vocabulary.urls")),
    path("", include("flockstep_explain.structure.urls")),
    path("", include("flockstep_explain.releases.urls")),
    path("", include("flockstep_explain.workbench.urls")),
]
