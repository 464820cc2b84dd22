"""Write plain data, and calls, as Python expressions."""

import datetime
import inspect
import json
import math
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from flockstep.errors import FlockstepError

LINE_WIDTH = 80
MAX_ITEMS = 5_000
MAX_TABLE_ROWS = 300
BRACKETS: dict[type, tuple[str, str]] = {list: ("[", "]"), tuple: ("(", ")")}

Write = Callable[[Any], str]


def bracketed(opening: str, items: Iterable[str], closing: str) -> str:
    """On one line if that fits, else an item to a line."""
    items = list(items)
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= LINE_WIDTH and "\n" not in line:
        return line
    # Indenting would change a string of several lines.
    lines = (
        item if re.search("'''|\"\"\"", item) else textwrap.indent(item, "    ") for item in items
    )
    return opening + "\n" + "".join(f"{item},\n" for item in lines) + closing


def call(write: Write, function: Any, /, *arguments: Any, **options: Any) -> str:
    items = [*map(write, arguments), *(f"{key}={write(value)}" for key, value in options.items())]
    return bracketed(f"{write(function)}(", items, ")")


def plain_data(write: Write, value: Any) -> str | None:
    """An expression for plain data, or else None. `write` is called for nested values."""
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        return write(value.item())
    if type(value) is str:
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
    if type(value) is float and not math.isfinite(value):
        return f'float("{value}")'
    if value is None or type(value) in (bool, int, float, bytes, range, slice):
        return repr(value)
    if type(value) in (list, tuple, set, dict) and len(value) > MAX_ITEMS:
        raise _too_large(f"a {type(value).__name__} of {len(value):,} items")
    if type(value) is dict:
        return bracketed("{", (f"{write(key)}: {write(item)}" for key, item in value.items()), "}")
    if type(value) is tuple and len(value) == 1:
        return f"({write(value[0])},)"
    if type(value) is set:
        return bracketed("{", sorted(map(write, value)), "}") if value else "set()"
    if type(value) in BRACKETS:
        opening, closing = BRACKETS[type(value)]
        return bracketed(opening, map(write, value), closing)
    return _built_data(write, value)


def _built_data(write: Write, value: Any) -> str | None:
    if value is pd.NA or value is pd.NaT:
        return f"{write(pd)}.{'NA' if value is pd.NA else 'NaT'}"
    if isinstance(value, pd.DataFrame | pd.Series) and len(value) > MAX_TABLE_ROWS:
        raise _too_large(f"a table of {len(value):,} rows")
    build = partial(call, write, type(value))
    match value:
        case pd.DataFrame():
            return build(value.to_dict("list"), index=value.index)
        case pd.Series():
            return build(value.tolist(), index=value.index, name=value.name)
        case pd.Index():
            return call(write, pd.Index, value.tolist())
        case np.ndarray():
            return call(write, np.array, value.tolist())
        case np.dtype():
            return call(write, np.dtype, str(value))
        case pd.Timestamp() | pd.Timedelta():
            return build(str(value))
        case datetime.date():
            return f"{write(type(value))}.fromisoformat({write(value.isoformat())})"
        case datetime.timedelta():
            return build(seconds=value.total_seconds())
        case frozenset():
            return build(set(value))
        case defaultdict():
            return build(value.default_factory, dict(value))
        case re.Pattern():
            flags = [value.flags] if value.flags != re.UNICODE else []
            return call(write, re.compile, value.pattern, *flags)
        case partial():
            return build(value.func, *value.args, **value.keywords)
        case np.vectorize():
            return build(value.pyfunc, otypes=value.otypes)
    return None


def constructor_call(write: Write, thing: Any) -> str:
    """The constructor call for an object, which must store each argument under its own name."""
    cls, options = type(thing), {}
    parameters = inspect.signature(cls.__init__).parameters.values()
    named = [p for p in list(parameters)[1:] if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    for parameter in named:
        if not hasattr(thing, parameter.name):
            raise _unrepeatable(cls, parameter.name)
        if not _same(value := getattr(thing, parameter.name), parameter.default):
            options[parameter.name] = value
    if not cls.__module__.startswith(("sklearn.", "flockstep.")):
        again = cls(**options)
        for name, value in options.items():
            if write(getattr(again, name)) != write(value):
                raise _unrepeatable(cls, name)
    text = call(write, cls, **options)
    if output := getattr(thing, "_sklearn_output_config", {}).get("transform"):
        return f"{text}.set_output(transform={write(output)})"
    return text


def _same(value: Any, default: Any) -> bool:
    is_simple = type(value) is type(default) and isinstance(value, int | float | str | tuple)
    return value is default or (is_simple and repr(value) == repr(default))


def _too_large(what: str) -> FlockstepError:
    return FlockstepError(
        f"The feature uses {what} from the notebook. A transformer should work on the rows "
        "that it is given, and learn what it needs from them in `fit`."
    )


def _unrepeatable(cls: type, argument: str) -> FlockstepError:
    return FlockstepError(
        f"The {cls.__name__} can't be written out, since it doesn't keep its argument "
        f"`{argument}` as given. Store it as `self.{argument}`, or submit the feature as text."
    )
