"""Prepare a new version of a project's data, and switch to it in one transaction."""

from collections.abc import Collection
from copy import copy
from functools import cached_property
from typing import Any

import pandas as pd

from flockstep.appending import model_needs
from flockstep.errors import InputError
from flockstep.related.cutoffs import open_events
from flockstep.related.keys import keyed_like
from flockstep.related.reading import check_against
from flockstep.tables.problem import HOLDOUT
from flockstep.tables.schema import Kind
from flockstep.tables.wording import quote, shorten, spell
from flockstep_features.judging.computing import check_source, stored_output
from flockstep_features.models import Event, Feature, Status
from flockstep_features.related_tables.aggregates import Aggregates, opened
from flockstep_features.signals import positive_changing, table_changed
from flockstep_features.stored.changes import announce, set_status
from flockstep_platform.jobs.kinds import KINDS
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Column, Job, Project, RelatedTable, TableVersion
from flockstep_platform.projects import store

DATA_FIELDS = [
    "classes",
    "version",
    "table_file",
    "splits_file",
    "n_rows",
    "n_labelled",
    "n_holdout",
    "n_folds",
]


class Draft:
    """The next version of the data. Pages and jobs see only the old one until `publish` ends.

    The team can add or change columns and features meanwhile. So `publish` recomputes those too,
    and repeats until a check under the project's lock finds nothing new.
    """

    def __init__(self, run: Run, project: Project) -> None:
        self.run, self.old, self.project = run, project, copy(project)
        self.project.version += 1
        self.tables = list(project.related_tables.all())
        self._removed: RelatedTable | None = None
        self._columns: dict[object, Column] = {}
        self._earlier: list[TableVersion] = []
        self._added: dict[str, Column] = {}
        self._features: dict[object, dict[str, Any]] = {}

    def remove(self, table: RelatedTable) -> None:
        self.tables.remove(table)
        self._removed = table

    def publish(self, summary: str, notes: list[str]) -> None:
        """Recompute columns and features, then switch to the new version.

        Call this once `self.project` and `self.tables` point at the new files.
        """
        for table in self.tables:
            describe_events(self.project, table)
        if self.project.time_column:
            self._earlier = _follow_holdouts(self.old, self.project)
        aggregates = Aggregates(self.project, self.tables)
        while True:
            columns, features = self._present()
            for done, (key, column) in enumerate(columns.items()):
                self.run.progress(0.3 + 0.2 * done / len(columns), "Profiling the columns")
                if key not in self._columns:
                    self._columns[key] = self._renewed(column, aggregates)
            renewed = [self._columns[key] for key in columns]
            for done, (key, feature) in enumerate(features.items()):
                self.run.progress(0.5 + 0.5 * done / len(features), "Computing the features again")
                if key not in self._features:
                    self._features[key] = self._recomputed(feature, renewed, aggregates)
            with self.run.fenced():
                columns_now, features_now = self._present()
                if columns_now.keys() == columns.keys() and features_now.keys() == features.keys():
                    self._put_in_place(renewed, features_now, summary, notes)
                    break
        table_changed.send(Project, project=self.project)

    @cached_property
    def _only_events_changed(self) -> bool:
        new, old = self.project, self.old
        same_splits = store.load_splits(new).equals(store.load_splits(old))
        return new.table_file == old.table_file and same_splits

    def _present(self) -> tuple[dict[object, Column], dict[object, Feature]]:
        """The columns and the computed features, each under a key that changes with its values."""
        columns = [c for c in Column.objects.filter(project=self.old) if not self._loses(c)]
        files = {column.name: column.file for column in columns}
        features = Feature.objects.filter(project=self.old).exclude(values_files=[])
        return {(c.pk, c.file): c for c in columns}, {
            (f.pk, *map(files.get, f.inputs)): f for f in features
        }

    def _loses(self, column: Column) -> bool:
        return self._removed is not None and column.related_id == self._removed.pk

    def _renewed(self, column: Column, aggregates: Aggregates) -> Column:
        project, kind = self.project, Kind(column.kind)
        if column.related_id is not None:
            try:
                return aggregates.stage(column.name, replacing=column)
            except InputError as error:
                raise InputError(f"A feature reads {quote(column)}. {error}") from None
        if column.file:  # the crowd's answers stay with their rows, and new rows are unknown
            values = store.load_column(self.old, column).reindex(pd.RangeIndex(project.n_rows))
            return store.stage_column(project, values, kind=kind, name="", replacing=column)
        column.version = project.version
        if not self._only_events_changed:
            values = store.development_rows(project, [column])[column.name]
            column.profile = store.profile_of(project, values, kind)
        return column

    def _recomputed(
        self, feature: Feature, columns: Collection[Column], aggregates: Aggregates
    ) -> dict[str, Any]:
        """The fields to change. A feature that no longer passes its checks gets no values."""
        if self._removed and self._removed.aggregates.filter(name__in=feature.inputs).exists():
            return _missing_table(self._removed)
        if self._only_events_changed and not aggregates.among(feature.inputs):
            return {}
        checked = check_source(
            self.project, feature.source, aggregates, columns=columns, allowed=feature.inputs
        )
        if checked.values is not None:
            for name in set(checked.inputs).difference((c.name for c in columns), self._added):
                self._added[name] = aggregates.stage(name)  # an aggregate whose name has changed
            return stored_output(self.project, checked.values) | {"inputs": list(checked.inputs)}
        assert checked.failure is not None
        message = (
            f"It fails on version {self.project.version} of the data. {checked.failure.message}"
        )
        return _without_values(message, checked.failure.advice, checked.failure.line)

    def _put_in_place(
        self, columns: list[Column], features: dict[object, Feature], summary: str, notes: list[str]
    ) -> None:
        project, job = self.project, self.run.job
        if project.classes != self.old.classes:
            positive_changing.send(Project, project=self.old)
        project.save(update_fields=DATA_FIELDS)
        for table in self.tables:
            table.save()
        Column.objects.bulk_update(columns, ["file", "kind", "profile", "version"], batch_size=100)
        Column.objects.bulk_create(self._added.values(), ignore_conflicts=True)
        for key, feature in features.items():
            vars(feature).update(self._features[key])
            if feature.values_files:
                feature.save()
            else:
                _invalidate(feature)
        if self._removed:
            # These would be deleted with their columns, and so would their comments and log.
            for feature in project.features.filter(column__related=self._removed):
                vars(feature).update(_missing_table(self._removed), column_id=None)
                _invalidate(feature)
            self._removed.delete()
        TableVersion.objects.bulk_update(self._earlier, ["last_sealed", "holdout_passed"])
        project.record_version(summary, job.user, notes)
        action = f"made version {project.version} of the data"
        Event.objects.create(project=project, actor=job.user, action=action, reason=summary)
        self.run.done({"version": project.version})

        # Running jobs have been working on the old version, so restart them.
        for other in project.jobs.filter(status=Job.Status.RUNNING):
            running = Job.objects.filter(pk=other.pk, status=Job.Status.RUNNING)
            running.update(status=Job.Status.QUEUED)
            KINDS[other.kind].announce(other)
        announce(project, accepted_set_changed=True)


