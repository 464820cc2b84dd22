"""Read votes out of a table of text, as people and labelling tools save them."""

import unicodedata
from dataclasses import dataclass

import pandas as pd

from flockstep.errors import InputError
from flockstep.tables.reading import find_column

_HEADERS = {  # ours, and those of Crowd-Kit, MTurk and Label Studio
    "item": ("item", "task", "hitid"),
    "worker": ("worker", "workerid", "annotator"),
    "vote": ("vote", "label"),
}


@dataclass(frozen=True)
class VoteTable:
    items: pd.Series
    people: pd.Series
    answers: pd.Series
    all_items: list[str]  # in the table's order, with those whose votes are all blank
    notes: list[str]


def read_votes(table: pd.DataFrame, item: str = "", worker: str = "", vote: str = "") -> VoteTable:
    """A blank vote is no vote. Of a worker's votes on an item, the last in the table counts."""
    columns = {
        role: find_column(name, table.columns) if name else _column(table, role)
        for role, name in zip(_HEADERS, (item, worker, vote), strict=True)
    }
    if len(set(columns.values())) < len(columns):
        raise InputError("--item, --worker and --vote must be three different columns.")
    votes = pd.DataFrame({role: _tidied(table[name]) for role, name in columns.items()})
    all_items = votes["item"][votes["item"] != ""].unique().tolist()
    votes = votes[votes["vote"] != ""]
    if votes.empty:
        raise InputError("The file holds no votes.")
    for role in ("item", "worker"):
        if (blank := (votes[role] == "").to_numpy()).any():
            row = votes.index[blank][0] + 1
            raise InputError(f"Row {row:,} below the header has a vote but no {role}.")

    notes = []
    if blanks := len(table) - len(votes):
        notes.append(f"Rows without a vote were left out: {blanks:,}.")
    votes = votes.assign(vote=_one_spelling(votes["vote"]))
    distinct = votes.drop_duplicates(keep="last")
    if repeats := len(votes) - len(distinct):
        notes.append(f"Repeats of a worker's vote on an item were counted once: {repeats:,}.")
    if (changed := distinct.duplicated(["item", "worker"], keep="last")).any():
        notes.append(f"Votes that the same worker changed further down: {changed.sum():,}.")
        distinct = distinct[~changed]
    for role in ("item", "worker"):
        names = pd.Series(distinct[role].unique())
        if len(twins := names[names.str.lower().duplicated()]):
            notes.append(
                f"The {role} “{twins.iloc[0]}” differs from another only in case; both count."
            )
    items, people, answers = (distinct[role] for role in _HEADERS)
    return VoteTable(items, people, answers, all_items, notes)


def _column(table: pd.DataFrame, role: str) -> str:
    by_name = {str(name).strip().casefold(): str(name) for name in table.columns}
    for header in _HEADERS[role]:
        if header in by_name:
            return by_name[header]
    raise InputError(
        f"There is no “{role}” column. The file needs item, worker and vote (or task, worker "
        f"and label), and has: {', '.join(map(str, table.columns[:20]))}. Name it with --{role}."
    )


def _tidied(cells: pd.Series) -> pd.Series:
    """Text that looks the same is the same, whatever its spaces and however accents are encoded."""
    codes, distinct = cells.factorize()
    tidy = [unicodedata.normalize("NFC", " ".join(str(text).split())) for text in distinct]
    return pd.Series(pd.array(tidy, dtype="str").take(codes))


def _one_spelling(answers: pd.Series) -> pd.Series:
    """Make one answer of "Yes" and "yes", or of 1 and 1.0, written the commoner way."""
    spelling: dict[str, str] = {}
    commonest = {
        answer: spelling.setdefault(_plain(answer), answer)
        for answer in answers.value_counts().index
    }
    return answers if len(spelling) == len(commonest) else answers.map(commonest)


def _plain(answer: str) -> str:
    return unicodedata.normalize("NFKC", answer).casefold().removesuffix(".0").removesuffix(".")
