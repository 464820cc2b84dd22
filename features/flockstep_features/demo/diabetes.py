"""The diabetes table that scikit-learn ships, with example features and Scout's, all judged."""

import tempfile
from pathlib import Path

from sklearn.datasets import load_diabetes

from flockstep.tables.schema import Setup
from flockstep_features.review.notes import describe_column
from flockstep_features.scout.services import start_search
from flockstep_features.scout.submitting import submit_suggestions
from flockstep_features.submitting.sources import read_sources
from flockstep_features.submitting.submissions import submit_source
from flockstep_platform.jobs.run import Run
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Project
from flockstep_platform.projects.creation import create_project

NAME = "Diabetes progression"
DESCRIPTION = (
    "How far will a patient's diabetes progress in a year? The model starts with what a nurse "
    "can measure, and Scout and the example features draw on the blood tests. "
    "Data: Efron, Hastie, Johnstone and Tibshirani (2004), as shipped with scikit-learn."
)
CREDIT = "Demo example"
COLUMNS = {
    "age": ("age", "In years."),
    "sex": ("sex", "Coded 1 or 2."),
    "bmi": ("body mass index", "Weight over height squared."),
    "bp": ("blood pressure", "The patient's average."),
    "s1": ("cholesterol", "Total, in serum."),
    "s2": ("LDL", "Low-density lipoproteins."),
    "s3": ("HDL", "High-density lipoproteins."),
    "s4": ("cholesterol ratio", "Total cholesterol over HDL."),
    "s5": ("log triglycerides", "Thought to be the logarithm of the serum level."),
    "s6": ("glucose", "Blood sugar."),
    "target": ("progression", "A measure of the disease one year later."),
}
BASELINE = ("age", "sex", "body mass index", "blood pressure")


def build(run: Run) -> None:
    """Build the demo. Finished steps are skipped, so an interrupted run can resume."""
    run.progress(0.1, "Creating the project")
    project = Project.objects.filter(name=NAME, is_demo=True).first() or _create()
    descriptions = dict(COLUMNS.values())
    for column in project.columns.filter(name__in=descriptions):
        describe_column(column=column, description=descriptions[column.name])

    files = sorted(Path(__file__).with_name("examples").glob("[a-z]*.py"))
    for done, path in enumerate(files):
        run.progress(0.2 + 0.6 * done / len(files), "Judging the example features")
        (example,) = read_sources(path)
        feature = project.features.filter(source=example.text).first() or submit_source(
            project=project, source=example.text, credit=CREDIT
        )
        finish(feature.judging())  # one at a time, so each is judged against the earlier ones

    run.progress(0.8, "Asking Scout")
    if not project.features.filter(by_scout=True).exists():
        finish(project.jobs.filter(pk=start_search(project=project, user=None).pk))
        if project.suggestions.exists():
            submit_suggestions(project=project, user=None)
    finish(project.jobs.filter(pk__in=project.features.filter(by_scout=True).values("job")))


def _create() -> Project:
    table = load_diabetes(as_frame=True, scaled=False).frame
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "diabetes.parquet")
        table.rename(columns={code: name for code, (name, _) in COLUMNS.items()}).to_parquet(path)
        setup = Setup(target="progression", baseline=BASELINE)
        return create_project(
            name=NAME, path=path, setup=setup, description=DESCRIPTION, is_demo=True
        )
