"""Call a feature file in a confined child, and validate whatever the child sends back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from flockstep.checks import inside
from flockstep.checks.runners import Child, Reply, garbled
from flockstep.checks.wording import find_line, nearest, quoted
from flockstep.errors import FeatureError


@dataclass(frozen=True)
class Declared:
    """What a feature file declares."""

    name: str = ""
    description: str = ""
    columns: str | list[str] | None = None  # None until an `input` function is called
    output: str | list[str] | None = None
    readable: bool = True

    @property
    def inputs(self) -> tuple[str, ...]:
        names = [self.columns] if isinstance(self.columns, str) else self.columns or []
        return tuple(dict.fromkeys(names))


def describe(child: Child, source: str, table: pd.DataFrame | None = None) -> Declared:
    facts = call(child, inside.describe, source, table).facts
    columns = _names(facts.get("columns"))
    if table is not None and not columns:
        raise garbled()
    return Declared(
        name=" ".join(clean(facts.get("name"), 200).split()),
        description=clean(facts.get("description"), 10_000).strip(),
        columns=columns,
        output=_names(facts.get("output")),
        readable=facts.get("readable") is not False,
    )


def compute(child: Child, fit: inside.Fit) -> Reply:
    """The reply has no frame if the feature reads labels and was given none."""
    reply = call(child, inside.compute, fit.source, fit, rows=len(fit.wanted))
    if reply.frame is None:
        if fit.y is not None:
            raise garbled()
        return reply
    names = [clean(name, 200) for name in reply.frame.columns]
    if len(set(names)) < len(names):
        names = [f"{name}_{i}" for i, name in enumerate(names)]
    return Reply(reply.facts, reply.frame.set_axis(names, axis=1))


def check_inputs(
    source: str, inputs: tuple[str, ...], table: pd.DataFrame, forbidden: Mapping[str, str]
) -> None:
    for name in inputs:
        if name in forbidden:
            raise FeatureError(
                f"The feature reads “{name}”, which is {forbidden[name]}.",
                "Use only columns that are known when a prediction is made. A transformer may "
                "learn from the training labels, which `fit` gets as `y`.",
                find_line(source, quoted(name)),
            )
        if name not in table.columns:
            close = nearest(name, table.columns)
            some = ", ".join(table.columns[:12]) + (", …" if table.shape[1] > 12 else ".")
            raise FeatureError(
                f"There is no column “{name}”.",
                f"Did you mean “{close}”?" if close else f"The columns are: {some}",
                find_line(source, quoted(name)),
            )


def clean(text: object, length: int) -> str:
    """Shorten text, and remove NULs and lone surrogates, which a database would reject."""
    return str(text or "")[:length].replace("\0", "").encode(errors="replace").decode()


def call(child: Child, task: Any, source: str, argument: Any, rows: int = 0) -> Reply:
    reply = child.call(inside.run, task, source, argument, rows=rows)
    match reply.facts.get("failure"):
        case None:
            return reply
        case [str(message), str(advice), line]:
            is_line = type(line) is int and 0 < line <= source.count("\n") + 1
            raise FeatureError(
                clean(message, 1_000), clean(advice, 1_000), line if is_line else None
            )
    raise garbled()


def _names(value: object) -> str | list[str] | None:
    if isinstance(value, list):
        return [clean(name, 1_000) for name in value]
    return None if value is None else clean(value, 1_000)
