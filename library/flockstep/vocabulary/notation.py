"""Format a column's values with their units and labels: "$83,000", "7 years", "missing"."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype

from flockstep.tables.wording import rounded

MISSING = "missing"
CURRENCIES = "$€£¥₹₩"
TIGHT_UNITS = ("%", "°", "°C", "°F")
STORED_FIGURES = 5
MAX_TEXT = 80
TRUTHS = dict.fromkeys(("yes", "y", "true", "t", "1"), True) | dict.fromkeys(
    ("no", "n", "false", "f", "0"), False
)


@dataclass(frozen=True)
class Notation:
    """A stored number times `scale` is in `unit`. `labels` are keyed by `label_key`."""

    name: str
    unit: str = ""
    scale: float = 1.0
    labels: Mapping[str, str] = field(default_factory=dict)
    yes_no: bool = False  # 0 and 1 stand for no and yes
    quantity: bool = False  # it holds numbers that measure something

    @property
    def prefix(self) -> str:
        return self.unit if self.unit and self.unit[-1] in CURRENCIES else ""

    @property
    def suffix(self) -> str:
        if self.prefix or not self.unit:
            return ""
        return self.unit if self.unit in TIGHT_UNITS else f" {self.unit}"

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def amount(self, real: float, *, signed: bool = False, figures: int = 4) -> str:
        """Format a number that is already in real units."""
        if math.isnan(real):
            return MISSING
        size = abs(real)
        digits = rounded(size, figures)
        # with a unit or a sign, it can't be a year
        if 1000 <= size < 10_000 and (self.unit or signed):
            digits = f"{size:,.0f}"
        elif self.prefix and 1 <= size < 1000 and "." in digits:
            digits = f"{size:.2f}"
        sign = "−" if real < 0 else "+" if signed else ""
        return f"{sign}{self.prefix}{digits}{self.suffix}"

    def point(self, real: float) -> str:
        """A number in real units, by its value label if it has one."""
        return self.labels.get(label_key(real / self.scale)) or self.amount(real)

    def truth(self, stored: Any) -> bool | None:
        """Whether a value says yes or no, by its label or else by itself. None if neither."""
        words = (self.text(stored), label_key(stored))
        return next((TRUTHS[w] for word in words if (w := word.casefold()) in TRUTHS), None)

    def text(self, stored: Any) -> str:
        """Format one stored value."""
        if pd.isna(stored):
            return MISSING
        if (label := self.labels.get(label_key(stored))) is not None:
            return label
        if isinstance(stored, bool | np.bool_) or (self.yes_no and stored in (0, 1)):
            return "yes" if stored else "no"
        if isinstance(stored, pd.Timestamp):
            return f"{stored:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
        if isinstance(stored, int | float | np.number):
            return self.amount(float(stored) * self.scale, figures=STORED_FIGURES)
        written = str(stored)
        return written if len(written) <= MAX_TEXT else written[: MAX_TEXT - 1] + "…"

    def texts(self, stored: "pd.Series[Any]") -> list[str]:
        codes, distinct = pd.factorize(stored)
        written = np.array([*map(self.text, distinct), MISSING], dtype=object)
        return list(written[codes])

    def axis(self, stored: "pd.Series[Any]") -> "pd.Series[Any]":
        """Floats in real units, dates, or else text. Missing values stay missing.

        Yes/no values, however they are written, become an ordered category: no, then yes.
        """
        if is_datetime64_any_dtype(stored):
            return stored
        if is_numeric_dtype(stored) and not is_bool_dtype(stored) and not self.yes_no:
            return pd.Series(stored.to_numpy(float, na_value=np.nan) * self.scale, stored.index)
        texts = pd.Series(self.texts(stored), stored.index, dtype="str").mask(stored.isna())
        distinct = stored.dropna().unique()[:3]
        sides = {self.truth(value): self.text(value) for value in distinct}
        no, yes = sides.get(False, "no"), sides.get(True, "yes")
        if None in sides or len(sides) < len(distinct) or no == yes:
            return texts
        return texts.astype(pd.CategoricalDtype([no, yes], ordered=True))


def label_key(value: Any) -> str:
    """One key for 1, 1.0, "01" and true, since a dictionary may spell codes differently."""
    written = str(value).strip()
    if (truth := {"true": "1", "false": "0"}.get(written.casefold())) is not None:
        return truth
    try:
        return f"{float(written) + 0.0:.15g}"
    except ValueError:
        return written
