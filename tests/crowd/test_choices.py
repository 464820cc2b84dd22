"""Questions with options, from asking to exports."""

import numpy as np
import pandas as pd
import pytest

from flockstep_crowd.methods.stand_ins.by_answer import learn_answers, likeliest
from flockstep_crowd.methods.worth.source_models import _indicators
from tests.crowd.cast import cells, fruit, ok, refusal, rows_of

SIZE, SIZES = "What size is it?", ["Small", "Medium", "Large"]


def size_of(weights):
    return np.digitize(weights, [142, 158])


def by_weight(task):
    return [str(size_of(float(cells(item)["weight"])) + 1) for item in task["items"]]


def ask(study, options=SIZES):
    [question] = study.do("post", "questions/", questions=[{"text": SIZE, "options": options}])
    return f"questions/{question['id']}/"


def test_options_are_chosen_counted_published_and_exported(start, crowd_jobs, client, owner):
    study = start(table := fruit(40), machine_votes=False)
    question, truth = ask(study), np.array(SIZES)[size_of(table["weight"])]
    study.do("put", f"{question}gold/7/", answer=str(SIZES.index(truth[7]) + 1))
    assert "one of: 1, 2, 3, unsure" in refusal(
        study.send("put", f"{question}gold/8/", answer="no")
    )

    ann, bob, cat = study.join(), study.join(), study.join()
    first = ann.task()
    assert (first["options"], rows_of(first)) == (SIZES, [7])
    for wrong in ("yes", "4"):
        assert "one of: 1, 2, 3, unsure" in refusal(ann.put(first, answers=[wrong]))

    def careful(task):
        return ["unsure"] if rows_of(task) == [3] else by_weight(task)

    ann.label(careful)
    bob.label(lambda task: ["2"] if rows_of(task)[0] % 8 == 0 else careful(task))
    cat.label(careful)
    study.do("post", "tally/")
    crowd_jobs()

    column = study.column(SIZE)
    assert study.project.columns.get(name=SIZE).kind == "category"
    assert pd.isna(column[3]) and column.drop(3).tolist() == np.delete(truth, 3).tolist()
    found = study.get(question)["question"]
    assert found["options"] == SIZES and found["summary"]["pilot"]["outcome"] == "keep"
    counts = {str(number): column.tolist().count(size) for number, size in enumerate(SIZES, 1)}
    assert found["summary"]["answers"] == counts | {"unsure": 1, "tied": 0}
    assert 0.7 < found["summary"]["agreement"]["alpha"] < 1
    answers = study.export("answers").set_index("row")
    assert answers["answer"].tolist() == column.fillna("unsure").tolist()
    assert answers["source"][7] == "gold"
    assert set(study.export("labels")["answer"]) == {*SIZES, "unsure"}

    client.force_login(owner)
    page = client.get(f"{study.page}{question}?answer=3")
    assert {said for _, _, said in page.context["items"]} == {"Large"}
    assert "Gold: medium" in page.text


def test_a_stand_in_fills_in_options_and_the_results_count_them(start, crowd_jobs):
    table = fruit(160)
    truth = np.array(SIZES)[size_of(table["weight"])]
    kinds = np.where((truth == "Medium") ^ (table.index % 5 == 4), "apple", "pear")
    study = start(table.assign(kind=kinds), max_items=90, max_votes=1, machine_votes=False)
    question = ask(study)
    study.join().label(by_weight)
    study.do("post", "results/")
    crowd_jobs()
    study.do("patch", question, use_stand_in=True)
    study.do("post", "results/")
    crowd_jobs()

    answers = study.export("answers")
    modelled = answers[answers["source"] == "model-labelled"]
    assert len(modelled) == 70 and (modelled["answer"] == truth[modelled["row"]]).mean() > 0.8
    assert study.column(SIZE)[modelled["row"]].tolist() == modelled["answer"].tolist()
    scores = {result["source"]: result for result in study.record.report["results"]}
    assert scores["crowd"]["single"]["value"] > scores["majority"]["single"]["value"] + 0.1


def test_the_stand_in_votes_on_options_too(start, crowd_jobs):
    study = start(table := fruit(200), max_votes=1, stop_early=False)
    ask(study, ["Long", "Round", "Square"])
    person = study.join()
    person.label(lambda task: ["12"[cells(task["items"][0])["shape"] == "round"]], most=60)
    study.do("post", "tally/")
    crowd_jobs()

    answers = study.export("answers")
    modelled = answers[answers["source"] == "model-labelled"]
    assert len(modelled) > 100
    assert modelled["answer"].str.lower().tolist() == table["shape"][modelled["row"]].tolist()
    assert study.column(SIZE)[modelled["row"]].tolist() == modelled["answer"].tolist()


