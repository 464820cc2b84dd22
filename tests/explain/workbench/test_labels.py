"""Whatever a page shows can be typed back, and every view shows the same words."""

import io

import numpy as np
import pandas as pd
import pytest

from flockstep_explain.vocabulary.services import define_column

GRADES = {"1": "awful", "2": "poor", "3": "poor", "4": "fair", "5": "good", "6": "Top"}
LABELS = {
    "grade": GRADES,
    "zone": {"01": "Old town", "02": "New town", "X": "Outskirts"},
    "owned": {"0": "rented", "1": "bought"},
}


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "grade": rng.integers(1, 7, 400),
            "zone": rng.choice(["01", "02", "X"], 400),
            "owned": rng.integers(0, 2, 400),
            "pool": rng.choice(["Y", "N"], 400),
            "street": rng.choice(["Mill Lane", "Straße", "a", "A"], 400),
        }
    )
    price = 20 * table["grade"] + 30 * table["owned"] + 10 * (table["pool"] == "Y")
    return table.assign(price=price + rng.normal(0, 2, 400))


@pytest.fixture
def bench(table, make_project, workbench_of):
    project = make_project(table)
    for name, labels in LABELS.items():
        define_column(column=project.columns.get(name=name), value_labels=labels)
    return workbench_of(project)


def test_curves_and_what_ifs_go_by_labels(bench):
    grade = bench.effect("grade")
    assert [point["label"] for point in grade["points"]] == list(GRADES.values())
    assert grade["effect"]["sentence"].endswith("at Top.")
    page = bench.client.get(f"{bench.pages}effects/{bench.feature('grade')}/")
    assert page.context["curves"]["layout"]["xaxis"]["ticktext"] == list(GRADES.values())
    for name, labels in (("owned", ["rented", "bought"]), ("pool", ["N", "Y"])):
        report = bench.effect(name)
        assert [point["label"] for point in report["points"]] == labels
        assert report["can_be_expected"] and report["effect"]["direction"] == "up"

    for lever in bench.json("examples/1/")["levers"]:
        assert lever["value"] in lever["choices"]
        for choice in lever["choices"]:
            made = bench.what_if(1, {lever["key"]: choice})["changes"]
            assert made == [f"{lever['name']}: {choice}"]
    for name, typed, shown in [
        ("grade", "TOP", "Top"),
        ("grade", "4", "fair"),
        ("zone", "old town", "Old town"),
        ("zone", "X", "Outskirts"),
        ("owned", "yes", "bought"),
        ("street", "mill lane", "Mill Lane"),
    ]:
        made = bench.what_if(1, {f"{bench.feature(name)}.0": typed})
        assert made["changes"] == [f"{name}: {shown}"]


def test_filters_go_by_labels_in_any_letter_case(bench, table):
    for name, test, typed, stored in [
        ("grade", "eq", "top", [6]),
        ("grade", "eq", "Poor", [2, 3]),
        ("grade", "ne", "poor", [1, 4, 5, 6]),
        ("grade", "le", "poor", [1, 2, 3]),
        ("grade", "gt", "fair", [5, 6]),
        ("grade", "has", "oo", [2, 3, 5]),
        ("zone", "eq", "old town", ["01"]),
        ("zone", "has", "Town", ["01", "02"]),
        ("zone", "ne", "x", ["01", "02"]),
        ("owned", "eq", "Bought", [1]),
        ("street", "eq", "mill lane", ["Mill Lane"]),
        ("street", "eq", "STRASSE", ["Straße"]),
        ("street", "eq", "A", ["A"]),
    ]:
        query = {"column": bench.column(name), "test": test, "value": typed}
        report = bench.client.get(f"{bench.pages}examples/", query, follow=True).context["report"]
        assert report.selected_rows == table[name].isin(stored).sum(), (name, test, typed)
    by_label = bench.json("examples/", where=f"{bench.column('zone')}:eq:Old town")
    assert by_label["description"] == "zone is Old town"
    assert by_label["selected_rows"] == (table["zone"] == "01").sum()


def test_a_scaled_target_has_one_unit_in_each_reply(bench, table):
    define_column(column=bench.project.columns.get(name="price"), unit="$", scale=1000)
    stored = pd.read_csv(io.BytesIO(bench.api.get(f"{bench.endpoints}selection.csv").getvalue()))
    np.testing.assert_allclose(stored["prediction"], stored["price"], atol=15)
    row = bench.json("examples/1/")
    total = row["base"] + sum(line["amount"] for line in row["contributions"])
    real = pytest.approx(1000 * stored["prediction"][0])
    assert [row["prediction"], total, bench.what_if(1, {})["before"]] == [real] * 3
