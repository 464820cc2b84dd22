import pytest

from flockstep_crowd.board import phrase_vectors
from flockstep_crowd.methods.language import embedding
from flockstep_crowd.models import Reason
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Job
from tests.crowd.cast import fruit, refusal

RED = ["red skin", "the skin is red", "a reddish skin", "bright red skin", "deep red peel"]
STALK = ["a long stalk", "the stalk is long", "a longer stem", "a tall stalk", "long stem"]
BRUISE = ["bruised", "has a bruise", "many bruises", "badly bruised", "a dark bruise"]
BOARD = "rounds/1/"


@pytest.fixture
def study(start, crowd_jobs):
    """Three people mention the red skin. One person writes of the stalk, twice as often."""
    study = start(fruit(120), pairs_each=30)
    study.join().compare(*STALK, *STALK, RED[0])
    study.join().compare(*RED[1:3], *BRUISE[:3])
    study.join().compare(*RED[3:], *BRUISE[3:])
    study.sort = lambda: (study.do("post", BOARD + "sorting/"), crowd_jobs())
    study.sort()
    return study


def texts(cluster):
    return {phrase["text"] for phrase in cluster["phrases"]}


def having(study, word):
    return next(c for c in study.board()["clusters"] if word in " ".join(texts(c)))


def test_clusters_are_ranked_by_people_and_come_with_a_draft_and_a_map(study):
    clusters = study.board()["clusters"]
    assert [cluster["people"] for cluster in clusters[:3]] == [3, 2, 1]
    assert texts(clusters[0]) == set(RED)
    assert "red" in clusters[0]["draft"] and clusters[0]["draft"].endswith("?")
    assert all(0 <= p["x"] <= 1 for cluster in clusters for p in cluster["phrases"])


@pytest.mark.parametrize(
    "reasons",
    [RED[:1], RED[:2], [RED[0]] * 10, ["cold", "a tax form", "jazz", "very old", "blue ink"] * 2],
)
def test_few_or_odd_phrases_all_end_up_somewhere_visible(start, crowd_jobs, reasons):
    study = start(pairs_each=10)
    study.join().compare(*reasons)
    study.do("post", BOARD + "sorting/")
    crowd_jobs()
    board = study.board()
    placed = sum(len(cluster["phrases"]) for cluster in board["clusters"])
    assert placed + len(board["unsorted"]) == len(reasons)
    assert board["new_phrases"] == 0


def test_with_no_phrases_the_owner_is_told_and_can_add_an_idea(start):
    study = start()
    assert "no phrases" in refusal(study.send("post", BOARD + "sorting/"))
    assert "no clusters" in refusal(study.send("post", BOARD + "naming/"))
    study.do("post", BOARD + "clusters/", text="has a leaf")
    assert "leaf" in study.board()["clusters"][0]["draft"]


def test_edits_survive_regrouping_and_new_phrases_join_edited_clusters(study):
    red, stalk, bruise = (having(study, word) for word in ("red", "stalk", "bruise"))
    peel, bright = (
        next(p["id"] for p in red["phrases"] if w in p["text"]) for w in ("peel", "bright")
    )
    study.do("post", BOARD + "moves/", phrase_ids=[peel], to="new")
    study.do("post", BOARD + "moves/", phrase_ids=[bright], to="unsorted")
    study.do("post", BOARD + f"clusters/{stalk['id']}/merge/", into=red["id"])
    study.do("put", BOARD + f"clusters/{bruise['id']}/", discarded=True)
    study.join().compare("heavily bruised")
    study.sort()

    board = study.board()
    assert texts(having(study, "peel")) == {"deep red peel"}
    assert texts(having(study, "reddish")) == set(RED[:3]) | texts(stalk)
    assert "bright red skin" in [phrase["text"] for phrase in board["unsorted"]]
    assert texts(board["discarded_clusters"][0]) == {*BRUISE, "heavily bruised"}


def test_an_edit_made_while_the_job_runs_is_not_overwritten(study, monkeypatch):
    red = having(study, "red")
    study.join().compare("a waxy surface")
    edits = [lambda: study.do("put", BOARD + f"clusters/{red['id']}/", discarded=True)]

    def embed_while_the_owner_edits(phrases, progress, model):
        if edits:
            edits.pop()()
        return embedding.embed_phrases(phrases)

    monkeypatch.setattr(phrase_vectors, "embed_phrases", embed_while_the_owner_edits)
    study.sort()
    assert texts(study.board()["discarded_clusters"][0]) == set(RED)


