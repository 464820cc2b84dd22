"""The name and preview of a checked feature. Pages import this, so it avoids pandas."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from flockstep.tables.schema import Use
from flockstep.tables.wording import shorten, spell

if TYPE_CHECKING:
    import pandas as pd

    from flockstep.checks.run import Checked

MAX_NAME_LENGTH = 200
PREVIEW_ROWS = 8
PREVIEW_INPUTS = 4
PREVIEW_OUTPUTS = 8


def why_unreadable(use: str) -> str:
    return "the target" if use == Use.TARGET else "marked as unavailable"


def made_up_name(inputs: Sequence[str]) -> str:
    """A default name for a feature that has none."""
    return shorten(f"From {', '.join(inputs)}", MAX_NAME_LENGTH) if inputs else "Untitled"


def is_next_version(
    name: str, inputs: Sequence[str], earlier_inputs: Sequence[str], *, earlier_invalid: bool
) -> bool:
    """Whether a feature is a new version of its author's earlier one of the same name.

    A default name doesn't count, and nor does a file that fails to load and so has no inputs.
    """
    is_named = bool(inputs) and name != made_up_name(inputs)
    return is_named and (earlier_invalid or not set(inputs).isdisjoint(earlier_inputs))


def name_of(checked: "Checked", given_name: str = "") -> str:
    return shorten(checked.name or given_name, MAX_NAME_LENGTH) or made_up_name(checked.inputs)


def preview(inputs: "pd.DataFrame", output: "pd.DataFrame") -> dict[str, Any]:
    """The first rows of a feature that is tried, as text."""
    return {
        "input": _first_rows(inputs, PREVIEW_INPUTS),
        "output": _first_rows(output, PREVIEW_OUTPUTS),
    }


def _first_rows(frame: "pd.DataFrame", most_columns: int) -> dict[str, Any]:
    shown = frame.iloc[:PREVIEW_ROWS, :most_columns]
    cells = shown.astype(object).where(shown.notna(), None)
    return {
        "columns": [str(name) for name in shown.columns],
        "rows": [[_cell(value) for value in row] for row in cells.itertuples(index=False)],
        "more_columns": frame.shape[1] - shown.shape[1],
    }


def _cell(value: Any) -> str:
    if value is None:
        return "missing"
    return f"{value:.6g}" if isinstance(value, float) and value % 1 else shorten(spell(value), 60)
