"""Starters: example feature files for the editor, written with the project's own columns."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flockstep.tables.schema import Kind, Task, Use
from flockstep_platform.models import Column, RelatedTable


@dataclass(frozen=True)
class Starter:
    title: str
    source: str


def starters(columns: Sequence[Column], focus: Column | None = None) -> list[Starter]:
    """One starter per idea, each on the columns most related to the target, or else on `focus`."""
    usable = [c for c in columns if c.is_readable and (c.use != Use.ID or c == focus)]
    usable.sort(key=lambda column: (column != focus, -column.profile["strength"]))
    found = list(_for_columns(usable))
    if focus is not None:
        found.sort(key=lambda starter: _text(focus.name) not in starter.source)
    return found


def question_starter(question: str, text_column: Column) -> Starter:
    """A starter that approximates a crowd question by counting its keywords in a text column."""
    words = [word for word in question.lower().rstrip("?").split() if len(word) > 4] or ["word"]
    return _words(text_column.name, words, f"{question} (by keywords)")


def event_starters(table: RelatedTable) -> list[Starter]:
    """Starters for a related table: looked-up values or aggregates, depending on its kind."""
    is_lookup, is_dated = table.link.get("lookup"), table.link["cutoff"]
    kind, variable = ("Lookup", "table") if is_lookup else ("Events", "events")

    def starter(title: str, input_: str, name: str, code: str = "") -> Starter:
        remark = "  # a row sees those before its cutoff" if is_dated else ""
        opening = f"{variable} = {kind}({_text(table.name)}){remark}\n"
        source = _file("", opening + code, input_, "compute" if code else "None", name)
        imported = ", ".join(sorted([kind, "Feature"]))
        return Starter(title, source.replace("import Feature", f"import {imported}", 1))

    def named(*kinds: Kind) -> list[str]:
        return [column["name"] for column in table.columns if column["kind"] in kinds]

    def of(title: str, method: str, columns: list[str]) -> list[Starter]:
        return [
            starter(f"{title} {c}", f"{variable}.{method}({_text(c)})", f"{title} {c} in {table}")
            for c in columns
        ]

    numbers, labels = named(Kind.NUMBER), named(Kind.CATEGORY)
    if is_lookup:
        return of(
            "Value of", "value", named(Kind.NUMBER, Kind.CATEGORY, Kind.BOOLEAN, Kind.DATE)[:5]
        )
    varied = [
        *of("Spread of", "spread", numbers[:1]),
        *of("Distinct values of", "distinct", labels[:1]),
        *of("Commonest", "commonest", labels[:1]),
    ]
    if not is_dated:
        count = starter(f"Count of {table}", "events.count()", f"Number of {table}")
        return [count, *of("Sum of", "sum", numbers[:2]), *varied]
    share = (
        "recent, ever = events.count(days=90), events.count()\n\n\n"
        "def compute(rows):\n    return rows[recent] / rows[ever].where(rows[ever] > 0)\n"
    )
    return [
        starter(f"Count of {table}", "events.count(days=90)", f"Number of {table} in 90 days"),
        *(
            starter(f"Sum of {name}", f"events.sum({_text(name)}, days=365)", f"{name} in a year")
            for name in numbers[:2]
        ),
        starter(
            f"Recency of {table}", "events.days_since_last()", f"Days since the last of {table}"
        ),
        starter(f"Trend in {table}", "[recent, ever]", f"Recent share of {table}", share),
        *varied,
    ]


def _for_columns(columns: list[Column]) -> Iterator[Starter]:
    def named(*kinds: Kind) -> list[str]:
        return [column.name for column in columns if column.kind in kinds]

    numbers, categories = named(Kind.NUMBER), named(Kind.CATEGORY)
    if len(numbers) >= 2:
        a, b = numbers[:2]
        body = f"rows[{_text(a)}] / rows[{_text(b)}].replace(0, np.nan)"
        yield _function("A ratio", [a, b], body, f"{a} per {b}", imports="import numpy as np\n")
    if categories:
        many_classes = columns[0].project.task == Task.MULTICLASS
        yield (_class_shares if many_classes else _target_mean)(categories[0])
    if numbers and categories:
        yield _against_group(numbers[0], categories[0])
    for name in named(Kind.TEXT)[:1]:
        yield _words(name, ["good", "great"], f"Praise in {name}")
    for name in named(Kind.DATE)[:1]:
        body = f"rows[{_text(name)}].dt.day_name()"
        yield _function("Part of a date", [name], body, f"Weekday of {name}")
    for column in [column for column in columns if column.profile["missing"]][:1]:
        body = f"rows[{_text(column.name)}].isna()"
        yield _function("Is it missing?", [column.name], body, f"{column.name} is missing")
    for name in named(Kind.NUMBER, Kind.CATEGORY, Kind.BOOLEAN, Kind.DATE)[:1]:
        yield Starter("A column as it is", _file("", "", _text(name), "None", name))


def _function(title: str, inputs: list[str], body: str, name: str, imports: str = "") -> Starter:
    code = f"def compute(rows):\n    return {body}\n"
    return Starter(title, _file(imports, code, _text(inputs), "compute", name))


def _words(column: str, words: list[str], name: str) -> Starter:
    code = (
        f"WORDS = {_text(words)}\n\n\n"
        "def mentions(texts):\n"
        '    lower = texts.fillna("").str.lower()\n'
        "    return lower.map(lambda text: sum(word in text for word in WORDS))\n"
    )
    return Starter("Words in a text", _file("", code, _text(column), "mentions", name))


def _target_mean(category: str) -> Starter:
    code = (
        "class TargetMean(BaseTransformer):\n"
        '    """Flockstep fits this inside each fold, so it can\'t leak its labels."""\n\n'
        "    def fit(self, values, y):\n"
        "        self.overall = y.mean()\n"
        '        seen = y.groupby(values).agg(["sum", "count"])\n'
        '        self.means = (seen["sum"] + 10 * self.overall) / (seen["count"] + 10)\n'
        "        return self\n\n"
        "    def transform(self, values):\n"
        "        return values.map(self.means).astype(float).fillna(self.overall)\n"
    )
    name = f"Usual target by {category}"
    return Starter(
        "Learn from the labels", _file(_BASE, code, _text(category), "TargetMean()", name)
    )