def test_new_options_make_a_new_version_and_new_words_keep_them(start, client, owner):
    study = start()
    question = ask(study)
    assert "present wording" in refusal(study.send("post", f"{question}versions/", text=SIZE))
    second = study.do("post", f"{question}versions/", text="How big is it?")
    assert second["options"] == SIZES

    client.force_login(owner)
    form = {"text": "How big is it?", "options": "Tiny\r\n\r\n  Rather   big \r\n"}
    client.post(f"{study.page}questions/{second['id']}/reword/", form)
    client.post(f"{study.page}questions/", {"text": "Ripe?", "options": ""})
    asked = study.record.questions.filter(status="asked")
    assert [(q.version, q.options) for q in asked] == [(3, ["Tiny", "Rather big"]), (1, [])]


def test_bad_options_are_refused_and_nothing_is_asked(start):
    study = start()
    for options, message in [
        (["Red"], "2 to 8 options, not 1"),
        (list("abcdefghi"), "2 to 8 options, not 9"),
        (["Café", "CAFE\u0301"], "twice"),
        (["Red", "x" * 61], "60 characters"),
        (["Red", "Can't tell"], "no answer"),
        (["Red", "N/A"], "no answer"),
    ]:
        new = [{"text": "Ripe?"}, {"text": SIZE, "options": options}]
        assert message in refusal(study.send("post", "questions/", questions=new))
    new = [{"text": SIZE, "options": SIZES}]
    assert "yes/no" in refusal(study.send("post", "questions/", questions=new, model_only=True))
    assert ok(study.api.get(f"{study.url}questions/")) == []


@pytest.mark.parametrize("seed", range(3))
def test_a_stand_in_is_trusted_only_with_options_that_it_can_tell_apart(seed):
    random = np.random.default_rng(seed)
    truth = random.permutation(np.repeat([0, 1, 2, 3], [40, 40, 37, 3]))
    vectors = np.eye(8)[truth] + random.normal(0, 0.25, (120, 8))
    given, answers = pd.Series(truth + 1).astype("str"), ["1", "2", "3", "4"]

    learned = learn_answers(vectors, given, answers)
    assert learned.quality.usable and list(learned.models) == ["1", "2", "3"]
    assert (likeliest(learned.held_out) == given).mean() > 0.9
    assert not learn_answers(random.permutation(vectors), given, answers).quality.usable
    few = learn_answers(vectors, given.where(given.isin(["1", "4"]), "unsure"), answers)
    assert not few.models and "have 40 and 3" in few.quality.reason


def test_an_unknown_choice_is_not_a_no_to_every_option():
    answers = pd.DataFrame({"size": ["big", None, "small"], "ripe": pd.array([True, False, None])})
    expected = [[1, 0, 1], [np.nan, np.nan, 0], [0, 1, np.nan]]
    np.testing.assert_array_equal(_indicators(answers), expected)


def cluster_of_colours(study):
    study.join().compare("it is red", "it is green", "it is yellow", "red", "green")
    phrases = [phrase["id"] for phrase in study.board()["unsorted"]]
    study.do("post", "rounds/1/moves/", phrase_ids=phrases, to="new")
    [cluster] = study.board()["clusters"]
    return cluster


def test_a_drafted_choice_stands_on_the_ballots_beside_yes_or_no(start):
    study = start(pairs_each=5)
    cluster = cluster_of_colours(study)
    choice = cluster["choice"]
    assert cluster["offered"] == choice and choice["options"][:2] == ["Red", "Green"]
    on_ballot = f"{choice['text']} ({' / '.join(choice['options'])})"
    study.do("post", "rounds/1/naming/")

    def vote_for(text):
        def reply(task):
            if task["kind"] == "write":
                return {"skip": True}
            assert set(task["options"]) == {on_ballot, cluster["draft"]}
            return {"choice": task["options"].index(text)}

        study.join().work(reply)
        return study.board()["clusters"][0]

    assert vote_for(cluster["draft"])["offered"] == {"text": cluster["draft"], "options": []}
    vote_for(on_ballot)
    voted = vote_for(on_ballot)
    assert voted["offered"] == choice
    assert voted["proposal"] == cluster["draft"]  # a program may ask it with no options


def test_the_owners_options_are_kept_through_a_merge_and_asked(start, client, owner):
    study = start(pairs_each=5)
    address = f"rounds/1/clusters/{cluster_of_colours(study)['id']}/"
    own = {"text": "Which colour?", "options": ["Warm", "Cold"]}
    study.do("put", address, question="which colour", options=["Warm", "", " Cold"])
    assert "not 1" in refusal(study.send("put", address, question="Hue?", options=["Warm"]))
    home = study.do("post", "rounds/1/clusters/", text="has a colour")["id"]
    study.do("post", f"{address}merge/", into=home)
    [cluster] = study.board()["clusters"]
    assert cluster["offered"] == own and cluster["proposal"] == cluster["draft"]

    client.force_login(owner)
    form = {"cluster": home, f"text-{home}": own["text"], f"options-{home}": "Warm\r\nCold"}
    client.post(f"{study.page}questions/", form)
    [asked] = study.record.questions.all()
    assert (asked.options, asked.cluster_id) == (own["options"], home)
