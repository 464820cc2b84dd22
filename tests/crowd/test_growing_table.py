import pandas as pd

from tests.crowd.cast import fruit
from tests.features.data_versions.shop import append


def test_a_study_keeps_its_answers_and_goes_on_when_rows_are_added(
    start, run_jobs, tmp_path, client_of, owner
):
    table = fruit(90)
    study = start(table[:60], max_votes=1, machine_votes=False)
    study.ask()
    study.join().label()
    run_jobs()
    assert append(study.project, table[60:], tmp_path) == ""
    study.do("post", "tally/")
    run_jobs()
    assert study.column().tolist() == [*(table["shape"][:60] == "round"), *[pd.NA] * 30]
    for page in (study.page, f"{study.page}results/"):
        assert client_of(owner).get(page).status_code == 200

    study.join().label()
    run_jobs()
    assert study.column().tolist() == (table["shape"] == "round").tolist()
