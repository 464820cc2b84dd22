import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from flockstep.predicting import out_of_fold as fitted
from flockstep.tables.schema import Kind
from flockstep_platform.projects.store import load_problem
from tests.support.tables import feature_source, houses


def with_target(task, rows=400):
    table = houses(rows)
    if task == "numeric":
        return table
    labels = ["<=50K", ">50K"] if task == "binary" else ["low", "<b>mid</b>", "high"]
    return table.assign(price=pd.qcut(table["price"], len(labels), labels))


def download(bench, **query):
    content = bench.api.get(f"{bench.endpoints}selection.csv", query).getvalue()
    return pd.read_csv(io.BytesIO(content))


@pytest.mark.parametrize("task", ["numeric", "binary", "multiclass"])
def test_every_view_works_and_shows_no_holdout_row(task, make_project, workbench_of):
    project = make_project(with_target(task, 1200))
    bench, development = workbench_of(project), set(load_problem(project).rows + 1)
    holdout = set(range(1, 1201)) - development
    assert holdout
    report = bench.json("examples/", where=["error:gt:0"])
    row = report["cases"]["worst"][0]["row"]
    explanation, width = bench.json(f"examples/{row}/"), bench.effect("width")
    shown = {
        *report["plotted"]["rows"],
        *(place + 1 for place in report["crowd_rows"]),
        *bench.json("effects/")["rows"],
        *(one["row"] for one in explanation["similar"] + width["curves"] + width["contributions"]),
    }
    assert shown <= development
    table = download(bench).set_index("row")
    assert set(table.index) == development
    assert bench.api.get(f"{bench.endpoints}examples/{min(holdout)}/").status_code == 404

    total = explanation["base"] + sum(line["amount"] for line in explanation["contributions"])
    label = (
        project.classes[1 if task == "binary" else explanation["output"]] if project.classes else ""
    )
    assert total == pytest.approx(table.loc[row, f"chance of {label}" if label else "prediction"])
    for path in (
        "",
        "examples/",
        f"examples/{row}/",
        "quality/",
        f"effects/{bench.feature('age')}/",
    ):
        page = bench.page(path)
        assert 'class="chart"' in page and "<b>" not in page


def test_selections_agree_with_the_downloaded_rows(make_project, workbench_of):
    bench = workbench_of(make_project(with_target("binary")))
    table, report = download(bench), bench.json("examples/")
    counts = pd.crosstab(table["price"], table["prediction"]).loc[bench.project.classes]
    assert report["confusion"]["counts"] == counts[bench.project.classes].to_numpy().tolist()

    chance, rich = table["chance of >50K"], table["price"] == ">50K"
    lassoed = download(bench, lasso="-1,0.5,0.4,0.5,0.4,1.5,-1,1.5")
    assert list(lassoed["row"]) == list(table["row"][rich & (chance < 0.4)])
    where = [f"{bench.column('age')}:ge:40", f"{bench.column('district')}:ne:mill"]
    filtered = bench.json("examples/", where=where)
    assert filtered["selected_rows"] == ((table["age"] >= 40) & (table["district"] != "mill")).sum()
    assert filtered["description"] == "age is at least 40 and district is not mill"
    cells = bench.json("quality/", threshold=0.3)["classes"]["cells"]
    assert cells[1]["rows"] == (rich & (chance < 0.3)).sum()
    for cell in cells:
        assert bench.json("examples/", where=cell["where"])["selected_rows"] == cell["rows"]
    typed = bench.page("examples/", column="prediction", test="lt", value="30%")
    assert f"On the {(chance < 0.3).sum()} selected rows" in typed


def test_a_slices_own_feature_stands_out_and_a_noisy_slice_is_named(make_project, workbench_of):
    table = houses(1500)
    noise = 200 * np.random.default_rng(1).normal(size=1500) * (table["colour"] == "red")
    bench = workbench_of(make_project(table.assign(price=table["price"] + noise)))
    report = bench.json("examples/", where=[f"{bench.column('district')}:eq:harbour"])
    assert report["comparison_sentence"].startswith("“district” matters more")
    assert report["weak_slices"][0]["description"] == "colour is red"
    errors = download(bench).set_index("row").eval("abs(prediction - price)")
    worst, typical, best = (errors[[c["row"] for c in cases]] for cases in report["cases"].values())
    assert best.max() < typical.min() <= typical.max() < worst.min()


def test_a_what_if_lands_on_the_rows_own_curve(project, workbench_of):
    bench = workbench_of(project)
    report, key = bench.effect("age"), f"{bench.feature('age')}.0"
    curve, oldest = report["curves"][0], report["points"][-1]["label"]
    path = f"examples/{curve['row']}/"
    answer = bench.api.post(f"{bench.endpoints}{path}what-if/", {"changes": {key: oldest}}, "json")
    assert answer.json()["after"] == pytest.approx(curve["predictions"][-1])
    assert "age: 79 (the nearest in the table)" in bench.page(path, **{f"set.{key}": "1,000"})
    assert "is not a number" in bench.page(path, **{f"set.{key}": "old"})


