"""The reference pages, and `flockstep --help`, name all that the program offers and no more."""

import re
from argparse import SUPPRESS
from pathlib import Path

from django.core.management import get_commands, load_command_class
from drf_spectacular.generators import SchemaGenerator

from flockstep_explain.releases import predict_command
from flockstep_platform.cli import USAGE

DOCS = Path(__file__).parents[2] / "docs"


def options_in(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


def test_every_command_is_listed_with_its_options():
    parsers = {
        name: load_command_class(app, name).create_parser("flockstep", name)
        for name, app in get_commands().items()
        if app.startswith("flockstep")
    } | {"predict": predict_command.parser()}
    opening, *sections = (DOCS / "commands.md").read_text("utf-8").split("### `")
    listed = {re.match(r"\w+", text)[0]: options_in(text) for text in sections}
    shared = options_in(opening) - {"--exclude"}

    assert set(listed) == set(parsers) == set(re.findall(r"^  (\w+)  ", USAGE, re.MULTILINE))
    for name, parser in parsers.items():
        shown = (action.option_strings for action in parser._actions if action.help != SUPPRESS)
        assert listed[name] == options_in(str(list(shown))) - shared, name


def test_every_request_is_listed():
    listed = set()
    for section in (DOCS / "api.md").read_text("utf-8").split("\nUnder `")[1:]:
        base = section.partition("`")[0]
        rows = re.findall(r"^\| `([A-Z]+) (\S*)`", section, re.MULTILINE)
        listed |= {(method.lower(), base + path) for method, path in rows}
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    assert listed == {(method, path) for path, methods in paths.items() for method in methods}
