"""Run a feature file and find its feature. This runs the file's code, unconfined."""

import ast
import logging
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module
from types import CodeType, ModuleType
from typing import Any

from flockstep import ballet_era
from flockstep.errors import FeatureError
from flockstep.feature import Feature

FILE_NAME = "<feature>"  # what tracebacks call the file
MODULE_NAME = "flockstep_feature_file"


def load_feature(
    source: str,
    *,
    rewriter: ast.NodeTransformer | None = None,
    names: Mapping[str, object] | None = None,
) -> Feature:
    """The one feature that this source defines, unfitted and with fresh module state.

    The checks may pass the file through a `rewriter`, and predefine some global `names`.
    """
    module = sys.modules[MODULE_NAME] = ModuleType(MODULE_NAME)
    vars(module).update({ballet_era.HELPERS: ballet_era, **(names or {})})
    exec(compile_feature(source, rewriter), vars(module))

    found = {value: name for name, value in vars(module).items() if isinstance(value, Feature)}
    steps = {inner for feature in found for inner in _features_in(feature.transformer)}
    outermost = [feature for feature in found if feature not in steps]
    if not outermost:
        raise FeatureError(
            "The file defines no feature.",
            "End it with a line such as `feature = Feature(input, transformer, name=...)`.",
        )
    if len(outermost) > 1:
        listed = ", ".join(found[feature] for feature in outermost)
        raise FeatureError(
            f"The file defines {len(outermost)} features: {listed}.", "Give each a file of its own."
        )
    return outermost[0]


def compile_feature(source: str, rewriter: ast.NodeTransformer | None = None) -> CodeType:
    tree = ast.parse(source, FILE_NAME)
    if "ballet" in source and ballet_era.imports_ballet(tree):
        provide_ballet_names()
        ballet_era.modernise(tree)
    if rewriter:
        ast.fix_missing_locations(rewriter.visit(tree))
    return compile(tree, FILE_NAME, "exec", dont_inherit=True)


def provide_ballet_names() -> None:
    """Make `import ballet` and its submodules resolve to the kit, in this process."""
    eng = import_module("flockstep.eng")
    feature = import_module("flockstep.feature")
    logger = logging.getLogger("flockstep.feature")
    log = _module("ballet.util.log", logger=logger)
    util = _module("ballet.util", log=log)
    sys.modules.update(
        {
            "ballet": _module("ballet", Feature=Feature, eng=eng, feature=feature, util=util),
            "ballet.eng": eng,
            "ballet.eng.external.sklearn": eng.external,
            "ballet.feature": feature,
            "ballet.util": util,
            "ballet.util.log": log,
        }
    )
    for part in ("base", "external", "misc", "missing", "sklearn", "ts"):
        sys.modules[f"ballet.eng.{part}"] = getattr(eng, part)


def _module(name: str, **members: Any) -> ModuleType:
    module = ModuleType(name)
    vars(module).update(members, __path__=[])
    return module


def _features_in(transformer: Any) -> Iterator[Feature]:
    if isinstance(transformer, list | tuple):
        for part in transformer:
            yield from _features_in(part)
    elif isinstance(transformer, Feature):
        yield transformer
        yield from _features_in(transformer.transformer)