def _class_shares(category: str) -> Starter:
    """The mean of class codes would mean nothing, so each class gets a column."""
    imports = "from flockstep.eng.external import TargetEncoder\n"
    source = _file(imports, "", _text(category), "TargetEncoder()", f"Usual class by {category}")
    return Starter("Learn from the labels", source)


def _against_group(number: str, category: str) -> Starter:
    value, group = f"rows[{_text(number)}]", f"rows[{_text(category)}]"
    code = (
        "class AgainstGroup(BaseTransformer):\n"
        "    def fit(self, rows, y=None):\n"
        f"        self.medians = {value}.groupby({group}).median()\n"
        "        return self\n\n"
        "    def transform(self, rows):\n"
        f"        return {value} - {group}.map(self.medians).astype(float)\n"
    )
    name = f"{number} against its {category}"
    source = _file(_BASE, code, _text([number, category]), "AgainstGroup()", name)
    return Starter("Compare with its group", source)


_BASE = "from flockstep.eng import BaseTransformer\n"


def _file(imports: str, code: str, input_: str, transformer: str, name: str) -> str:
    lines = sorted([*imports.splitlines(), "from flockstep import Feature"], key=_import_order)
    feature = (
        "feature = Feature(\n"
        f"    input={input_},\n"
        f"    transformer={transformer},\n"
        f"    name={_text(name)},\n"
        '    description="",\n'
        ")\n"
    )
    return "\n\n".join(filter(None, ["\n".join(lines) + "\n", code, feature]))


def _import_order(line: str) -> tuple[bool, str]:
    return line.startswith("from"), line


def _text(value: str | list[str]) -> str:
    """A Python literal, whatever quotes or line breaks a column's name holds."""
    return json.dumps(value, ensure_ascii=False)
