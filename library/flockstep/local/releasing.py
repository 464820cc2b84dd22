"""A local project's release, by the same steps as a server's."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime

import pandas as pd

from flockstep.checks.in_process import InProcess
from flockstep.embedding import embedding_name
from flockstep.errors import InputError
from flockstep.kit import WHEEL_NAME
from flockstep.local.data import Dataset
from flockstep.local.leaderboard import Board
from flockstep.local.ledger import Entry, Ledger
from flockstep.local.showing import vocabulary_of
from flockstep.release.manifest import Manifest
from flockstep.releasing.all_rows import on_all_rows
from flockstep.releasing.conclusions import (
    ALL,
    NOTHING_READABLE,
    check_rows,
    left_out,
    may_leak,
    readable_sentence,
)
from flockstep.releasing.describing import About, build_manifest, columns_read, describe_related
from flockstep.releasing.fitting import Accepted, Model, embeddings_read
from flockstep.releasing.making import (
    Material,
    assess,
    fit_features,
    fit_models,
    refit_warnings,
    with_summary,
)
from flockstep.releasing.packing import release_files, zipped
from flockstep.releasing.scoring import holdout_of
from flockstep.stats.metric_names import METRICS
from flockstep.stats.metrics import evaluate
from flockstep.tables.problem import HOLDOUT
from flockstep.tables.schema import Use

README = """\
Release {number}, which predicts {target}. {note}

{findings}

    pip install -r requirements.txt {wheel}

    import flockstep
    flockstep.load_release("THIS_FOLDER").predict(new_rows)  # a pandas DataFrame

LOADING A RELEASE RUNS ITS FEATURES' CODE, with your permissions. Fitted features may remember the
rows that they learned from.
"""


def make_release(
    ledger: Ledger, board: Board, number: int, note: str, *, quick: bool, rows: str, readable: bool
) -> tuple[bytes, list[str]]:
    """The release as a ZIP, and the warnings that go with it."""
    check_rows(rows)
    data, whole = ledger.data, board
    if black_boxes := [entry.name for entry in whole.accepted if readable and not entry.readable]:
        board = Board(data.problem, [entry for entry in whole.accepted if entry.readable])
        if not board.accepted:
            raise InputError(NOTHING_READABLE)
    accepted = board.accepted
    aggregates = data.related.among(name for entry in accepted for name in entry.inputs)
    table = data.frame[data.readable].assign(**{n: data.related.values(n) for n in aggregates})
    embedded = embeddings_read({entry.source: entry.inputs for entry in accepted}, data.pictures)
    vectors = {embedding_name(name): data.embedding_of(name) for name in embedded}
    material = Material(
        table.assign(**vectors), data.problem, holdout_of(data.problem, data.splits), InProcess()
    )
    starting, metric = (
        [entry for entry in accepted if entry.baseline],
        METRICS[data.problem.task][0],
    )

    features = fit_features(material, _as_accepted(accepted))
    model, baseline = fit_models(
        material,
        features,
        board.reference,
        _as_accepted(starting),
        lambda: Board(data.problem, starting).reference,
        quick=quick,
    )
    scores = model.reference.scores
    sealed = data.splits.loc[data.splits["part"] == HOLDOUT, "order"]
    opening = 1 + sum(row in sealed.index for row in ledger.openings)
    found = assess(
        material, model, baseline, metric, opening=opening, out_of_fold=scores, like_holdout=scores
    )
    if black_boxes:
        cost = evaluate(data.problem, board.reference.scores, less=whole.reference.scores)
        said = readable_sentence(black_boxes, cost[metric.key], metric)
        found = replace(found, summary=f"{found.summary} {said}")
    if rows == ALL:
        model = on_all_rows(material, model, found.opened)
    warnings = [
        *found.warnings,
        *(may_leak(entry.name, entry.leak_concern) for entry in accepted if entry.leak_concern),
        *left_out(len(ledger.listed("held"))),
    ]
    manifest, inputs = _manifest(data, table, accepted, model, number)
    manifest = with_summary(manifest, found, metric, model)
    readme = README.format(
        number=number,
        target=data.target,
        note=note,
        findings="\n".join([manifest.wording["summary"], *warnings]),
        wheel=WHEEL_NAME,
    )
    files = release_files(manifest, model, inputs) | {"README.txt": readme}
    if found.opened:
        ledger.openings.append(int(sealed.sort_values().index[-1]))
    return zipped(f"release-{number}", files, datetime.now()), [*warnings, *refit_warnings(model)]


def _as_accepted(entries: Sequence[Entry]) -> list[Accepted]:
    return [Accepted(entry.id, entry.name, entry.source, entry.values) for entry in entries]


def _manifest(
    data: Dataset, table: pd.DataFrame, accepted: Sequence[Entry], model: Model, number: int
) -> tuple[Manifest, pd.DataFrame]:
    """With the columns that it needs, in the rows that the model was fitted on."""
    read = columns_read(model, data.time_column)
    aggregates, related = data.related.among(sorted(read)), []
    for one in data.related.tables.values():
        if own := [name for name in aggregates if data.related.meaning(name)[1] is one]:
            read |= {one.link.key, one.link.cutoff}
            related.append(
                describe_related(
                    one.name,
                    asdict(one.link),
                    events=one.load(),
                    keys=data.frame[one.link.key],
                    aggregates=data.columns(own),
                    formats=one.formats,
                )
            )
    about = About(
        project="Local",
        number=number,
        target=data.frame[data.target],
        classes=data.classes,
        id_column=data.first(Use.ID),
        time_column=data.time_column,
        picture_columns=data.pictures,
        formats=data.formats,
    )
    columns = data.frame[[name for name in data.kinds if name in read]].join(table[aggregates])
    columns = columns.iloc[model.problem.rows].reset_index(drop=True)
    vocabulary = vocabulary_of(data, accepted)
    return build_manifest(about, model, columns, vocabulary, related=related), columns
