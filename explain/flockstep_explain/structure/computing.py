"""The job that computes a view, on development rows only. Names are added when it is read."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from flockstep.errors import InputError
from flockstep.measures.scoring import FITTING
from flockstep.model.design import Floats
from flockstep.stats.sampling import Rows, sample_rows
from flockstep.tables.schema import Task
from flockstep_explain.structure.methods.components import (
    known_means,
    principal_components,
    standard_of,
)
from flockstep_explain.structure.methods.correlation import (
    alike_together,
    associations,
    is_category,
)
from flockstep_explain.structure.methods.elimination import eliminate, on_rows
from flockstep_explain.structure.methods.mind_the_gap import UNKNOWN, mind_the_gap
from flockstep_explain.structure.methods.splits import split_shares, split_totals
from flockstep_explain.structure.models import Data, Result, View
from flockstep_explain.structure.questions import Question, pose, stored
from flockstep_explain.vocabulary.loading import Shown
from flockstep_features.stored.designs import columns_of, design_of
from flockstep_features.stored.fits import reference_of
from flockstep_features.stored.values import load_accepted
from flockstep_platform.jobs.run import Run
from flockstep_platform.projects.store import load_problem

MAX_ROWS = 20_000
MAX_ELIMINATION_ROWS = 50_000
MAX_GROUP_ROWS = 3000
MAX_POINTS = 1500
MAX_PARTS = 3  # of a feature's columns, in the matrix
MAX_CORRELATED = 200
MAX_DRAWN = 30
MAX_COMPONENTS = 6
KEPT_RESULTS = 60


def compute(run: Run, view: str, stamp: str, **options: Any) -> None:
    """`stamp` only tells jobs apart. The view is always computed from the current data."""
    work = _Work(run)
    question = pose(work.project, View(view), **options)
    if question.obstacle:
        raise InputError(question.obstacle)
    if (result := stored(question)) and result.stamp == question.stamp:
        return
    views: dict[View, Callable[[Question], Data]] = {
        View.CORRELATION: work.correlation,
        View.IMPORTANCE: work.importance,
        View.ELIMINATION: work.elimination,
        View.COMPONENTS: work.components,
        View.CLUSTERS: work.clusters,
        View.GROUPS: work.groups,
    }
    data = views[question.view](question)
    results = Result.objects.filter(project=work.project)
    with run.fenced():
        results.filter(key=question.key).delete()
        results.create(project=work.project, key=question.key, stamp=question.stamp, data=data)
        old = results.order_by("-pk").values_list("pk", flat=True)[KEPT_RESULTS:]
        results.filter(pk__in=list(old)).delete()


def _plain(numbers: Any, figures: int = 8) -> Any:
    """Nested lists for JSON, with None for NaN."""
    if np.ndim(numbers):
        return [_plain(item, figures) for item in numbers]
    return None if np.isnan(numbers) else float(f"{numbers:.{figures}g}")


class _Work:
    def __init__(self, run: Run) -> None:
        assert run.job.project is not None
        self.run, self.project, self.progress = run, run.job.project, run.progress
        self.project.revision, self.accepted = load_accepted(self.project)
        self.problem = load_problem(self.project)
        self.ids = [feature.pk for feature in self.accepted]
        self.rows = sample_rows(len(self.problem.y), MAX_ROWS)

    def correlation(self, question: Question) -> Data:
        """The target is the first variable."""
        self.progress(0.1, "Comparing every pair")
        shown = Shown(self.project, self.accepted)
        parts: list[tuple[int, str, pd.Series[Any]]] = []
        for i, term in enumerate(shown.vocabulary.terms):
            own = [shown.axis(i, self.rows)] if term.one_hot else shown.stored(i, self.rows)
            for notation, values in zip(term.notations, own[:MAX_PARTS], strict=False):
                parts.append((term.feature, notation.name if len(own) > 1 else "", values))
        target, ranks = self._target(self.rows), question.method == "spearman"
        if len(parts) > MAX_CORRELATED:
            pairs = [associations([target, values], ranks=ranks)[0, 1] for *_, values in parts]
            parts = [parts[i] for i in _strongest(np.array(pairs), MAX_CORRELATED)]
        matrix = associations([target, *(values for *_, values in parts)], ranks=ranks)
        drawn = 1 + _strongest(matrix[0, 1:], MAX_DRAWN)
        return {
            "rows": len(self.rows),
            "features": self.ids,
            "parts": [(pk, part, is_category(values)) for pk, part, values in parts],
            "matrix": _plain(matrix.round(3)),
            "drawn": [0, *drawn[alike_together(matrix[np.ix_(drawn, drawn)])].tolist()],
        }

    def importance(self, question: Question) -> Data:
        self.run.progress(0.1, FITTING)
        design = design_of(self.project, self.accepted)
        reference = reference_of(self.project, self.accepted, design)
        counts = [split_totals(reference.design, model, "split") for model in reference.models]
        return {
            "rows": len(self.problem.y),
            "features": self.ids,
            "shares": _plain(split_shares(reference.design, reference.models)),
            "splits": _plain(np.mean(counts, axis=0)),
        }

    def elimination(self, question: Question) -> Data:
        columns = [columns_of(self.project, feature) for feature in self.accepted]
        rows = sample_rows(len(self.problem.y), MAX_ELIMINATION_ROWS)
        problem, features = on_rows(self.problem, columns, rows)
        found = eliminate(problem, features, self.progress)
        return {
            "rows": len(problem.y),
            "features": [self.ids[i] for i in found.order],
            "steps": [asdict(step) for step in found.steps],
        }

    def components(self, question: Question) -> Data:
        _, points, data = self._standardised(question)
        found = principal_components(points)
        n_kept = min(MAX_COMPONENTS, np.count_nonzero(found.shares > 1e-9))
        scores = [pd.Series(points @ weights) for weights in found.weights[:n_kept]]
        return data | {
            "shares": _plain(found.shares),
            "weights": _plain(found.weights[:n_kept].round(4)),
            "loadings": _plain(found.loadings[:n_kept].round(3)),
            "with_target": _plain(associations([self._target(self.rows), *scores], ranks=True)[0]),
            "colours": _plain(self.problem.y[self.rows][sample_rows(len(points), MAX_POINTS)]),
        }

    def clusters(self, question: Question) -> Data:
        from flockstep_explain.structure.methods.clusters import k_means

        values, points, data = self._standardised(question)
        found = k_means(points, question.k, self.progress)
        means = [known_means(values[found.labels == c]) for c in range(len(found.centres))]
        return (data | self._by_cluster(self.rows, found.labels)) | {
            "centres": _plain(found.centres.round(3)),
            "profiles": _plain(np.array(means)),
            "silhouette": found.silhouette,
            "colours": found.labels[sample_rows(len(points), MAX_POINTS)].tolist(),
        }

    def groups(self, question: Question) -> Data:
        """A crowd may have answered few rows, so the rows with the most answers are used."""
        shuffled = np.random.default_rng(0).permutation(len(self.problem.y))
        known = np.zeros(len(shuffled), int)
        for variable in question.variables:
            known += ~np.isnan(variable.values(self.project, shuffled))
        fullest = np.argsort(-known, kind="stable")[: min(np.count_nonzero(known), MAX_GROUP_ROWS)]
        rows = np.sort(shuffled[fullest])
        answers = np.nan_to_num(self._values(question, rows), nan=UNKNOWN)
        found = mind_the_gap(answers, question.k, self.progress)
        data = {"rows": len(rows), "groups": [asdict(group) for group in found.groups]}
        return data | self._by_cluster(rows, found.labels)

    def _values(self, question: Question, rows: Rows) -> Floats:
        return np.column_stack([v.values(self.project, rows) for v in question.variables])

    def _standardised(self, question: Question) -> tuple[Floats, Floats, Data]:
        """The values, the standardised values, and a sample's projection on two components."""
        values = self._values(question, self.rows)
        standard = standard_of(values)
        points = standard.apply(values)
        plane = principal_components(points).weights[:2]
        data = {
            "rows": len(values),
            "means": standard.means.tolist(),
            "spreads": _plain(standard.spreads, 6),
            "map": _plain(plane @ points[sample_rows(len(points), MAX_POINTS)].T, 4),
        }
        return values, points, data

    def _target(self, rows: Rows) -> "pd.Series[Any]":
        y = pd.Series(self.problem.y[rows])
        return y.astype("str") if self.problem.task is Task.MULTICLASS else y

    def _by_cluster(self, rows: Rows, labels: Rows) -> Data:
        """Each cluster's size, and its mean target or the share of each class."""
        y, sizes = self.problem.y[rows], np.bincount(labels)
        outcomes = np.eye(self.problem.n_classes)[y] if self.problem.n_classes else y[:, None]
        targets = [outcomes[labels == c].mean(axis=0) for c in range(len(sizes))]
        return {"sizes": sizes.tolist(), "targets": _plain(np.array(targets))}


def _strongest(values: Floats, most: int) -> Rows:
    return np.sort(np.argsort(-np.nan_to_num(np.abs(values)), kind="stable")[:most])
