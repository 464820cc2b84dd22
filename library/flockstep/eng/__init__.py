"""Building blocks for transformers, under the names that Ballet gave them."""

from flockstep.eng import base, external, misc, missing, ts
from flockstep.eng import sklearn as sklearn
from flockstep.eng.base import (
    BaseTransformer,
    ConditionalTransformer,
    GroupedFunctionTransformer,
    GroupwiseTransformer,
    NoFitMixin,
    SimpleFunctionTransformer,
    SubsetTransformer,
)
from flockstep.eng.misc import (
    BoxCoxTransformer,
    ColumnSelector,
    ComputedValueTransformer,
    IdentityTransformer,
    NamedFramer,
    ValueReplacer,
)
from flockstep.eng.missing import LagImputer, NullFiller, NullIndicator
from flockstep.eng.ts import SingleLagger, make_multi_lagger

# `sklearn` is left out: a star import must not hide the library of that name.
__all__ = [
    "BaseTransformer",
    "BoxCoxTransformer",
    "ColumnSelector",
    "ComputedValueTransformer",
    "ConditionalTransformer",
    "GroupedFunctionTransformer",
    "GroupwiseTransformer",
    "IdentityTransformer",
    "LagImputer",
    "NamedFramer",
    "NoFitMixin",
    "NullFiller",
    "NullIndicator",
    "SimpleFunctionTransformer",
    "SingleLagger",
    "SubsetTransformer",
    "ValueReplacer",
    "base",
    "external",
    "make_multi_lagger",
    "misc",
    "missing",
    "ts",
]
