"""Simulate another date, another time zone or another Python process, within this process.

Python picks a new seed for `hash()` each time that it starts, which also reorders sets. A running
process can't change that seed, so the checks load the file with our own `hash`, `set` and
`frozenset`. They behave like the real ones until `OTHER_HASHES` or `OTHER_SET_ORDER` is switched
on.
"""

import ast
import ctypes
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from numbers import Number
from typing import Any

import numpy as np

from flockstep.feature import Feature
from flockstep.loading import load_feature

SET_HELPER, CLOCK_HELPER = "__own_set__", "__own_clock__"
SET_OPERATORS = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.Sub)
SET_METHODS = {"copy", "difference", "intersection", "symmetric_difference", "union"}

OTHER_HASHES = ContextVar("other hashes", default=False)
OTHER_SET_ORDER = ContextVar("other set order", default=False)


def load_imitated(source: str) -> Feature:
    """Load a feature with the simulated `hash`, sets and clock."""
    names: dict[str, object] = {"hash": _hash, "set": _Set, "frozenset": _FrozenSet}
    names |= {SET_HELPER: _own_set, CLOCK_HELPER: _own_clock}
    return load_feature(source, rewriter=_Rewriter(), names=names)


@contextmanager
def switched_on(switch: ContextVar[bool]) -> Iterator[None]:
    token = switch.set(True)
    try:
        yield
    finally:
        switch.reset(token)


@contextmanager
def at_time(moment: datetime) -> Iterator[None]:
    """Set the clock for this thread only. Others, such as a notebook's, keep the real time."""
    import time_machine  # slow to import, and only the process that runs features needs it

    thread, started = threading.get_ident(), time.perf_counter_ns()
    here, there = time.time_ns(), round(moment.timestamp() * 1e9)

    def time_ns() -> int:
        start = there if threading.get_ident() == thread else here
        return start + time.perf_counter_ns() - started

    # Travel to the present, then replace the traveller's clock with one that depends on the thread.
    with time_machine.travel(here / 1e9) as traveller:
        traveller.time_ns = time_ns  # type: ignore[method-assign]
        yield


@contextmanager
def in_zone(hours_east: float) -> Iterator[None]:
    """This changes the local time zone of every thread."""
    own = os.environ.get("TZ")
    hours, minutes = divmod(round(abs(hours_east) * 60), 60)
    _set_zone(f"AWY{'-' if hours_east > 0 else '+'}{hours}:{minutes:02}")  # TZ counts westwards
    try:
        yield
    finally:
        _set_zone(own)


def _set_zone(zone: str | None) -> None:
    if zone is None:
        del os.environ["TZ"]
    else:
        os.environ["TZ"] = zone
    if sys.platform == "win32":
        ctypes.cdll.ucrtbase._tzset()
    else:
        time.tzset()


def _hashes_alike_everywhere(value: object) -> bool:
    """Whether the hash is the same in every process: so for numbers, but not text or NaN."""
    if isinstance(value, tuple | frozenset):
        return all(map(_hashes_alike_everywhere, value))
    return isinstance(value, Number | np.bool_) and bool(value == value)


def _hash(value: object) -> int:
    if not OTHER_HASHES.get() or _hashes_alike_everywhere(value):
        return hash(value)
    # Inside a class's `__hash__`, the real hash is harmless: it is used only for dictionary
    # lookups.
    return hash(value if sys._getframe(1).f_code.co_name == "__hash__" else ("elsewhere", value))


def _in_order(members: Iterator[Any]) -> Iterator[Any]:
    if not OTHER_SET_ORDER.get():
        return members
    listed = tuple(members)
    return iter(listed) if _hashes_alike_everywhere(listed) else reversed(listed)


class _Set(set[Any]):
    def __iter__(self) -> Iterator[Any]:
        return _in_order(super().__iter__())

    def pop(self) -> Any:
        if not (self and OTHER_SET_ORDER.get()):
            return super().pop()
        self.remove(first := next(iter(self)))
        return first


class _FrozenSet(frozenset[Any]):
    def __iter__(self) -> Iterator[Any]:
        return _in_order(super().__iter__())


def _own_set(value: Any) -> Any:
    if type(value) is frozenset:
        return _FrozenSet(value)
    return _Set(value) if type(value) is set else value


def _own_clock(value: Any) -> Any:
    """For `np.datetime64("today")`, NumPy asks the system, which `at_time` doesn't reach."""
    if type(value) is not np.datetime64:
        return value
    return np.datetime64(int(time.time()), "s").astype(value.dtype)


class _Rewriter(ast.NodeTransformer):
    """Wrap every expression that may create a set or read NumPy's clock in a helper above."""

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.pattern):
            return node
        match node := self.generic_visit(node):
            case ast.Call(ast.Attribute(value, "__hash__"), []) if ast.unparse(value) != "super()":
                return ast.copy_location(ast.Call(ast.Name("hash", ast.Load()), [value], []), node)
            case ast.Call(args=[ast.Constant("now" | "today"), *_]):
                return _through(CLOCK_HELPER, node)
            case ast.Call(ast.Attribute(attr=method)) if method in SET_METHODS:
                return _through(SET_HELPER, node)
            case ast.BinOp(op=operator) if isinstance(operator, SET_OPERATORS):
                return _through(SET_HELPER, node)
            case ast.Set() | ast.SetComp():
                return _through(SET_HELPER, node)
        return node


def _through(helper: str, node: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(helper, ast.Load()), [node], []), node)
