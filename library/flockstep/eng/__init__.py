"""Building blocks for transformers. Names load on first use, as scikit-learn is slow to import."""

import re
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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
    from flockstep.eng.dates import DateParts
    from flockstep.eng.groups import AgainstGroup, Frequency, GroupMean, UsualTarget
    from flockstep.eng.misc import (
        BoxCoxTransformer,
        ColumnSelector,
        ComputedValueTransformer,
        IdentityTransformer,
        NamedFramer,
        ValueReplacer,
    )
    from flockstep.eng.missing import LagImputer, NullFiller, NullIndicator
    from flockstep.eng.nearby import Distance, Nearby
    from flockstep.eng.pictures import PictureModel
    from flockstep.eng.smooth import SmoothModel
    from flockstep.eng.trend import Trend
    from flockstep.eng.ts import SingleLagger, make_multi_lagger
    from flockstep.eng.words import WordModel

# `sklearn` is left out: a star import must not hide the library of that name.
__all__ = [
    "AgainstGroup",
    "BaseTransformer",
    "BoxCoxTransformer",
    "ColumnSelector",
    "ComputedValueTransformer",
    "ConditionalTransformer",
    "DateParts",
    "Distance",
    "Frequency",
    "GroupMean",
    "GroupedFunctionTransformer",
    "GroupwiseTransformer",
    "IdentityTransformer",
    "LagImputer",
    "NamedFramer",
    "Nearby",
    "NoFitMixin",
    "NullFiller",
    "NullIndicator",
    "PictureModel",
    "SimpleFunctionTransformer",
    "SingleLagger",
    "SmoothModel",
    "SubsetTransformer",
    "Trend",
    "UsualTarget",
    "ValueReplacer",
    "WordModel",
    "base",
    "external",
    "make_multi_lagger",
    "misc",
    "missing",
    "ts",
]

# The modules that need no scikit-learn, by the names that they hold.
_LIGHT = {
    "AgainstGroup": "groups",
    "DateParts": "dates",
    "Distance": "nearby",
    "Frequency": "groups",
    "GroupMean": "groups",
    "Nearby": "nearby",
    "PictureModel": "pictures",
    "SmoothModel": "smooth",
    "Trend": "trend",
    "UsualTarget": "groups",
    "WordModel": "words",
}
# The modules that have Ballet's transformers, under the names that it gave them.
_BALLET = ("base", "misc", "missing", "ts", "external", "sklearn")
_IMPORT = re.compile(r"^from flockstep\.eng import (\w+(?:, \w+)*)$", re.MULTILINE)
_HEAVY = re.compile(r"sklearn|scipy|ballet|\beng\b")


def __getattr__(name: str) -> Any:
    if name in _LIGHT:
        return getattr(import_module(f"{__name__}.{_LIGHT[name]}"), name)
    if name in _BALLET:
        return import_module(f"{__name__}.{name}")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{module}") for module in _BALLET)
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return [*__all__, "sklearn"]


def light_modules(source: str) -> list[str] | None:
    """The modules that a feature file will import from here; None if it may need scikit-learn.

    This is only a guess, used to import modules ahead of time. A wrong guess just costs time.
    """
    names = {name for listed in _IMPORT.findall(source) for name in listed.split(", ")}
    if not names <= _LIGHT.keys() or _HEAVY.search(_IMPORT.sub("", source)):
        return None
    return sorted({f"{__name__}.{_LIGHT[name]}" for name in names})
