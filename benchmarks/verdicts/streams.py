"""The loss on fresh rows from following the verdicts, beside accepting all features or none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.verdicts.tables import fresh_loss
from flockstep.verdicts.accepted import Member
from flockstep.verdicts.budget import Budget
from tests.support.made_up import Table
from tests.support.verdicts import Trials, noise, noisy_copy, problem_of

HEADER = (
    "Streams",
    "Accepting none",
    "Accepting all",
    "Following, mean",
    "Following, median",
    "Real",
    "Useless",
)
FRESH_ROWS = 5000
REAL, USELESS = 8, 8


def following(tables: Sequence[Table], rows: int, each: int, seed: int) -> Iterator[list[str]]:
    """Losses are given as the excess over the better of all and none, stream by stream."""

    def row(name: str, results: list[list[float]]) -> list[str]:
        *losses, real, useless = np.mean(results, axis=0)
        losses.append(np.median([result[2] for result in results]))
        n_useless = USELESS * len(results)
        shares = [f"{real:.0%}", f"{round(useless * n_useless)} of {n_useless}"]
        return [name, str(len(results)), *(f"{loss:+.2%}" for loss in losses), *shares]

    everything = []
    for table in tables:
        size = min(rows, len(table.y) - FRESH_ROWS)
        rng = np.random.default_rng([seed, *table.name.encode()])
        everything += (results := [_stream(table, size, rng) for _ in range(each)])
        yield row(f"{table.name}, {size:,} rows", results)
    yield row("All", everything)


def _stream(table: Table, rows: int, rng: np.random.Generator) -> list[float]:
    """One author submits real columns and useless ones, one by one. Then the pool is tested."""
    drawn = rng.permutation(len(table.y))[: rows + FRESH_ROWS]
    names = rng.permutation(table.may_matter).tolist()
    real = names[: min(REAL, len(names) // 2)]
    baseline = names[len(real) :]
    columns = table.columns.iloc[drawn].reset_index(drop=True)
    table = replace(table, columns=columns, y=table.y[drawn], may_matter=tuple(baseline))
    trials = Trials(columns[:rows], problem_of(table.y[:rows], table.task), baseline)
    offered = {name: columns[name] for name in real}
    for number in range(USELESS):
        offered[f"useless {number}"] = (noise, noisy_copy)[number % 2](trials, table, rng)

    taken = submit_in_turn(trials, offered, rng)

    def loss(chosen: Sequence[str]) -> float:
        frames = [columns[baseline], *(pd.DataFrame(offered[name]) for name in chosen)]
        return fresh_loss(table, pd.concat(frames, axis=1), trials.problem, rows)

    losses = np.array([loss([]), loss(list(offered)), loss(taken)])
    n_real = len(set(taken) & set(real))
    return [*(losses / losses[:2].min() - 1), n_real / len(real), (len(taken) - n_real) / USELESS]


def submit_in_turn(
    trials: Trials, offered: Mapping[str, object], rng: np.random.Generator
) -> list[str]:
    """The names accepted when one author submits these in random order, with the second look."""
    budget, pool = Budget(), list[Member]()
    for name in rng.permutation(list(offered)).tolist():
        ruling = trials.batch([member := trials.member(offered[name], name)], budget=budget)
        budget, (verdict,) = ruling.budget, ruling.verdicts
        trials.accepted += [member] if verdict.status != "declined" else []  # as a reviewer would
        pool += [member] if verdict.pooled else []
    while found := _second_look(trials, pool):
        trials.accepted += found
        pool = [member for member in pool if member.name not in {m.name for m in found}]
    return [name for name in offered if name in {member.name for member in trials.accepted}]


def _second_look(trials: Trials, pool: Sequence[Member]) -> list[Member]:
    verdicts = trials.judge.reconsider(pool, trials.accepted).verdicts
    return [m for m, verdict in zip(pool, verdicts, strict=True) if verdict.status == "accepted"]
