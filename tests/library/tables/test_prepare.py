"""Targets, ids and the baseline, and the preview that suggests them."""

import numpy as np
import pandas as pd
import pytest

from flockstep.errors import InputError
from flockstep.tables.prepare import prepare
from flockstep.tables.preview import preview
from flockstep.tables.problem import UNLABELLED
from flockstep.tables.schema import Kind, Setup, Task, Use

N = 60


def table(**columns):
    """Each column's values repeat to fill the rows."""
    columns = {"x": [0.5, 1.5, 2.25], "y": [0, 1]} | columns
    return pd.DataFrame({name: np.resize(values, N) for name, values in columns.items()})


def visits():
    rng = np.random.default_rng(0)
    return table(
        row=np.arange(1, N + 1),
        code=[f"K{i:04d}" for i in rng.permutation(N)],
        OrderID=rng.choice(10**6, N, replace=False),
        income=rng.choice(10**5, N, replace=False),
        year=np.arange(1950, 1950 + N),
        weight=rng.normal(size=N),
        customer_id=np.arange(12),
        day=pd.date_range("2024-01-01", periods=20),
        review=[f"the soup was number {i} on the menu" for i in range(N)],
        blank=[np.nan],
    )


@pytest.mark.parametrize(
    ("values", "task", "classes"),
    [
        (["<=50K", ">50K", ">50K"], Task.BINARY, ("<=50K", ">50K")),
        (["TRUE", "TRUE", "FALSE"], Task.BINARY, ("FALSE", "TRUE")),
        (["Yes", "Yes", "Yes", " yes", "No", "No", "NO ", "no."], Task.BINARY, ("No", "Yes")),
        (["churned", "stayed", "stayed"], Task.BINARY, ("stayed", "churned")),
        (["spam", "spam", "not spam"], Task.BINARY, ("not spam", "spam")),
        ([1, 1, -1, np.nan], Task.BINARY, ("-1", "1")),
        (["None", "mild", "Severe"], Task.MULTICLASS, ("mild", "None", "Severe")),
        ([10, 8, 9, 11], Task.MULTICLASS, ("8", "9", "10", "11")),
        ([100, 250, 900], Task.NUMERIC, ()),
        ([0.5, 1, 1.5], Task.NUMERIC, ()),
        ([0] * 15 + list(range(15)), Task.NUMERIC, ()),
    ],
)
def test_the_task_and_classes_come_from_the_target(saved, values, task, classes):
    prepared = prepare(saved(table(y=values)), Setup("y"))
    assert (prepared.task, prepared.classes) == (task, classes)


def test_the_table_and_the_codes_agree_on_merged_classes(saved):
    prepared = prepare(saved(table(y=["Yes", "Yes", "yes ", "No", ""])), Setup("Y", positive="no"))
    assert prepared.classes == ("Yes", "No")
    assert prepared.frame["y"].fillna("").tolist()[:5] == ["Yes", "Yes", "Yes", "No", ""]
    np.testing.assert_equal(prepared.splits["y"].to_numpy()[:5], [0, 0, 0, 1, np.nan])
    assert (prepared.splits["part"] == UNLABELLED).equals(prepared.frame["y"].isna())
    assert "No “y” in 12 rows: left out of scoring." in prepared.notes


def test_the_owner_overrides_the_task(saved):
    prepared = prepare(saved(table(y=["001", "002", "003"])), Setup("y", task=Task.NUMERIC))
    assert prepared.splits["y"].tolist()[:3] == [1, 2, 3]
    prepared = prepare(saved(table(y=[100, 250, 900])), Setup("y", task=Task.MULTICLASS))
    assert prepared.classes == ("100", "250", "900")


def test_a_class_of_one_row_is_named_and_left_unscored(saved):
    prepared = prepare(saved(table(y=["odd"] + ["a", "b", "c"] * 20)), Setup("y"))
    assert prepared.classes == ("a", "b", "c")
    assert prepared.splits["part"][0] == UNLABELLED
    assert any("“odd”" in note for note in prepared.notes)


