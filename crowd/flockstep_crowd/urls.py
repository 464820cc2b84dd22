from django.urls import include, path

from flockstep_crowd.api import board as board_api
from flockstep_crowd.api import imports as imports_api
from flockstep_crowd.api import labelling as labelling_api
from flockstep_crowd.api import participants as work_api
from flockstep_crowd.api import people as people_api
from flockstep_crowd.api import results as results_api
from flockstep_crowd.api import studies as studies_api
from flockstep_crowd.pages import board, imports, labelling, people, results, studies
from flockstep_crowd.pages import participants as work

ROUND = "rounds/<int:number>/"
QUESTION = "questions/<int:question_id>/"

study_pages = [
    path("", studies.dashboard, name="study"),
    path("live/", studies.live, name="study-live"),
    path("settings/", studies.study_settings, name="study-settings"),
    path("status/", studies.set_status, name="study-status"),
    path("stage/", studies.set_stage, name="study-stage"),
    path("tally/", studies.tally, name="study-tally"),
    path("delete/", studies.delete, name="delete-study"),
    path("preview/", work.preview, name="study-preview"),
    path("items/<int:row>/picture/", studies.item_picture, name="item-picture"),
    path("items/<int:row>/hide/", studies.hide_item, name="hide-item"),
    path("exports/<str:name>.csv", studies.export, name="study-export"),
    path("board/", board.board, name="board"),
    path("rounds/", results.new_round, name="new-round"),
    path(ROUND, board.board, name="board"),
    path(ROUND + "sort/", board.sort, name="sort-phrases"),
    path(ROUND + "move/", board.move, name="move-phrases"),
    path(ROUND + "clusters/", board.add, name="add-cluster"),
    path(ROUND + "clusters/<int:cluster_id>/", board.change, name="change-cluster"),
    path(ROUND + "imports/", imports.add, name="import-reasons"),
    path(ROUND + "imports/removals/", imports.remove, name="remove-reasons"),
    path(ROUND + "naming/", board.name, name="start-naming"),
    path("questions/", labelling.ask, name="ask-questions"),
    path(QUESTION, labelling.question, name="question"),
    path(QUESTION + "change/", labelling.change, name="change-question"),
    path(QUESTION + "reword/", labelling.reword, name="reword-question"),
    path(QUESTION + "gold/<int:row>/", labelling.gold, name="set-gold"),
    path("people/", people.people, name="study-people"),
    path("people/<int:number>/", people.change_person, name="change-person"),
    path("results/", results.results, name="study-results"),
    path("results/analyse/", results.analyse, name="analyse-study"),
]

study_api = [
    path("", studies_api.OneStudy.as_view()),
    path("settings/", studies_api.Settings.as_view()),
    path("link/", studies_api.Link.as_view()),
    path("status/", studies_api.Status.as_view()),
    path("stage/", studies_api.CurrentStage.as_view()),
    path("preview/", studies_api.Preview.as_view()),
    path("tally/", studies_api.Tally.as_view()),
    path("reports/", studies_api.Reports.as_view()),
    path("reports/<int:row>/", studies_api.OneReport.as_view()),
    path("items/<int:row>/picture/", studies_api.Picture.as_view()),
    path("exports/<str:name>.csv", studies_api.Export.as_view()),
    path("rounds/", studies_api.Rounds.as_view()),
    path(ROUND + "board/", board_api.Board.as_view()),
    path(ROUND + "sorting/", board_api.Sorting.as_view()),
    path(ROUND + "moves/", board_api.Moves.as_view()),
    path(ROUND + "clusters/", board_api.Clusters.as_view()),
    path(ROUND + "clusters/<int:cluster_id>/", board_api.OneCluster.as_view(), name="cluster-api"),
    path(ROUND + "clusters/<int:cluster_id>/merge/", board_api.Merge.as_view()),
    path(ROUND + "imports/", imports_api.Imports.as_view()),
    path(ROUND + "imports/removals/", imports_api.Removals.as_view()),
    path(ROUND + "naming/", board_api.Naming.as_view()),
    path("questions/", labelling_api.Questions.as_view()),
    path(QUESTION, labelling_api.OneQuestion.as_view()),
    path(QUESTION + "versions/", labelling_api.Versions.as_view()),
    path(QUESTION + "gold/<int:row>/", labelling_api.Gold.as_view()),
    path("people/", people_api.People.as_view()),
    path("people/<int:number>/", people_api.OnePerson.as_view()),
    path("results/", results_api.Results.as_view()),
]

urlpatterns = [
    path("s/<slug:key>/", work.join, name="join"),
    path("tasks/<uuid:key>/pictures/<int:position>/", work.task_picture, name="task-picture"),
    path("api/join/<slug:key>/", work_api.Join.as_view()),
    path("api/work/", work_api.Work.as_view(), name="work-api"),
    path("api/work/leave/", work_api.Leave.as_view()),
    path("api/work/<uuid:key>/", work_api.TaskAnswer.as_view()),
    path("p/<str:slug>/crowd/", studies.studies, name="studies"),
    path("p/<str:slug>/crowd/new/", studies.new_study, name="new-study"),
    path("p/<str:slug>/crowd/round-buttons/", results.round_buttons, name="round-buttons"),
    path("p/<str:slug>/crowd/<int:study_id>/", include(study_pages)),
    path("api/projects/<str:slug>/studies/", studies_api.Studies.as_view()),
    path("api/projects/<str:slug>/studies/<int:study_id>/", include(study_api)),
]
