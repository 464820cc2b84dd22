"""A small problem to check features on, with no database."""

import textwrap

import numpy as np
import pandas as pd

from flockstep.checks.run import check_feature
from flockstep.tables.problem import build_problem
from flockstep.tables.schema import Task
from flockstep_features.sandbox.pool import with_child
from tests.support.tables import houses

IMPORTS = (
    "import numpy as np, pandas as pd; from flockstep import Feature; "
    "from flockstep.eng import *; from flockstep.eng.external import *"
)


def homes(rows=240):
    table = houses(rows)
    table.loc[[7, 130], "depth"] = np.nan
    table.loc[11, "colour"] = None
    table.loc[5, "district"] = "island"  # once only, among the first fold's test rows
    return table.assign(
        id=np.arange(rows),
        sold=pd.date_range("2020-01-01", periods=rows),
        rooms=np.arange(rows) % 4,
        garden=pd.array([True, False, None] * (rows // 3), dtype="boolean"),
    )


HOMES = homes()


def problem_of(y, *, folds=5, ordered=False, unit=1):
    position = np.arange(len(y))
    units = position // unit
    part = position * (folds + 1) // len(y) if ordered else units % folds
    splits = pd.DataFrame({"y": np.asarray(y), "part": part, "unit": units, "order": position})
    return build_problem(splits, task=Task.NUMERIC, n_classes=0, ordered=ordered)


def check(code, *, y=HOMES["price"], runner=with_child, **folding):
    """The imports take line 1, so the code starts at line 2."""
    return check_feature(
        f"{IMPORTS}\n{textwrap.dedent(code).strip()}\n",
        table=HOMES.drop(columns=["price", "noise"]),
        problem=problem_of(y, **folding),
        forbidden={"price": "the target", "noise": "marked as unavailable"},
        runner=runner,
    )


def values_of(code, **options):
    checked = check(code, **options)
    assert checked.failure is None
    return checked.values
