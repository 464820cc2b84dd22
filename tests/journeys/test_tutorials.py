"""The tutorials' and the README's commands and code run, and print what the pages say.

A Python block that starts with `# name.py` is saved, and any other is run. A `text` block quotes
lines that the block before it printed, with "…" for what is left out.
"""

import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest
from django.core.management import call_command

from flockstep_explain.releases import predict_command
from tests.support.tables import houses

ROOT = Path(__file__).parents[2]


@pytest.fixture
def follow(db, tmp_path, monkeypatch, capsys):
    """Do as a page says, in an empty folder. Gives what its last block printed."""
    monkeypatch.chdir(tmp_path)

    def follow(page):
        blocks = re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
        assert blocks
        printed = ""
        for language, block in blocks:
            if language == "text":
                for line in block.splitlines():
                    parts = [re.escape(part.strip()) for part in line.split("…")]
                    assert re.search(".*".join(parts), printed), f"{line}\n\n{printed}"
            else:
                {"python": save_or_run, "sh": run_commands}[language](block)
                printed = capsys.readouterr().out
        return printed

    return follow


def save_or_run(code):
    if named := re.match(r"# (\w+\.py)\n", code):
        Path(named[1]).write_text(code)
    else:
        exec(code, {})


def run_commands(block):
    for line in block.splitlines():
        program, *arguments = shlex.split(line, comments=True)
        {"python": runpy.run_path, "flockstep": run_flockstep}[program](*arguments)


def run_flockstep(command, *arguments):
    if command == "predict":  # it runs without Django
        predict_command.main(list(arguments))
    else:
        call_command(command, *arguments)


@pytest.mark.parametrize("role", ["researcher", "contributor", "lead"])
def test_a_tutorial_works_as_written(follow, role):
    assert follow((ROOT / f"docs/tutorial-{role}.md").read_text())


def test_the_readme_goes_from_a_table_to_predictions(follow):
    table = houses()
    table.iloc[:380].to_csv("houses.csv", index=False)
    new = table.iloc[380:]
    new.drop(columns="price").to_csv("new-houses.csv", index=False)
    section = (ROOT / "README.md").read_text().split("## With your own data")[1].split("\n## ")[0]
    predictions = follow(section).split("prediction\n")[-1].split()
    assert pd.Series(predictions, new.index).astype(float).corr(new["price"]) > 0.8


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
