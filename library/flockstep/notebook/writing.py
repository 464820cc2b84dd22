"""Write a `Feature` object as a self-contained Python file.

It starts from the objects rather than from the cells that made them, so cells that were
re-run, reordered or failed make no difference, and nothing that the feature doesn't use is sent.
"""

import ast
import copy
import inspect
import pickle
import re
import sys
from collections.abc import Collection
from itertools import pairwise
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from flockstep.errors import FlockstepError
from flockstep.events import Events, Lookup
from flockstep.feature import Feature
from flockstep.notebook import cells, values

ALIASES = {"numpy": "np", "pandas": "pd"}


def source_of(feature: Feature, *, from_labels: Collection[str] = ()) -> str:
    """`from_labels` names the notebook's variables that were computed from the target."""
    file = _File(from_labels)
    expression = file.write(feature)
    imports = sorted(file.imports, key=lambda line: (line.startswith("from"), line))
    parts = ["\n".join(imports), *file.definitions, f"feature = {expression}"]
    text = parts[0]
    for before, part in pairwise(parts):
        is_block = any(p.startswith(("def ", "class ", "@")) for p in (before, part))
        text += "\n" * (3 if is_block else 2) + part
    return f"{text}\n"


class _File:
    """Gathers the imports and definitions that the expressions written so far depend on."""

    def __init__(self, from_labels: Collection[str]) -> None:
        self.from_labels = from_labels
        self.imports: set[str] = set()
        self.definitions: list[str] = []
        self.names: dict[str, Any] = {}

    def write(self, value: Any) -> str:
        """An expression for the value."""
        if (text := values.plain_data(self.write, value)) is not None:
            return text
        if isinstance(value, ModuleType):
            name = ALIASES.get(value.__name__, value.__name__.replace(".", "_"))
            return self._bind(name, value)
        if isinstance(value, FunctionType) and value.__name__ == "<lambda>":
            return self._with_needs(cells.code_of_function(value), value)
        if self._own_code(value):
            return self._bind(value.__name__, value)
        if place := _importable(value):
            module, path = place
            if module in ALIASES:
                return f"{self.write(sys.modules[module])}.{path}"
            head = path.partition(".")[0]
            if module != "builtins":
                self._bind(head, getattr(sys.modules[module], head))
            return path
        if isinstance(value, MethodType | BuiltinMethodType):
            return f"{self.write(value.__self__)}.{value.__name__}"
        is_step = hasattr(value, "transform") or _is_sklearn(value)
        if is_step or cells.is_own(type(value)) or isinstance(value, Events | Lookup):
            return values.constructor_call(self.write, value)
        raise FlockstepError(
            f"The feature uses a {type(value).__name__} from the notebook, which can't be "
            "written out. Make it inside the function that uses it, or submit the feature as text."
        )

    def _bind(self, name: str, value: Any) -> str:
        """Make sure that `name` means this value in the file."""
        if name in self.names:
            known = self.names[name]
            is_named = isinstance(value, ModuleType) or self._own_code(value)
            if known is not value and (is_named or self.write(known) != self.write(value)):
                raise _clash(name)
            return name
        self.names[name] = value
        if name in self.from_labels and isinstance(
            value, dict | pd.Series | pd.DataFrame | np.ndarray
        ):
            raise FlockstepError(
                f"The feature uses `{name}`, which was computed from the target, so it would be "
                "scored on labels that it has seen. Learn it in a transformer's `fit(X, y)`, as "
                "scikit-learn's TargetEncoder does: that is fitted fold by fold."
            )
        code = self._own_code(value)
        if isinstance(value, ModuleType):
            self.imports.add(f"import {_aliased(value.__name__, name)}")
        elif code and value.__name__ == name:
            self.definitions.append(self._with_needs(code, inspect.unwrap(value)))
        elif not code and (place := _importable(value)) and "." not in place[1]:
            self.imports.add(f"from {place[0]} import {_aliased(place[1], name)}")
        else:
            text = self.write(value)
            needs_brackets = text.startswith("lambda") and "\n" in text
            self.definitions.append(f"{name} = ({text})" if needs_brackets else f"{name} = {text}")
        return name

    def _own_code(self, value: Any) -> cells.Code | None:
        """The `def` or `class` statement that made this value, if the contributor wrote it."""
        if isinstance(value, type):
            return cells.code_of_class(value) if cells.is_own(value) else None
        inner = inspect.unwrap(value) if callable(value) else None
        if not isinstance(inner, FunctionType) or not cells.is_own(inner):
            return None
        if inner.__name__ == "<lambda>":
            return None
        code = cells.code_of_function(inner)
        return code if value is inner or getattr(code.node, "decorator_list", None) else None

    def _with_needs(self, code: cells.Code, made: Any) -> str:
        """The code's text. Everything that it refers to is added to the file first."""
        text = code.text
        if not isinstance(code.node, ast.ClassDef):
            text = self._with_defaults(code.node, made) or text
        for name in cells.outside_names(f"({text})" if isinstance(code.node, ast.Lambda) else text):
            if name in code.scope:
                self._bind(name, code.scope[name])
                self._import_submodules(name, code.scope[name], text)
        return text

    def _with_defaults(self, node: ast.FunctionDef | ast.Lambda, function: Any) -> str | None:
        """A default such as `k=k` was evaluated at definition, and `k` may have changed since."""
        if not any(isinstance(default, ast.Name) for default in node.args.defaults):
            return None
        node = copy.deepcopy(node)
        node.args.defaults = [
            ast.parse(self.write(value), mode="eval").body for value in function.__defaults__
        ]
        return ast.unparse(node)

    def _import_submodules(self, name: str, value: Any, text: str) -> None:
        """`dateutil.parser` is there only once it has been imported by that name."""
        if isinstance(value, ModuleType) and value.__name__ == name:
            for part in re.findall(rf"\b{name}\.(\w+)", text):
                if f"{name}.{part}" in sys.modules:
                    self.imports.add(f"import {name}.{part}")


def _importable(value: Any) -> tuple[str, str] | None:
    """The shortest module path that has this function or class, and its name there."""
    path = getattr(value, "__qualname__", None) or getattr(value, "__name__", None)
    if not callable(value) or not isinstance(path, str):
        return None
    owner = getattr(value, "__objclass__", value)
    try:
        parts = pickle.whichmodule(owner, path).split(".")  # type: ignore[attr-defined]
    except pickle.PicklingError:
        return None
    for module in (".".join(parts[: i + 1]) for i in range(len(parts))):
        for name in (path.rpartition(".")[2], path):
            found = sys.modules.get(module)
            for attribute in name.split("."):
                found = getattr(found, attribute, None)
            if found is value and module != "__main__":
                return module, name
    return None


def _is_sklearn(value: Any) -> bool:
    return type(value).__module__.startswith("sklearn.")


def _aliased(real_name: str, name: str) -> str:
    return name if real_name == name else f"{real_name} as {name}"


def _clash(name: str) -> FlockstepError:
    return FlockstepError(
        f"The name `{name}` stands for two different things in this feature. Rename one, or "
        "run its cells again from the top."
    )
