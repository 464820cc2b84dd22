"""A project's life in `Local`."""

import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import pandas as pd

import flockstep
from benchmarks.interfaces.shapes import BATCH, LENGTH, LINK, PRODUCT, SPENT, Steps


def in_a_notebook() -> Steps:
    warnings.simplefilter("ignore", UserWarning)
    table, few, dated = (pd.read_csv(f"{name}.csv") for name in ("table", "few", "dated"))
    made: list[Any] = []

    def kept(make: Callable[[], object]) -> Callable[[], None]:
        return lambda: made.append(make())

    yield "Local: import", partial(import_module, "flockstep.local")
    yield "Local: create", kept(lambda: flockstep.Local(table, "target"))
    project = made.pop()
    yield "Local: try_feature", partial(project.try_feature, LENGTH)
    yield "Local: submit", partial(project.submit, PRODUCT)
    yield "Local: suggest and submit", partial(project.suggest, submit=True)
    yield "Local: submit a batch of 5", partial(project.submit, BATCH)
    yield "Local: features", project.features
    yield "Local: explanation", project.explanation
    # The strong model takes as long here as by the command, which times it.
    yield "Local: release, quick model", kept(partial(project.release, quick=True))
    model = made.pop()
    yield "Local: the estimator, every row", partial(model.predict, table)
    yield "Local: the estimator, a row", partial(model.predict, few[:1])
    yield "Local: predict with reasons, 100 rows", partial(project.predict, few, reasons=3)
    yield "Local: save", partial(model.save, "model")

    yield "Local: create in time order", kept(lambda: flockstep.Local(dated, "target", time="day"))
    project = made.pop()
    yield "Local: relate, 5 events a row", partial(project.relate, "events.csv", **LINK)
    yield "Local: submit an aggregate", partial(project.submit, SPENT)
    yield "Local: append a tenth", partial(project.append, "later.csv")
