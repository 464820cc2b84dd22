"""The kit's wheel holds `Local`, and says truly what that needs."""

import ast
import io
import re
import subprocess
import sys
import zipfile
from importlib.metadata import PathDistribution, packages_distributions

from flockstep.kit import DISTRIBUTION, build_wheel
from tests.support.tables import AREA, houses

# The kit's own copy is run, with no server's metadata to find.
ALONE = """
import importlib.metadata, sys
sys.path.insert(0, "kit")
real = importlib.metadata.distribution
importlib.metadata.distribution = lambda name: real("absent" if name == "flockstep" else name)

import flockstep
assert "kit" in flockstep.__file__ and "pandas" not in sys.modules
project = flockstep.Local("houses.csv", "price", baseline=["age"])
assert project.submit("area.py").status == "accepted"
project.release(quick=True).save("model")
assert "reason_1" in project.predict("houses.csv", reasons=1)
loaded = {name.partition(".")[0] for name in sys.modules}
assert not {n for n in loaded if n in ("django", "torch", "huey") or n.startswith("flockstep_")}
"""


def test_the_requirements_are_what_the_library_imports():
    wheel = zipfile.ZipFile(io.BytesIO(build_wheel()))
    modules = set()
    for file in filter(lambda name: name.endswith(".py"), wheel.namelist()):
        for node in ast.walk(ast.parse(wheel.read(file))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [alias.name for alias in node.names]
                modules |= {
                    n.partition(".")[0] for n in [getattr(node, "module", None) or names[0]]
                }
    by_module = packages_distributions()
    outside = modules - sys.stdlib_module_names - {"flockstep"}
    imported = {by_module[module][0].lower().replace("_", "-") for module in outside}

    kit = PathDistribution(zipfile.Path(wheel, f"{DISTRIBUTION}.dist-info/"))
    listed = {re.split(r"[^\w-]", line)[0]: line for line in kit.requires}
    assert set(listed) == imported | {"matplotlib"}  # which shap's plots need
    assert kit.metadata.get_all("Provides-Extra") == ["local"]
    assert re.fullmatch(r'numba[<>][^;]+; extra == "local"', listed["numba"])
    assert "extra" not in listed["pandas"]


def test_local_needs_neither_django_nor_torch(tmp_path):
    zipfile.ZipFile(io.BytesIO(build_wheel())).extractall(tmp_path / "kit")
    houses(150).to_csv(tmp_path / "houses.csv", index=False)
    (tmp_path / "area.py").write_text(AREA)
    done = subprocess.run([sys.executable, "-c", ALONE], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    [wheel] = (tmp_path / "model").glob("*.whl")
    assert wheel.read_bytes() == build_wheel()
