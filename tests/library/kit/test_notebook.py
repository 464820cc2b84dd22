"""A real Jupyter kernel, with the kit from the server's wheel, against a real server."""

import socket
import subprocess
import sys
from urllib.request import urlretrieve

import nbformat
import pytest
from nbclient import NotebookClient

from flockstep import Client, FlockstepError
from flockstep.kit import WHEEL_NAME
from tests.support.tables import feature_source

CELLS = {
    "connect": """
import sys; sys.path.insert(0, {kit!r})
import numpy as np
import flockstep
from flockstep import Client, Feature
from flockstep.eng import BaseTransformer
project = Client({url!r}, {token!r})
rows = project.rows()
flockstep.__file__, len(rows), project.target
""",
    "an early draft": "def area(table):\n    return table['width']",
    "a failed cell": "UNIT = 1 / 0",
    "define": """
%config Application.verbose_crash=False
UNIT = rows["width"].count() // len(rows)

def area(table):
    return table["width"] * table["depth"] * UNIT  # square metres

class Centred(BaseTransformer):
    def fit(self, X, y=None):
        self.mean_ = np.mean(X)
        return self

    def transform(self, X):
        return X - self.mean_

input = ["width", "depth"]
feature = Feature(input, [area, Centred(), lambda s: s.round(2)], name="Area <b>")
input = "colour"
""",
    "try": "project.try_feature(feature)",
    "submit": "verdict = project.submit(feature)\nverdict",
    "source": "print(verdict.source)",
    "invalid": "project.submit(Feature('age', lambda s: print(len(s)) or s - s.mean()))",
    "leak": """
by_colour = rows.groupby("colour")["price"]
means = by_colour.mean().to_dict()
project.submit(Feature("colour", lambda s: s.map(means)))
""",
    "list": "project.features().query('author == \\\"ann\\\"')['status'].sort_index().tolist()",
    "imports": "sorted({{'torch', 'flockstep_platform'}} & set(sys.modules))",
}


def test_a_feature_goes_from_a_cell_to_a_verdict(site, tmp_path):
    url, token = site.url, site.tokens["ann"]
    wheel, _ = urlretrieve(f"{url}/kit/{WHEEL_NAME}", tmp_path / WHEEL_NAME)
    install = ["install", "--no-index", "--no-deps", "--target", tmp_path / "kit", wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    details = {"kit": str(tmp_path / "kit"), "url": f"{url}/p/houses/", "token": token}
    cells = [nbformat.v4.new_code_cell(code.format(**details)) for code in CELLS.values()]
    notebook = nbformat.v4.new_notebook(cells=cells)
    NotebookClient(notebook, allow_errors=True, timeout=180).execute(cwd=tmp_path)
    out = {
        name: cell.outputs[-1]
        for name, cell in zip(CELLS, notebook.cells, strict=True)
        if cell.outputs
    }

    def text(name):
        assert out[name].output_type != "error", out[name].evalue
        return out[name].get("text") or out[name].data["text/plain"]

    assert str(tmp_path / "kit") in text("connect")
    assert text("connect").split()[-2:] == ["800,", "'price')"]
    assert text("try").startswith("Area <b>: would be accepted")
    assert "<table" in out["try"].data["text/html"]
    assert text("submit").startswith("Area <b>: accepted")
    assert "Area &lt;b&gt;" in out["submit"].data["text/html"]
    assert "UNIT = 1\n" in text("source")
    assert '* table["depth"] * UNIT  # square metres' in text("source")
    assert "class Centred(BaseTransformer):" in text("source")
    assert token not in text("source")
    assert "other rows in the batch" in text("invalid")
    assert "| 800" in text("invalid")
    assert "`means`, which was computed from the target" in out["leak"].evalue
    assert text("list") == "['accepted', 'invalid']"
    assert text("imports") == "[]"


def test_files_and_text_can_be_tried_from_a_script(site, tmp_path):
    project = Client(site.url, site.tokens["ann"])  # the only project needs no address of its own
    (path := tmp_path / "mine.py").write_text(feature_source("noise", name="Noise"))
    assert project.try_feature(path).status == "declined"
    assert project.try_feature(feature_source("nois")).next_step == "Did you mean “noise”?"
    assert project.columns().loc["price", "use"] == "target"


def test_a_wrong_address_or_token_gets_a_clear_message(site):
    url, token = site.url, site.tokens["ann"]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address, key, said in [
            ("houses", token, "not a project's address"),
            (f"{url}/p/houses/data/?q=1", "fs_wrong", "doesn't accept this token"),
            (f"{url}/p/cars", token, "no such project"),
            (f"http://127.0.0.1:{deaf.getsockname()[1]}", token, "can't be reached"),
        ]:
            with pytest.raises(FlockstepError, match=said):
                Client(address, key).rows()
    with pytest.raises(FlockstepError, match="source"):
        Client(url, token).submit("")
