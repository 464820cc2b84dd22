"""Fit features and a model on all the rows of a problem."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from flockstep.checks.confined import clean
from flockstep.checks.freezing import Frozen, freeze_feature, run_frozen
from flockstep.checks.output import differences, tolerances
from flockstep.checks.runners import Runner
from flockstep.errors import FeatureError, InputError
from flockstep.model.design import Column, Design, build_design
from flockstep.model.quick import FoldModel, Reference
from flockstep.model.strong import Progress, Tuned
from flockstep.model.values import FeatureValues
from flockstep.release.encoding import Floats, encode, learn_outputs
from flockstep.release.manifest import Output, Part
from flockstep.release.unknowns import computed, feature_block
from flockstep.releasing.probing import find_dependences
from flockstep.tables.problem import Problem


@dataclass(frozen=True)
class Accepted:
    """A feature to release. Without a `source`, it is an unchanged column."""

    id: int
    name: str
    source: str
    values: FeatureValues  # on the development rows, as it was judged


@dataclass(frozen=True)
class FittedFeature:
    feature: Accepted
    part: Part
    frozen: Frozen | None  # None for an unchanged column
    training: Floats  # what the model learns from, encoded
    shown: list[str]  # its outputs as the project's vocabulary knows them
    runner: Runner

    def encoded(self, table: pd.DataFrame) -> Floats:
        """Encode other rows, with unknown values marked. Raises `FeatureError`."""
        values = rows = table[self.part.inputs]
        if frozen := self.frozen:
            values = computed(
                self.part,
                rows,
                partial(run_frozen, frozen.state, frozen.source, runner=self.runner),
            )
        return feature_block(self.part, rows, _in_order(values, self.part.outputs))


@dataclass(frozen=True)
class Model:
    features: Sequence[FittedFeature]
    reference: Reference | Tuned  # the cross-validation of the quick or strong model
    final: FoldModel
    problem: Problem  # the rows that the features and `final` were fitted on
    not_refitted: Sequence[str] = ()  # features that were fitted on development rows only


def embeddings_read(sources: Mapping[str, Sequence[str]], pictures: Sequence[str]) -> list[str]:
    """The picture columns that need embedding. `sources` maps feature code to its inputs.

    A feature may also read a picture only to see whether there is one, which needs no model.
    """
    read = {name for source, inputs in sources.items() if "embedding" in source for name in inputs}
    return [name for name in pictures if name in read]


def fit_feature(
    feature: Accepted, table: pd.DataFrame, problem: Problem, runner: Runner
) -> FittedFeature:
    """`table` holds the readable columns of the rows of `problem`."""
    stored = feature.values
    shown = [str(name) for name in stored.frames[0].columns]
    if not feature.source:
        outputs = learn_outputs(values := table[shown])
        part = Part(feature.name, shown, outputs, dependences=[])
        return FittedFeature(feature, part, None, encode(values, outputs), shown, runner)
    try:
        frozen = freeze_feature(feature.source, table=table, y=problem.y, runner=runner)
        values = fitted = run_frozen(
            frozen.state, frozen.source, table[frozen.inputs], runner=runner
        )
        looks_back = problem.ordered and _looks_back(frozen, table[frozen.inputs], values, runner)
    except FeatureError as error:
        raise InputError(
            f"“{feature.name}” can't be released. {error.message} "
            "Fix it or retire it, and try again."
        ) from None
    if frozen.reads_labels:
        # The model must not learn from values that have seen their own rows' labels.
        cross_fitted = stored.out_of_fold(problem)
        names = [clean(name, 200) for name in values.columns]
        values = cross_fitted.reindex(columns=names).set_axis(values.columns, axis=1)
    outputs = learn_outputs(values)

    def encoded(rows: pd.DataFrame) -> Floats:
        return encode(
            _in_order(run_frozen(frozen.state, frozen.source, rows, runner=runner), outputs),
            outputs,
        )

    dependences = []
    if not looks_back:  # with lags, a missing value would affect other rows too
        dependences = find_dependences(table[frozen.inputs], encode(fitted, outputs), encoded)
    part = Part(feature.name, frozen.inputs, outputs, feature.id, looks_back, dependences)
    return FittedFeature(feature, part, frozen, encode(values, outputs), shown, runner)


def fit_model(
    features: Sequence[FittedFeature],
    reference: Reference | Tuned,
    problem: Problem,
    progress: Progress,
) -> Model:
    design = design_from(len(problem.y), features, [f.training for f in features])
    if isinstance(reference, Tuned):
        return Model(features, reference, reference.refit(problem, design, progress), problem)
    return Model(features, reference, reference.refit(problem, design), problem)


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that takes up this part of the whole."""
    return lambda share: progress(start + share * (end - start))


def design_from(rows: int, features: Sequence[FittedFeature], blocks: Sequence[Floats]) -> Design:
    return build_design(rows, [columns_of(*pair) for pair in zip(features, blocks, strict=True)])


def columns_of(fitted: FittedFeature, block: Floats) -> list[Column]:
    pairs = zip(block.T, fitted.part.outputs, strict=True)
    return [Column((values,), output.categories is not None) for values, output in pairs]


def _in_order(values: pd.DataFrame, outputs: Sequence[Output]) -> pd.DataFrame:
    return values.reindex(columns=[output.name for output in outputs])


def _looks_back(frozen: Frozen, inputs: pd.DataFrame, values: pd.DataFrame, runner: Runner) -> bool:
    """Whether the feature reads other rows: do its values change when half are removed?"""
    some = np.flatnonzero(np.random.default_rng(0).random(len(inputs)) < 0.5)
    apart = run_frozen(frozen.state, frozen.source, inputs.iloc[some], runner=runner)
    together = values.iloc[some].reset_index(drop=True)
    apart = apart.reindex(columns=values.columns)
    return bool(differences(together, apart, tolerances(values)).any())