def test_the_baseline_is_every_usable_column(saved):
    prepared = prepare(saved(visits()), Setup("y", group="customer_id", exclude=("x",)))
    assert [c.name for c in prepared.columns if c.baseline] == ["income", "year", "weight", "day"]
    assert [c.name for c in prepared.columns if c.use is Use.ID] == ["row", "code", "OrderID"]


@pytest.mark.parametrize("baseline", [(), ("row", "weight")])
def test_a_chosen_baseline_is_kept(saved, baseline):
    prepared = prepare(saved(visits()), Setup("y", baseline=baseline))
    assert tuple(c.name for c in prepared.columns if c.baseline) == baseline
    assert any("“customer_id”" in note and "--group" in note for note in prepared.notes)


def test_a_stray_word_among_numbers_is_pointed_out(saved):
    prepared = prepare(saved(table(x=[*range(30), "about 7"])), Setup("y"))
    assert "“x” is kept as text, because row 31 holds “about 7”." in prepared.notes


@pytest.mark.parametrize(
    ("frame", "setup", "message"),
    [
        (visits(), Setup("wieght"), "no column “wieght”. Did you mean “weight”"),
        (visits(), Setup(""), "--target"),
        (visits(), Setup("code"), "like an id or free text"),
        (visits(), Setup("review"), "like an id or free text"),
        (visits(), Setup("day"), "holds dates"),
        (visits(), Setup("blank"), "empty in every row"),
        (visits(), Setup("y", exclude=("y",)), "both the target and excluded"),
        (visits(), Setup("y", exclude=("x",), baseline=("x",)), "“x” is excluded"),
        (visits(), Setup("y", baseline=("y",)), "“y” is the target"),
        (visits(), Setup("y", group="customer_id", time="day"), "--group or --time"),
        (visits(), Setup("y", time="code"), "only dates or only numbers"),
        (visits(), Setup("y", positive="2"), "one of “0”, “1”, not “2”"),
        (visits(), Setup("weight", positive="1"), "“weight” is numeric"),
        (visits().head(9), Setup("y"), "only 9 labelled rows"),
        (table()[["y"]], Setup("y"), "no column but the target"),
        (table(y=["a", "A"]), Setup("y"), "only one class"),
        (table(y=[3.5]), Setup("y"), "only one class, “3.5”"),
        (table(y=["b"] + ["a"] * N), Setup("y"), "only one row is “b”"),
        (table(y=[1.5, np.inf]), Setup("y"), "infinite in row 2"),
        (table(y=[1.5, -3.4e38]), Setup("y"), "beyond ±1e.30 in row 2"),
        (table(y=[*range(20), "tbc"]), Setup("y"), "“tbc”, which is not a number"),
        (table(y=["a", "b"]), Setup("y", task=Task.NUMERIC), "“a”, which is not a number"),
        (table(y=["a", "b", "c"]), Setup("y", task=Task.BINARY), "more than two classes"),
        (table(g=["a"]), Setup("y", group="g"), "“g” has only 1 value"),
        (table(g=["a", "b"]), Setup("y", group="g"), "only one value of the target"),
        (table(t=[1, 1, 2]), Setup("y", time="t"), "by time need at least 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_set_up_gets_one_clear_error(saved, frame, setup, message):
    with pytest.raises(InputError, match=message):
        prepare(saved(frame), setup)


def test_the_preview_suggests_uses_that_make_a_project(saved):
    path = saved(visits())
    seen = preview(path)
    columns = {column.name: column for column in seen.columns}
    suggested = {c.use.value: c.name for c in seen.columns if c.use is not Use.INPUT}
    assert seen.rows == N
    assert suggested == {"target": "y", "id": "row", "group": "customer_id"}
    assert (columns["day"].kind, columns["day"].examples[0]) == (Kind.DATE, "2024-01-01")
    assert (columns["review"].kind, columns["code"].kind) == (Kind.TEXT, Kind.CATEGORY)
    assert prepare(path, Setup(**suggested)).task is Task.BINARY
