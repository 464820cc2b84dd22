"""Seeded tables of several shapes, and some features that suit them all."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

Steps = Iterator[tuple[str, Callable[[], object]]]  # what to time, by name


@dataclass(frozen=True)
class Shape:
    rows: int
    columns: int
    classes: int  # 0 for a numeric target
    words: int = 0  # in each row's text


SHAPES = {
    "small": Shape(300, 10, classes=0),
    "usual": Shape(30_000, 30, classes=2),
    "wide": Shape(3_000, 500, classes=2),
    "classes": Shape(10_000, 20, classes=40),
    "texts": Shape(5_000, 10, classes=2, words=1_000),
    "large": Shape(300_000, 30, classes=2),
}

FEATURE = "from flockstep import Feature\n\nfeature = Feature({!r}, lambda rows: {}, name={!r})\n"
PRODUCT = FEATURE.format(["x0", "x1"], "rows.x0 * rows.x1", "Product")
DIFFERENCE = FEATURE.format(["x2", "x3"], "(rows.x2 - rows.x3).abs()", "Difference")
LENGTH = FEATURE.format(["note"], "rows.note.str.len()", "Length")
BATCH = [FEATURE.format(["x0", "x4"], f"rows.x0 + {n} * rows.x4", f"Mix {n}") for n in range(1, 6)]
SPENT = """from flockstep import Events, Feature

feature = Feature(Events("events").sum("amount", days=90), name="Spent")
"""
LINK: dict[str, Any] = {"key": "customer", "cutoff": "day", "event_time": "at"}

FIRST_DAY, DAYS = np.datetime64("2024-01-01"), 700
ROWS_PER_CUSTOMER, EVENTS_PER_ROW = 10, 5


def write_inputs(shape: Shape) -> None:
    """Write every file that a step reads into the working folder."""
    rng, customers = np.random.default_rng(2), shape.rows // ROWS_PER_CUSTOMER
    table, later = table_of(shape, seed=0), table_of(replace(shape, rows=shape.rows // 10), seed=2)
    later["day"] = FIRST_DAY + DAYS + rng.integers(DAYS // 10, size=len(later))
    n_events = EVENTS_PER_ROW * shape.rows
    events = {
        "customer": rng.integers(customers, size=n_events),
        "at": FIRST_DAY + rng.integers(DAYS, size=n_events),
        "amount": rng.exponential(20, size=n_events).round(2),
    }
    tables = {
        "table": table,
        "few": table_of(replace(shape, rows=100), seed=1),
        "dated": table.assign(customer=rng.integers(customers, size=len(table))),
        "later": later.assign(customer=rng.integers(customers, size=len(later))),
        "events": pd.DataFrame(events),
    }
    for name, frame in tables.items():
        frame.to_csv(f"{name}.csv", index=False)
    sources = {"product": PRODUCT, "length": LENGTH, "spent": SPENT}
    for name, source in (sources | {f"batch{i}": one for i, one in enumerate(BATCH)}).items():
        Path(f"{name}.py").write_text(source)


def table_of(shape: Shape, *, seed: int) -> pd.DataFrame:
    """Numbers with gaps, categories, a date and a text. Three hidden formulas move the target."""
    rng = np.random.default_rng(seed)
    n_categories = shape.columns // 5
    x = rng.normal(size=(shape.columns - n_categories - 3, shape.rows)).round(3)
    levels = [rng.integers(3 + 7 * (i % 5), size=shape.rows) for i in range(n_categories)]
    signal = x[0] * x[1] + np.abs(x[2] - x[3]) + x[4] + np.sin(levels[0])
    signal += rng.normal(size=shape.rows)
    x[4:][rng.random(x[4:].shape) < 0.03] = np.nan
    words = np.array([f"word{i}" for i in range(2_000)], object)
    lengths = rng.integers(1, 2 * shape.words or 3, size=shape.rows)
    vocabulary = len(words) if shape.words else 4
    return pd.DataFrame(
        {f"x{i}": values for i, values in enumerate(x)}
        | {f"kind {i}": np.char.add("level ", level.astype(str)) for i, level in enumerate(levels)}
        | {
            "day": FIRST_DAY + rng.integers(DAYS, size=shape.rows),
            "note": [" ".join(words[rng.integers(vocabulary, size=n)]) for n in lengths],
            "target": _target(signal, shape.classes),
        }
    )


def _target(signal: np.ndarray, classes: int) -> object:
    if not classes:
        return signal.round(2)
    return pd.qcut(signal, classes, labels=[f"class {i}" for i in range(classes)])
