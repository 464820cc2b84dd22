from django.urls import path

from flockstep_explain.leaderboard import api, pages

PAGE = "p/<str:slug>/"
API = "api/projects/<str:slug>/"

urlpatterns = [
    path(f"{PAGE}leaderboard/", pages.leaderboard, name="leaderboard"),
    path(f"{PAGE}leaderboard/metric/", pages.set_metric, name="leaderboard-metric"),
    path(f"{PAGE}features/<int:feature_id>/scores/", pages.feature_scores, name="feature-scores"),
    path(f"{API}leaderboard/", api.Leaderboard.as_view()),
    path(f"{API}leaderboard/metric/", api.HeadlineMetric.as_view()),
    path(f"{API}leaderboard/refresh/", api.Refresh.as_view()),
    path(f"{API}leaderboard/growth/", api.Growth.as_view()),
    path(f"{API}contributors/", api.Contributors.as_view()),
    path(f"{API}features/<int:feature_id>/scores/", api.FeatureScores.as_view()),
]
