"""How a related table joins the main one. Pages import this, so it avoids pandas."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from flockstep.errors import InputError

MAX_NAME_LENGTH = 100


@dataclass(frozen=True)
class Link:
    """How a related table joins the main one. Only events have a cutoff and a time."""

    key: str  # in the main table
    cutoff: str
    event_key: str  # in the related table
    event_time: str
    whole_days: bool = False  # events have only dates, so those on the cutoff's day are excluded
    lookup: bool = False  # it has one row for each key

    @property
    def is_dated(self) -> bool:
        return bool(self.cutoff)


def table_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or ":" in name or not name.isprintable():
        raise InputError(
            f"A related table's name has 1 to {MAX_NAME_LENGTH} characters, and no colon."
        )
    return name


def complete_link(given: Mapping[str, Any], known: Link | None = None) -> Link:
    """The link that the options of `relate` describe. With no dates, it is a lookup.

    Missing options are taken from `known`, the link of the table being replaced. The related
    table's key defaults to the name of the main table's.
    """
    has_dates = bool(given.get("cutoff") or given.get("event_time"))
    undated, lookup = bool(given.get("undated")), bool(given.get("lookup"))
    if has_dates + undated + lookup > 1:
        raise InputError("Choose one: --undated, --lookup, or --cutoff with --event-time.")
    if known and not (has_dates or undated or lookup):
        has_dates, undated = known.is_dated, not known.is_dated and not known.lookup

    def part(name: str) -> str:
        return str(given.get(name) or getattr(known, name, ""))

    if not (key := part("key")):
        raise InputError("Name the column that joins the tables: --key.")
    event_key = part("event_key") or key
    if not has_dates:
        return Link(key, "", event_key, "", lookup=not undated)
    if not (part("cutoff") and part("event_time")):
        raise InputError("Events need two columns of dates: --cutoff and --event-time.")
    return Link(key, part("cutoff"), event_key, part("event_time"))
