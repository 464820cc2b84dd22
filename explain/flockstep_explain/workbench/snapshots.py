"""The job that finds the model's interactions and weak slices, and stores them."""

from dataclasses import asdict

from flockstep.measures.scoring import FITTING
from flockstep.predicting.out_of_fold import Fitted, fitted_of
from flockstep.stats.losses import independent_units
from flockstep.tables.schema import Kind, Use
from flockstep_explain.vocabulary.loading import table_rows
from flockstep_explain.workbench.analysis.interactions import strongest_interactions
from flockstep_explain.workbench.analysis.slices import WeakSlice, weak_slices
from flockstep_explain.workbench.models import Snapshot
from flockstep_features.stored.designs import design_of
from flockstep_features.stored.fits import reference_of
from flockstep_features.stored.values import load_accepted
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Project

SEARCHED_ROWS = 30_000


def search_slices(project: Project, fitted: Fitted) -> list[WeakSlice]:
    rows = fitted.shuffled[:SEARCHED_ROWS]
    columns = project.columns.exclude(kind__in=[Kind.TEXT, Kind.IMAGE]).exclude(use=Use.ID)
    table = table_rows(project, [c for c in columns.defer("profile") if c.is_readable], rows)
    return weak_slices(table, fitted.losses[rows], independent_units(fitted.problem)[rows])


def take_snapshot(run: Run, *, revision: int) -> None:
    """`revision` only tells jobs apart. The snapshot is always of the latest revision."""
    project = run.job.project
    assert project is not None
    revision, features = load_accepted(project)
    as_new = Snapshot.objects.filter(project=project, revision__gte=revision)
    if not features:
        return
    run.progress(0.1, FITTING)
    reference = reference_of(project, features, design_of(project, features))
    if as_new.exists():  # the snapshot is current, and the fit has now been stored too
        return
    fitted = fitted_of(reference)

    run.progress(0.6, "Looking for interactions")
    interactions = strongest_interactions(fitted)
    fitted.ice(fitted.sample[:1], [([0], fitted.sample[:1])])  # compiles the kernel for the pages
    run.progress(0.8, "Looking for weak slices")
    slices = search_slices(project, fitted)

    with run.fenced():
        if not as_new.exists():
            Snapshot.objects.filter(project=project).delete()
            Snapshot.objects.create(
                project=project,
                revision=revision,
                interactions=interactions,
                slices=[asdict(found) for found in slices],
            )
