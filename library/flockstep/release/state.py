"""Save a fitted feature, and bring it back. Restoring one runs its contributor's code.

cloudpickle saves the file's lambdas, closures, classes and globals by value. It would also save
their bytecode, which only one version of Python can run, so that is compiled again from source.
"""

import io
import marshal
import pickle
import sys
from collections import Counter
from importlib.util import MAGIC_NUMBER
from types import CodeType
from typing import Any

import cloudpickle

from flockstep.errors import FeatureError
from flockstep.feature import Feature
from flockstep.loading import MODULE_NAME, compile_feature

PROTOCOL = 5


def freeze(feature: Feature, source: str) -> bytes:
    sys.modules.pop(MODULE_NAME, None)  # otherwise cloudpickle saves its definitions by reference
    names = {code: name for name, code in _code_by_name(source).items()}

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, thing: object) -> Any:
            if type(thing) is not CodeType:
                return None
            return names.get(thing) or (MAGIC_NUMBER, marshal.dumps(thing))

    Pickler(state := io.BytesIO(), PROTOCOL).dump(feature)
    return state.getvalue()


def thaw(state: bytes, source: str) -> Feature:
    codes = _code_by_name(source)

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, name: Any) -> Any:
            if isinstance(name, str):
                return codes[name]
            if name[0] != MAGIC_NUMBER:
                raise FeatureError(
                    "The feature holds code that was generated at run time, by another version "
                    "of Python.",
                    "Use the version of Python that release.json names.",
                )
            return marshal.loads(name[1])

    feature: Feature = Unpickler(io.BytesIO(state)).load()
    return feature


def _code_by_name(source: str) -> dict[str, CodeType]:
    """The file's code objects, by names such as "12 <lambda> 2" (line 12's second lambda)."""
    found, seen = {}, Counter[str]()

    def visit(outer: CodeType) -> None:
        for code in outer.co_consts:
            if isinstance(code, CodeType):
                place = f"{code.co_firstlineno} {code.co_name}"
                seen[place] += 1
                found[f"{place} {seen[place]}"] = code
                visit(code)

    visit(compile_feature(source))
    return found
