"""The packages that features can import: any that is installed beside Flockstep."""

import ast
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import packages_distributions, version

# The kit, and what every release pins anyway.
ALWAYS_THERE = {"ballet", "flockstep", "numpy", "pandas", "pyarrow", "scipy", "sklearn"}


def imported_versions(sources: Iterable[str]) -> dict[str, str]:
    """The installed version of each package that these files import, except `ALWAYS_THERE`.

    The keys are the names that pip knows: `import dateutil` gives "python-dateutil".
    """
    imported = {name for source in sources for name in _imports(source)}
    further = imported - ALWAYS_THERE - sys.stdlib_module_names
    providers = packages_distributions() if further else {}  # it reads every package's file list
    packages = {package for name in further for package in providers.get(name, [])}
    return {package: _public_version(package) for package in sorted(packages - {"flockstep"})}


@cache
def importable_versions() -> dict[str, str]:
    """The version of each installed package, by the name that `import` takes."""
    providers = packages_distributions()
    return {
        name: _public_version(providers[name][0])
        for name in sorted(providers, key=str.lower)
        if name.isidentifier() and not name.startswith(("_", "flockstep")) and "__" not in name
    }


def _imports(source: str) -> set[str]:
    names: list[str] = []
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(aliases):
                names += [alias.name for alias in aliases]
            case ast.ImportFrom(str(module), level=0):
                names.append(module)
            case ast.Call(
                ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module"),
                [ast.Constant(str(module)), *_],
            ):
                names.append(module)
    return {name.partition(".")[0] for name in names}


def _public_version(package: str) -> str:
    """The version without a local suffix such as "+cpu", which pip would not find."""
    return version(package).partition("+")[0]