def test_a_what_if_takes_any_rows_value_and_names_what_stays(
    make_project, workbench_of, accept, monkeypatch
):
    monkeypatch.setattr(fitted, "SAMPLE_ROWS", 100)
    table = houses().assign(street=[f"street {i // 2}" for i in range(400)])
    project = make_project(table, baseline=("width", "street"), types={"street": Kind.CATEGORY})
    accept(project, feature_source(["width", "depth"], "lambda t: t.width * t.depth", "Area"))
    bench = workbench_of(project)

    def what_if(name, value):
        body = {"changes": {f"{bench.feature(name)}.0": value}}
        return bench.api.post(f"{bench.endpoints}examples/1/what-if/", body, "json").json()

    for street in table["street"][::40]:
        assert what_if("street", street)["changes"] == [f"street: {street}"]
    assert "leaves “Area” unchanged" in what_if("width", "10")["sentence"]


def test_a_what_if_updates_the_features_of_that_column_alone(make_project, workbench_of, accept):
    project = make_project(houses(), baseline=("depth",))
    accept(project, feature_source("width", "lambda width: -width", "Narrowness"))
    accept(project, feature_source("width", "lambda width: 2 * width", "Double width"))
    bench = workbench_of(project)
    narrowness, width = (f"{bench.feature(name)}.0" for name in ("Narrowness", "Double width"))
    for value in ("6", "15"):
        one = bench.what_if(1, {width: value})
        nearest = one["changes"][0].split(": ")[1].split()[0]
        both = bench.what_if(1, {width: value, narrowness: f"-{nearest}"})
        assert one["after"] == both["after"]
        assert "unchanged" not in one["sentence"]
    assert bench.what_if(1, {width: "6"})["after"] < one["after"]


def test_bad_input_gets_one_clear_message(project, workbench_of, outsider, api_of):
    bench = workbench_of(project)
    age, district = bench.column("age"), bench.column("district")
    for path, query, message in [
        ("examples/", {"where": "age"}, "column:test:value"),
        ("examples/", {"where": "999:eq:1"}, "no column"),
        ("examples/", {"where": f"{age}:ge:nan"}, "not a number"),
        ("examples/", {"where": f"{age}:has:1"}, "Only a column of text"),
        ("examples/", {"where": f"{district}:ge:a"}, "holds text"),
        ("examples/", {"lasso": "1,2,3"}, "corners"),
        ("effects/", {"output": 1}, "no output 1"),
        ("quality/", {"threshold": "nan"}, "threshold"),
        (f"effects/{bench.feature('age')}/", {"part": 4}, "no part 4"),
    ]:
        response = bench.api.get(bench.endpoints + path, query)
        assert response.status_code == 400 and message in response.json()["detail"]
    assert "is not a number" in bench.page("examples/", column=age, test="ge", value="old")
    assert "No row fits" in bench.page("examples/", where=f"{age}:gt:1000")
    assert "On the 1 selected row " in bench.page(
        "examples/", where=f"truth:ge:{download(bench).price.max()}"
    )
    assert api_of(outsider).get(f"{bench.endpoints}examples/").status_code == 404


def test_a_large_table_sends_a_stated_sample_and_counts_every_row(make_project, workbench_of):
    bench = workbench_of(make_project(houses(10_000), baseline=("age",)))
    report = bench.json("examples/", where=["error:gt:0"])
    assert len(report["plotted"]["rows"]) < 1500 < report["selected_rows"]
    assert report["selected_rows"] == len(download(bench, where="error:gt:0"))
    assert "A sample of 1," in bench.page("examples/")


def test_the_earliest_rows_of_a_time_series_have_no_prediction(make_project, workbench_of):
    project = make_project(houses().assign(day=pd.date_range("2020", periods=400)), time="day")
    bench = workbench_of(project)
    assert len(download(bench)) == len(load_problem(project).tested)
    assert bench.api.get(f"{bench.endpoints}examples/1/").status_code == 404
    for path in ("", "examples/", "quality/"):
        assert 'class="chart"' in bench.page(path)


def test_a_text_is_shown_with_its_row(make_project, workbench_of, accept):
    good = np.arange(120) % 2 == 0
    texts = [f"Visit {i} was really rather {'fine' if g else 'poor'}" for i, g in enumerate(good)]
    project = make_project(pd.DataFrame({"review": texts, "liked": good}), target="liked")
    accept(project, feature_source("review", "lambda text: text.str.contains('fine')", "Fine"))
    bench = workbench_of(project)
    report = bench.json("examples/", where=[f"{bench.column('review')}:has:POOR"])
    case = report["cases"]["worst"][0]
    assert case["text"] == texts[case["row"] - 1] and case["text"].endswith("poor")
    assert case["text"] in bench.page(f"examples/{case['row']}/")


def test_a_picture_is_shown_with_its_row(make_project, workbench_of, tmp_path):
    table = houses(40).assign(photo=[f"{i}.png" for i in range(40)])
    with zipfile.ZipFile(tmp_path / "houses.zip", "w") as archive:
        archive.writestr("houses.csv", table.to_csv(index=False))
        for i in range(40):
            with archive.open(f"{i}.png", "w") as file:
                Image.new("RGB", (20 + i, 20), "teal").save(file, "png")
    bench = workbench_of(make_project(tmp_path / "houses.zip"))
    case = bench.json("examples/")["cases"]["worst"][0]
    picture = Image.open(io.BytesIO(bench.client.get(case["picture"]).getvalue()))
    width = download(bench).set_index("row").loc[case["row"], "width"]
    assert picture.width == 20 + table["width"].tolist().index(width)
    assert case["picture"] in bench.page(f"examples/{case['row']}/")
