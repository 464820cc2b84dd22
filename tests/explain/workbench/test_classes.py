"""With several classes, what is said or chosen for one outlasts a look at another."""

import re

import pandas as pd
import pytest

from tests.support.tables import houses


@pytest.fixture
def bench(make_project, workbench_of):
    table = houses()
    table["price"] = pd.qcut(table["price"], 3, ["a low", "b mid", "c high"])
    return workbench_of(make_project(table, baseline=("age", "district", "width")))


def test_each_class_keeps_its_own_expectation(bench):
    low, high = map(bench.project.classes.index, ("a low", "c high"))
    path = f"{bench.pages}effects/{bench.feature('age')}/expectation/"
    for output in (low, high):
        saved = bench.client.post(path, {"trend": "up", "output": output}, follow=True)
        assert saved.context["report"].output == output
    effects = [bench.effect("age", output=output)["effect"] for output in (low, high)]
    assert [(e["expected"], e["contradicts"]) for e in effects] == [("up", False), ("up", True)]
    assert "age acts the other way" in bench.page(output=low)
    bench.client.post(path, {"trend": "", "output": high})
    assert bench.effect("age", output=low)["effect"]["expected"] == "up"
    assert "acts the other way" not in bench.page()


@pytest.mark.parametrize("plotted", [{}, {"output": 2}])
def test_changing_the_class_keeps_the_selected_rows(bench, plotted):
    where = [f"{bench.column('age')}:ge:20", "prediction:ge:0.3"]
    chosen = {"where": where, "lasso": "0,-1,0.8,-1,0.8,3,0,3"} | plotted
    form = re.search(r"<form>(.*?)</form>", bench.page("examples/", **chosen), re.S)[1]
    sent = {"where": [], "lasso": []}
    for name, value in re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form):
        sent[name].append(value)
    rows = bench.json("examples/", **chosen)["crowd_rows"]
    assert 0 < len(rows) < 300
    for output in (0, 1, 2, ""):
        assert bench.json("examples/", **sent, output=output)["crowd_rows"] == rows
    refused = bench.api.get(f"{bench.endpoints}examples/", {"where": "prediction@3:ge:0"})
    assert "After @ comes one of" in refused.json()["detail"]