def _follow_holdouts(old: Project, new: Project) -> list[TableVersion]:
    """Mark each earlier version whose holdout rows have all become development rows."""
    before, now = store.load_splits(old), store.load_splits(new)["part"]
    sealed = before[before["part"] == HOLDOUT].sort_values("order").index
    versions = list(old.versions.filter(holdout_passed=False, n_holdout__gt=0))
    for version in versions:
        if version.last_sealed is None:
            version.last_sealed = int(sealed[sealed < version.n_rows][-1])
        version.holdout_passed = bool(now[version.last_sealed] != HOLDOUT)
    return versions


def _without_values(message: str, advice: str, line: int | None = None) -> dict[str, Any]:
    why = {"message": message, "next_step": advice, "line": line}
    return {"values_files": [], "profile": {}, **why}


def _missing_table(table: RelatedTable) -> dict[str, Any]:
    message = f"It reads the related table {quote(table)}."
    return _without_values(message, "That table was removed. Use other columns.")


def _invalidate(feature: Feature) -> None:
    if feature.status == Status.ACCEPTED:
        raise model_needs(feature.name, feature.message)
    feature.reviewed = False
    set_status(feature, Status.INVALID, reason=feature.message, action="found a fault in")


def describe_events(project: Project, table: RelatedTable) -> None:
    """Check the table against the project's folds, and store example values for its columns.

    The examples come only from events that development rows may see.
    """
    related, rows = opened(table), store.load_table(project)
    check_against(related, rows, store.load_splits(project), ordered=bool(project.time_column))
    events = keyed_like(related.link, rows, related.load())
    events = open_events(related.link, rows, store.load_problem(project).rows, events)
    for column in table.columns:
        commonest = events[column["name"]].value_counts().index[:4]
        column["examples"] = [shorten(spell(value)) for value in commonest]
