"""The quality benchmark's own arithmetic: its split, losses, kept results and means."""

import math

import pandas as pd
import pytest

from benchmarks.quality.report import print_report
from benchmarks.quality.results import Result, keep, kept
from benchmarks.quality.tables import Table

NUMBERS = Table("numbers", pd.DataFrame({"x": range(8), "y": range(10, 18)}))
CLASSES = Table("classes", pd.DataFrame({"x": range(8), "y": ["no", "yes"] * 4}))


def test_a_contender_never_sees_the_targets_that_score_it(tmp_path):
    NUMBERS.write(tmp_path)
    assert pd.read_csv(tmp_path / "train.csv")["y"].tolist() == [10, 11, 12, 13, 14, 15]
    assert pd.read_csv(tmp_path / "new.csv").to_dict("list") == {"x": [6, 7]}


def test_losses_are_squared_error_and_log_loss_by_the_class_name():
    assert NUMBERS.loss(pd.DataFrame({"prediction": [17, 14]})) == 5
    chances = pd.DataFrame({"probability_yes": [0.2, 0.5], "probability_no": [0.8, 0.5]})
    assert CLASSES.loss(chances) == pytest.approx(-math.log(0.8 * 0.5) / 2)
    with pytest.raises(ValueError, match="1 predictions for 2 rows"):
        NUMBERS.loss(pd.DataFrame({"prediction": [17]}))


def test_a_changed_table_does_not_get_its_old_result(tmp_path):
    keep(tmp_path, "lightgbm", NUMBERS, Result(2.0, 1.0))
    assert kept(tmp_path, "lightgbm", NUMBERS) == Result(2.0, 1.0)
    assert kept(tmp_path, "lightgbm", Table("numbers", NUMBERS.rows.iloc[1:])) is None


def test_a_mean_says_when_it_leaves_tables_out(capsys):
    unit = {"lightgbm": Result(2, 1)}
    results = {
        "a": unit | {"flockstep": Result(1, 1)},
        "b": unit | {"flockstep": Result(16, 1)},
        "c": unit,
    }
    print_report("made up", results)
    assert "| Geometric mean | 2.000 (2 of 3) |" in capsys.readouterr().out
