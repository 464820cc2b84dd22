from django.urls import path

from flockstep_explain.vocabulary import api, pages

PAGE = "p/<str:slug>/workbench/vocabulary/"
API = "api/projects/<str:slug>/"
FEATURE = "features/<int:feature_id>/"

urlpatterns = [
    path(PAGE, pages.vocabulary, name="vocabulary"),
    path(f"{PAGE}dictionary/", pages.dictionary, name="dictionary"),
    path(f"{PAGE}concepts/", pages.concept, name="concept"),
    path(f"{PAGE}columns/<int:column_id>/", pages.edit_column, name="column-wording"),
    path(f"{PAGE}{FEATURE}", pages.edit_feature, name="feature-wording"),
    path(f"{PAGE}{FEATURE}readability/", pages.readability, name="feature-readability"),
    path(f"{PAGE}{FEATURE}opinion/", pages.opinion, name="feature-opinion"),
    path(f"{API}dictionary/", api.DataDictionary.as_view()),
    path(f"{API}dictionary/<int:column_id>/", api.DictionaryEntry.as_view()),
    path(f"{API}vocabulary/", api.Terms.as_view()),
    path(f"{API}concepts/", api.Concepts.as_view()),
    path(f"{API}{FEATURE}wording/", api.FeatureWording.as_view()),
    path(f"{API}{FEATURE}opinion/", api.FeatureOpinion.as_view()),
]
