"""The columns that a search may read, on its rows."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from flockstep.events import Aggregate
from flockstep.model.design import Column, encode
from flockstep.model.values import FeatureValues
from flockstep.scout.names import Names
from flockstep.scout.suggestions import literal
from flockstep.scout.terms import Term
from flockstep.tables.schema import Kind

PLAIN = (Kind.NUMBER, Kind.BOOLEAN, Kind.CATEGORY, Kind.DATE)
OF_EACH_KIND = 4  # so many columns of each kind get its standard features


@dataclass
class Survey:
    table: pd.DataFrame  # with aggregates and embeddings among its columns
    kinds: Mapping[str, Kind]  # of the table's own columns and the embeddings
    names: Names
    aggregates: Collection[str]
    importance: Mapping[str, float] = field(default_factory=dict)  # to a model of the columns

    @cached_property
    def columns(self) -> dict[str, Column]:
        """The columns and aggregates, encoded for a model."""
        plain = [*(name for name, kind in self.kinds.items() if kind in PLAIN), *self.aggregates]
        return dict(zip(plain, encode(FeatureValues((self.table[plain],))), strict=True))

    @cached_property
    def levels(self) -> dict[str, int]:
        return {name: self.table[name].nunique() for name in self.kinds}

    @cached_property
    def numbers(self) -> dict[str, Term]:
        return {name: self.term(name) for name in self.of_kind(Kind.NUMBER)}

    def of_kind(self, *kinds: Kind) -> list[str]:
        """Those that vary, the most important first."""
        found = [n for n, kind in self.kinds.items() if kind in kinds and self.levels[n] > 1]
        return sorted(found, key=lambda name: -self.importance.get(name, 0))

    def spell(self, name: str) -> str:
        """The Python that names an input."""
        aggregate = Aggregate.parse(name) if name in self.aggregates else None
        return aggregate.code if aggregate and name.isprintable() else literal(name)

    def term(self, name: str) -> Term:
        label, code = self.names.of(name), f"rows[{self.spell(name)}]"
        values = self.columns[name].for_fold(0)
        return Term(label, "", code, (name,), values, self.names.units.get(name, ""), name)

    def is_whole(self, name: str) -> bool:
        values = self.columns[name].for_fold(0)
        return bool(np.array_equal(values, np.round(values), equal_nan=True))
