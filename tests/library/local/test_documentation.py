"""The examples run, and every public name describes its parameters. `Client` has its own test."""

import doctest
import inspect
import io
import linecache
import re
from pathlib import Path

import pandas as pd
import pytest

import flockstep
from flockstep.client.methods import ProjectMethods
from tests.features.data_versions.shop import shop
from tests.support.tables import houses

PUBLIC = {name: getattr(flockstep, name) for name in flockstep.__all__ if name != "Client"}
SHARED = [n for n, m in vars(ProjectMethods).items() if n[0] != "_" and inspect.isfunction(m)]
METHODS = [getattr(flockstep.Local, name) for name in SHARED]
ROOT = Path(__file__).parents[3]

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("thing", [*PUBLIC.values(), *METHODS], ids=lambda thing: thing.__name__)
def test_parameters_and_examples_are_there(thing):
    described, _, example = inspect.getdoc(thing).partition("Examples\n")
    named = " ".join(line.partition(" : ")[0] for line in described.split("\n") if " : " in line)
    taken = set() if thing is flockstep.FlockstepError else set(inspect.signature(thing).parameters)
    assert taken - {"self"} == set(re.findall(r"\w+", named)) and ">>>" in example


@pytest.mark.parametrize("name", PUBLIC)
def test_the_examples_run(name, tmp_path, monkeypatch):
    """Those of `Local` follow one another, in the order of the class."""
    monkeypatch.chdir(tmp_path)
    customers, orders = shop(100)
    names = PUBLIC | {"pd": pd, "houses": houses(), "customers": customers, "orders": orders}
    if name == "Local":
        names |= {"more_houses": houses(20, seed=1), "shop": flockstep.Local(customers, "returns")}
    text = "\n\n".join(map(inspect.getdoc, [PUBLIC[name], *(METHODS if name == "Local" else [])]))
    story = doctest.DocTestParser().get_doctest(text, names | {"__name__": "__main__"}, name, "", 0)
    report = io.StringIO()
    assert not doctest.DocTestRunner().run(story, out=report.write).failed, report.getvalue()


def test_the_readme_opens_with_an_example_that_runs(tmp_path, monkeypatch):
    code = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[1]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, code.splitlines(True), "<cell>"))
    exec(compile(code, "<cell>", "exec"), {"__name__": "__main__", "houses": houses(200)})
    assert flockstep.load_release("model").predict(houses(5)).shape == (5,)
