"""Matching a related table's keys with the main table's."""

import pandas as pd

from flockstep.related.links import Link
from flockstep.tables.wording import count, quote
from flockstep.zeros import spelled_as


def keyed_like(link: Link, rows: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """The events with their keys spelled as in `rows`: either may have lost its leading zeros."""
    return events.assign(**{link.event_key: spelled_as(rows[link.key], events[link.event_key])})


def repeated_keys(name: str, link: Link, table: pd.DataFrame) -> str:
    """Why this can't be a lookup table, or "" if it can. Exact duplicate rows are allowed."""
    keys = table[link.event_key]
    doubled = table[keys.notna() & keys.duplicated(keep=False)].drop_duplicates()
    clashing = doubled[link.event_key][doubled[link.event_key].duplicated()].unique()
    if not len(clashing):
        return ""
    return (
        f"The lookup table {quote(name)} may have one row for each {quote(link.event_key)}, but "
        f"has different rows for {count(len(clashing), 'key')}, such as {quote(clashing[0])}."
    )
