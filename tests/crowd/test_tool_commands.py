"""`flockstep cluster` and `flockstep aggregate`."""

import csv
import io

import pytest
from django.core.management import call_command

from flockstep.errors import InputError
from tests.support.server import flockstep

VOTES = "item,worker,vote\n007,a,None\n007,b,None\n8,a,yes\n8,b,yes\n9,a,yes\n9,b,None\n"


@pytest.fixture
def run(tmp_path):
    def run(command, text, *options):
        (path := tmp_path / "input.csv").write_text(text, encoding="utf-8")
        call_command(
            command, str(path), *options, stdout=(out := io.StringIO()), stderr=io.StringIO()
        )
        return list(csv.reader(io.StringIO(out.getvalue())))

    return run


def test_aggregate_keeps_values_as_written_and_leaves_a_tie_empty(tmp_path):
    (tmp_path / "votes.csv").write_text(VOTES)
    done = flockstep(tmp_path / "home", "aggregate", tmp_path / "votes.csv")
    rows = [line.split(",") for line in done.stdout.splitlines()]
    assert rows[0] == ["item", "answer", "confidence"] and done.stderr == ""
    assert [row[:2] for row in rows[1:3]] == [["007", "None"], ["8", "yes"]]
    assert rows[3:] == [["9", "", "0.5"]]


@pytest.mark.parametrize(
    "text",
    [
        VOTES.replace("item,worker,vote", "Task,Worker,Label"),
        VOTES.replace(",", ";"),
        VOTES.replace("8,b,yes", "8\N{NO-BREAK SPACE}, b, Yes. "),
        VOTES + "9,a,yes\n9,c,\n",
    ],
    ids=["crowd-kit's names", "semicolons", "case and spaces", "a repeat and a blank"],
)
def test_votes_as_people_save_them_give_the_same_answers(run, text):
    assert run("aggregate", text) == run("aggregate", VOTES)


def test_an_item_without_votes_is_unknown(run):
    assert run("aggregate", VOTES + "10,a,\n")[-1] == ["10", "", ""]


@pytest.mark.parametrize(
    ("top", "table"),
    [
        ("Why they differ\n\n", "reason\nhas wings\non a flower\n"),
        ("Survey\nSpring 2024\n", "reason\nhas wings\nreason enough\n"),
        ("Who,What\n", "name,reason\nAl,has wings\nBo,on a flower\n"),
    ],
)
def test_cluster_finds_its_column_below_a_title(run, top, table):
    plain = run("cluster", table, "--text", "reason")
    assert len(plain) == 3
    assert run("cluster", top + table, "--text", "reason") == plain


def test_cluster_keeps_the_table_and_clusters_each_group_apart(run):
    rows = [
        ["id", "round", "reason"],
        ["01", "a", "has wings"],
        ["02", "b", "has wings"],
        ["03", "a", "two wings, clearly"],
        ["04", "b", "on a flower"],
        ["05", "b", "near a flower"],
        ["06", "a", ""],
    ]
    csv.writer(text := io.StringIO()).writerows(rows)
    printed = run("cluster", text.getvalue(), "--text", "Reason", "--by", "round")
    assert [row[:-1] for row in printed] == rows
    assert [row[-1] for row in printed] == ["cluster", "0", "-1", "0", "0", "0", "-1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("aggregate", "item,vote\n1,yes\n"), "no “worker” column"),
        (("aggregate", "item,worker,vote\n1,a,\n"), "no votes"),
        (("aggregate", VOTES + "10,,yes\n"), "Row 7 .* no worker"),
        (("cluster", "text,n\nwings,1\n", "--text", "txet"), "txet"),
        (("cluster", "text,cluster\nwings,1\n", "--text", "text"), "already has"),
    ],
)
def test_bad_input_gets_one_clear_message(run, arguments, message):
    with pytest.raises(InputError, match=message):
        run(*arguments)
