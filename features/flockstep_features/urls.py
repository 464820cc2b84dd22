from django.urls import include, path

from flockstep_features.api import data as data_api
from flockstep_features.api import features as features_api
from flockstep_features.api import review as review_api
from flockstep_features.api import scout as scout_api
from flockstep_features.data_versions import api as versions_api
from flockstep_features.data_versions import pages as versions
from flockstep_features.pages import data, editor, features, overview, review, scout

COLUMN = "data/<int:column_id>/"
FEATURE = "features/<int:feature_id>/"

pages = [
    path("", overview.overview, name="project"),
    path("data/", data.data, name="data"),
    path("data/related/", versions.related_tables, name="related-tables"),
    path("data/related/<uuid:upload_id>/", versions.relate, name="relate"),
    path("data/related/remove/", versions.unrelate, name="unrelate"),
    path("data/positive/", versions.change_positive, name="change-positive"),
    path("data/versions/", versions.versions, name="versions"),
    path("data/versions/<uuid:upload_id>/", versions.add_rows, name="add-rows"),
    path(COLUMN, data.column, name="column"),
    path(COLUMN + "pictures/<int:position>/", data.picture, name="picture"),
    path(COLUMN + "description/", data.describe, name="describe-column"),
    path(COLUMN + "availability/", data.availability, name="column-availability"),
    path(COLUMN + "feature/", data.offer, name="offer-column"),
    path("features/", features.features, name="features"),
    path("features/new/", editor.editor, name="new-feature"),
    path("features/upload/", editor.upload, name="upload-features"),
    path("features/try/", editor.start_trying, name="try-feature"),
    path("features/try/<int:job_id>/", editor.trying, name="trying-feature"),
    path("features/suggestions/", scout.suggestions, name="suggestions"),
    path("features/suggestions/search/", scout.search, name="scout-search"),
    path("features/suggestions/submit/", scout.submit, name="submit-suggestions"),
    path("features/review/", review.review, name="review"),
    path("features/review/retirements/", review.retire_all, name="retire-proposed"),
    path("features/log/", review.log, name="log"),
    path(FEATURE, features.feature, name="feature"),
    path(FEATURE + "comments/", features.comment, name="comment"),
    path(FEATURE + "decision/", review.record_decision, name="decide"),
]

api = [
    path("rows/", data_api.rows),
    path("related-tables/", versions_api.RelatedTables.as_view()),
    path("positive-class/", versions_api.PositiveClass.as_view()),
    path("versions/", versions_api.Versions.as_view()),
    path("columns/", data_api.columns),
    path("columns/<int:column_id>/description/", data_api.description),
    path("columns/<int:column_id>/availability/", data_api.availability),
    path("columns/<int:column_id>/feature/", data_api.offer),
    path("features/", features_api.Features.as_view()),
    path("features/upload/", features_api.upload),
    path(FEATURE, features_api.feature),
    path(FEATURE + "comments/", features_api.Comments.as_view()),
    path(FEATURE + "decision/", review_api.decision),
    path("suggestions/", scout_api.suggestions),
    path("suggestions/search/", scout_api.search),
    path("suggestions/submit/", scout_api.submit),
    path("batches/", features_api.batch),
    path("dry-runs/", features_api.dry_run),
    path("review/", review_api.queue),
    path("review/retirements/", review_api.retirements),
    path("log/", review_api.log),
]

urlpatterns = [
    path("p/<str:slug>/", include(pages)),
    path("api/projects/<str:slug>/", include(api)),
    path("kit/<str:name>", overview.kit, name="kit"),
]
