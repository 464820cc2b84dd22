"""How a project's features are shown. It is plain data, so a release can keep it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.vocabulary.notation import MISSING, Notation

Table = pd.DataFrame | Mapping[str, "pd.Series[Any]"]

MAX_PARTS = 3
OTHER = "other"  # a category none of whose one-hot columns is set


@dataclass(frozen=True)
class Term:
    """One feature, shown by columns of the table or else by its own output.

    Methods take `table`, with the columns in `self.columns`, and `output`, the feature's
    values for the same rows in the same order.
    """

    feature: int
    name: str
    notations: tuple[Notation, ...]  # one for each of `columns`, or for each output
    columns: tuple[str, ...] = ()
    one_hot: bool = False  # the outputs are one category, and each notation names a value
    display: tuple[str, Notation] | None = None  # a column to show in place of the value

    @property
    def notation(self) -> Notation:
        """The notation of `axis`."""
        return Notation(self.name) if self.one_hot else self.notations[0]

    @property
    def shown_by(self) -> tuple[str, ...]:
        """The columns that `texts` reads."""
        return self.display[:1] if self.display else self.columns

    def texts(self, table: Table, output: pd.DataFrame) -> list[str]:
        if self.display is not None:
            column, notation = self.display
            return notation.texts(table[column])
        if self.one_hot:
            return list(self.axis(table, output).fillna(MISSING))
        first = zip(self.notations[:MAX_PARTS], self.stored(table, output), strict=False)
        parts = [notation.texts(values) for notation, values in first]
        if len(self.notations) == 1:
            return parts[0]
        more = ", …" if len(self.notations) > MAX_PARTS else ""
        return [
            ", ".join(f"{n.name} {text}" for n, text in zip(self.notations, row, strict=False))
            + more
            for row in zip(*parts, strict=True)
        ]

    def axis(self, table: Table, output: pd.DataFrame, part: int = 0) -> "pd.Series[Any]":
        """Floats in real units, dates or text, with missing values. `part` picks one of several."""
        if not self.one_hot:
            values = table[self.columns[part]] if self.columns else output.iloc[:, part]
            return self.notations[part].axis(values).reset_index(drop=True)
        return hot_values(output, [notation.name for notation in self.notations])

    def stored(self, table: Table, output: pd.DataFrame) -> list["pd.Series[Any]"]:
        return [table[name] for name in self.columns] or [values for _, values in output.items()]


@dataclass(frozen=True)
class Concept:
    """Features that are read together. `values` names each one's value, if they are one-hot."""

    name: str
    features: tuple[int, ...]
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reason:
    """A line of an explanation: a feature, or a concept with its features in `parts`."""

    name: str
    value: str
    contribution: float
    feature: int | None = None
    parts: tuple["Reason", ...] = ()


@dataclass(frozen=True)
class Line:
    """A feature or a concept, with the positions of its features among the terms."""

    name: str
    positions: tuple[int, ...]
    concept: Concept | None = None


@dataclass(frozen=True)
class Vocabulary:
    terms: tuple[Term, ...]  # in the order of the model's features
    concepts: tuple[Concept, ...]
    target: Notation
    classes: tuple[str, ...]  # as they are shown, in code order

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        concepts = [
            Concept(c["name"], tuple(c["features"]), tuple(c["values"])) for c in data["concepts"]
        ]
        terms = tuple(map(_term_from_json, data["terms"]))
        return cls(terms, tuple(concepts), Notation(**data["target"]), tuple(data["classes"]))

    @property
    def scale(self) -> float:
        """What a prediction is multiplied by to be in real units."""
        return 1.0 if self.classes else self.target.scale

    def term(self, feature_id: int) -> Term:
        return self.terms[self._positions[feature_id]]

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        """The lines of an explanation: each concept, then each feature that is in no concept."""
        grouped = [
            Line(concept.name, tuple(self._positions[f] for f in concept.features), concept)
            for concept in self.concepts
        ]
        taken = {position for line in grouped for position in line.positions}
        alone = [Line(t.name, (i,)) for i, t in enumerate(self.terms) if i not in taken]
        return (*grouped, *alone)

    def fold(self, contributions: NDArray[np.float64]) -> NDArray[np.float64]:
        """Sum (features, ...) into (lines, ...)."""
        sums = [contributions[list(line.positions)].sum(axis=0) for line in self.lines]
        return np.array(sums).reshape(len(self.lines), *contributions.shape[1:])

    def reasons(self, contributions: Sequence[float], texts: Sequence[str]) -> list[Reason]:
        """One row's explanation, largest first, from a contribution and a text for each term."""
        each = [
            Reason(term.name, text, float(contribution), term.feature)
            for term, text, contribution in zip(self.terms, texts, contributions, strict=True)
        ]
        return _largest_first([self._joined(line, each) for line in self.lines])

    def _joined(self, line: Line, each: list[Reason]) -> Reason:
        parts = [each[i] for i in line.positions]
        if line.concept is None:
            return parts[0]
        hot = (
            value
            for value, i in zip(line.concept.values, line.positions, strict=False)
            if each[i].value == self.terms[i].notation.text(True)
        )
        value = next(hot, OTHER) if line.concept.values else ""
        total = sum(part.contribution for part in parts)
        return Reason(line.name, value, total, parts=tuple(_largest_first(parts)))

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {term.feature: i for i, term in enumerate(self.terms)}


def hot_values(one_hot: pd.DataFrame, names: Sequence[str]) -> "pd.Series[str]":
    """For each row, the name of the column that is set."""
    hot = one_hot.to_numpy(float, na_value=np.nan)
    first = np.array(names, dtype=object)[(hot == 1).argmax(axis=1)]
    picked = np.where((hot == 1).any(axis=1), first, OTHER)
    return pd.Series(picked, dtype="str").mask(np.isnan(hot).all(axis=1))


def _largest_first(reasons: list[Reason]) -> list[Reason]:
    return sorted(reasons, key=lambda reason: -abs(reason.contribution))


def _term_from_json(data: dict[str, Any]) -> Term:
    display = data["display"]
    return Term(
        feature=data["feature"],
        name=data["name"],
        notations=tuple(Notation(**notation) for notation in data["notations"]),
        columns=tuple(data["columns"]),
        one_hot=data["one_hot"],
        display=display and (display[0], Notation(**display[1])),
    )