def test_an_edit_of_a_cluster_that_regrouping_replaced_is_refused(study):
    stale = having(study, "red")["id"]
    study.sort()
    assert "changed" in refusal(study.send("put", BOARD + f"clusters/{stale}/", discarded=True))


def test_without_the_model_the_board_says_how_to_mend_it(
    start, monkeypatch, tmp_path, client_of, owner
):
    study = start()
    study.join().compare(*RED)
    monkeypatch.setenv(embedding.TEXT_VARIABLE, str(tmp_path))
    finish(Job.objects.filter(pk=study.do("post", BOARD + "sorting/")["id"]))
    page = client_of(owner).get(study.page + "board/").text
    assert embedding.TEXT_VARIABLE in page and "folder" in page
    assert all(text in page for text in RED)
    assert Reason.objects.count() == len(RED)


def test_the_crowd_words_a_question_that_traces_back_to_its_reasons(study):
    study.do("post", BOARD + "naming/")

    def reply(task):
        about_red = "red" in " ".join(task["phrases"])
        if task["kind"] == "write":
            return {"text": "is the skin  red"} if about_red else {"skip": True}
        return {"choice": task["options"].index("Is the skin red?")}

    for _ in range(2):
        person = study.join()
        kinds = [task["kind"] for task in person.work(reply)]
        assert kinds == ["write"] * 3 + ["vote"]
        assert person.desk()["state"] == "wait"
    red = having(study, "red")
    assert red["proposal"] == "Is the skin red?"
    assert [(c["votes"], c["is_draft"]) for c in red["candidates"]] == [(2, False), (0, True)]

    question = study.ask(red["proposal"], red["id"])
    study.sort()
    assert set(study.get(question)["reasons"]) == set(RED)
    assert person.task()["prompt"] == "Is the skin red?"


def correct(study, word, **change):
    study.do("put", BOARD + f"clusters/{having(study, word)['id']}/", **change)


def test_corrections_and_unticks_survive_regrouping_and_merging(study):
    correct(study, "red", question="is the skin  crimson")
    correct(study, "stalk", ticked=False)
    study.sort()
    red, stalk = having(study, "red"), having(study, "stalk")
    assert (red["proposal"], red["ticked"], stalk["ticked"]) == (
        "Is the skin crimson?",
        None,
        False,
    )
    study.do("post", BOARD + f"clusters/{red['id']}/merge/", into=stalk["id"])
    assert having(study, "stalk")["proposal"] == "Is the skin crimson?"
    correct(study, "stalk", question="")
    assert having(study, "stalk")["proposal"] == stalk["draft"]


def test_ballots_carry_the_latest_correction_and_votes_stay_with_their_words(study):
    def ballot(person):
        while (task := person.task())["kind"] == "write":
            about_red = "red" in " ".join(task["phrases"])
            person.answer(task, **({"text": "Is it red?"} if about_red else {"skip": True}))
        return task

    correct(study, "red", question="Is it crimsn?")
    study.do("post", BOARD + "naming/")
    person = study.join()
    assert set(ballot(person)["options"]) == {"Is it crimsn?", "Is it red?"}
    correct(study, "red", question="Is it crimson?")
    task = ballot(person)
    assert set(task["options"]) == {"Is it crimson?", "Is it red?"}
    person.answer(task, choice=task["options"].index("Is it crimson?"))
    correct(study, "red", question="Is it scarlet?")
    votes = {c["text"]: c["votes"] for c in having(study, "red")["candidates"]}
    assert votes == {"Is it crimson?": 1, "Is it red?": 0, "Is it scarlet?": 0}


def test_erasing_a_person_removes_their_words_from_the_board(study):
    study.do("post", BOARD + "naming/")
    study.do("delete", "people/1/")
    assert "stalk" not in str(study.board()) and "stem" not in str(study.board())
    assert set(study.export("reasons")["person"]) == {"Person 2", "Person 3"}
