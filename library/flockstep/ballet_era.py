"""Run feature files that were written for Ballet, with the idioms of pandas 1 and NumPy 1.

The file's syntax tree is rewritten as it loads, keeping its line numbers. The libraries themselves
are not patched.
"""

import ast
from typing import Any

import pandas as pd

HELPERS = "__ballet_era__"  # the name under which the rewritten file sees this module
NUMPY_NAMES = {
    "NaN": "nan",
    "NAN": "nan",
    "Inf": "inf",
    "bool": "bool_",
    "float": "float64",
    "float_": "float64",
    "int": "int64",
    "object": "object_",
    "str": "str_",
}
METHODS = {"applymap": "map", "iteritems": "items"}
FILLS = {"ffill": "ffill", "pad": "ffill", "bfill": "bfill", "backfill": "bfill"}
INDEXERS = ("loc", "iloc", "at", "iat")


def imports_ballet(tree: ast.Module) -> bool:
    modules = [node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    modules += [
        a.name for node in ast.walk(tree) if isinstance(node, ast.Import) for a in node.names
    ]
    return any(module.partition(".")[0] == "ballet" for module in modules)


def modernise(tree: ast.Module) -> None:
    ast.fix_missing_locations(_Rewriter().visit(tree))


class _Rewriter(ast.NodeTransformer):
    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        is_numpy = isinstance(node.value, ast.Name) and node.value.id in ("np", "numpy")
        node.attr = (NUMPY_NAMES if is_numpy else METHODS).get(node.attr, node.attr)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        name = getattr(node.func, "attr", getattr(node.func, "id", ""))
        for keyword in list(node.keywords):
            given = keyword.value.value if isinstance(keyword.value, ast.Constant) else None
            if name == "OneHotEncoder" and keyword.arg == "sparse":
                keyword.arg = "sparse_output"
            elif name == "fillna" and keyword.arg == "method" and given in FILLS:
                node.keywords.remove(keyword)
                node.func.attr = FILLS[given]  # type: ignore[attr-defined]
        return _helper("narrowed", node) if name in ("fillna", "replace") else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Subscript(ctx=ast.Load(), slice=ast.Constant(int()) | ast.UnaryOp(ast.USub())):
                return _helper("item", node.value, node.slice)
            case ast.Subscript(ctx=ast.Store(), value=ast.Name()):
                node.value = _helper("Widening", node.value)
            case ast.Subscript(ctx=ast.Store(), value=ast.Attribute(ast.Name() as table, indexer)):
                if indexer in INDEXERS:
                    node.value = _helper("Widening", table, ast.Constant(indexer))
        return node


def _helper(name: str, *arguments: ast.expr) -> ast.expr:
    function = ast.Attribute(ast.Name(HELPERS, ast.Load()), name, ast.Load())
    call = ast.Call(function, list(arguments), [])
    for node in (function.value, function, call):
        ast.copy_location(node, arguments[0])
    return call


def narrowed(result: Any) -> Any:
    """In pandas 1, a column became numeric if `replace` or `fillna` left only numbers in it."""
    return result.infer_objects() if isinstance(result, pd.Series | pd.DataFrame) else result


def item(container: Any, key: Any) -> Any:
    """In pandas 1, `row[0]` was positional if the index held text."""
    if (
        type(container) is pd.Series
        and type(key) is int
        and container.index.inferred_type == "string"
    ):
        return container.iloc[key]
    return container[key]


class Widening:
    """In pandas 1, `table[key] = value` upcast a column that could not hold the value."""

    def __init__(self, table: Any, indexer: str = "") -> None:
        self.table = table
        self.indexer = indexer

    def __getitem__(self, key: Any) -> Any:  # for `table[key] += value`
        return self._target(self.table)[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        try:
            self._target(self.table)[key] = value
        except TypeError as error:
            is_pandas = isinstance(self.table, pd.Series | pd.DataFrame)
            if not is_pandas or "Invalid value" not in str(error):
                raise
            widened = self.table.astype(object)
            self._target(widened)[key] = value
            self.table._update_inplace(widened.infer_objects())

    def _target(self, table: Any) -> Any:
        return getattr(table, self.indexer) if self.indexer else table
