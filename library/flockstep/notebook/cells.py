"""Find the text of the functions and classes that a notebook or script has defined."""

import ast
import inspect
import linecache
import symtable
import sys
import sysconfig
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from flockstep.errors import FlockstepError

Definition = ast.FunctionDef | ast.ClassDef | ast.Lambda


@dataclass(frozen=True)
class Code:
    node: Definition
    text: str
    scope: dict[str, Any]  # the values of its global and closure variables


def is_own(thing: Any) -> bool:
    """Whether a function or class is the contributor's, and so not installed on the server."""
    name = getattr(thing, "__module__", None) or "builtins"
    if name == "__main__" or name not in sys.modules:
        return True
    file = getattr(sys.modules[name], "__file__", None)
    if name.partition(".")[0] == "flockstep" or name in sys.builtin_module_names:
        return False
    if file is None:
        return True
    is_installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return not (is_installed or file.startswith(sysconfig.get_path("stdlib")))


def code_of_function(function: FunctionType) -> Code:
    cell = "".join(linecache.getlines(function.__code__.co_filename, function.__globals__))
    nodes = [node for node in _walk(cell) if _defines(node, function.__code__)]
    if not nodes:
        raise _lost(function)
    node = nodes[-1]  # of lambdas within lambdas, the innermost that fits
    return Code(node, _text(cell, node), _scope(function))


def code_of_class(cls: type) -> Code:
    """A class doesn't record its source location, so it is found through its methods."""
    members = (getattr(member, "__func__", member) for member in vars(cls).values())
    methods = [inspect.unwrap(member) for member in members if inspect.isfunction(member)]
    for method in methods:
        cell = "".join(linecache.getlines(method.__code__.co_filename, method.__globals__))
        for node in _classes(cell, cls.__name__):
            if node.lineno <= method.__code__.co_firstlineno <= (node.end_lineno or 0):
                scope = {name: value for other in methods for name, value in _scope(other).items()}
                return Code(node, _text(cell, node), scope | _scope(method))
    module = vars(sys.modules[cls.__module__])
    for cell in reversed([*history(), "".join(linecache.getlines(module.get("__file__", "")))]):
        for node in _classes(cell, cls.__name__):
            return Code(node, _text(cell, node), module)
    raise _lost(cls)


def outside_names(text: str) -> list[str]:
    """The global names that this code refers to."""

    def walk(table: symtable.SymbolTable) -> Iterator[str]:
        for symbol in table.get_symbols():
            if symbol.is_referenced() and symbol.is_global():
                yield symbol.get_name()
        for child in table.get_children():
            yield from walk(child)

    return list(dict.fromkeys(walk(symtable.symtable(text, "cell", "exec"))))


def derived_from(column: str) -> set[str]:
    """The notebook's variables that seem, from the cells' code, to derive from this column."""
    derived: set[str] = set()
    for statement in (node for cell in history() for node in _statements(cell)):
        if not isinstance(statement, ast.Assign):
            continue
        names = {target.id for target in statement.targets if isinstance(target, ast.Name)}
        nodes = list(ast.walk(statement.value))
        words = {node.value for node in nodes if isinstance(node, ast.Constant)}
        words |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        uses = {node.id for node in nodes if isinstance(node, ast.Name)}
        is_derived = (column in words or uses & derived) and "drop" not in words
        derived = derived | names if is_derived else derived - names
    return derived


def history() -> list[str]:
    """The cells run so far, oldest first. Outside IPython there are none."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return list(shell.history_manager.input_hist_parsed) if shell else []


def _statements(cell: str) -> list[ast.stmt]:
    try:
        return ast.parse(cell).body
    except SyntaxError:
        return []


def _walk(cell: str) -> Iterator[Definition]:
    for statement in _statements(cell):
        yield from (node for node in ast.walk(statement) if isinstance(node, Definition))


def _classes(cell: str, name: str) -> list[ast.ClassDef]:
    return [node for node in _walk(cell) if isinstance(node, ast.ClassDef) and node.name == name]


def _defines(node: Definition, code: CodeType) -> bool:
    if _first_line(node) != code.co_firstlineno:
        return False
    if not isinstance(node, ast.Lambda):
        return node.name == code.co_name
    # Lambdas may share a line: ours is the one whose body holds all of our instructions.
    body = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    spans = [
        ((line or 0, column or 0), (last_line or 0, last_column))
        for line, last_line, column, last_column in code.co_positions()
        if last_column
    ]
    inside = [start <= first and last <= end for first, last in spans]
    return code.co_name == "<lambda>" and any(inside) and all(inside[:-1])


def _first_line(node: Definition) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


def _text(cell: str, node: Definition) -> str:
    if isinstance(node, ast.Lambda):
        return ast.get_source_segment(cell, node) or ast.unparse(node)
    text = textwrap.dedent("\n".join(cell.split("\n")[_first_line(node) - 1 : node.end_lineno]))
    # Dedenting may change a multi-line string. If so, regenerate the code from its syntax tree.
    is_same = [ast.dump(statement) for statement in _statements(text)] == [ast.dump(node)]
    return text if is_same else ast.unparse(node)


def _scope(function: FunctionType) -> dict[str, Any]:
    scope = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            scope[name] = cell.cell_contents
    return scope


def _lost(thing: Any) -> FlockstepError:
    return FlockstepError(
        f"The source of `{thing.__name__}` can't be found. Define it in a notebook cell or a "
        "file, or submit the feature as text."
    )
